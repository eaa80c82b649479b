#pragma once

#include "pitside/trader/connector/binance/call.hpp"
#include "pitside/trader/connector/binance/reader.hpp"
#include "pitside/trader/connector/binance/writer.hpp"
#include "pitside/trader/connector/link/json_connector.hpp"
#include "pitside/trader/connector/link/pending_calls.hpp"

namespace pitside::trader {

/// Binance's WebSocket API, as far as spot and futures share it: calls and their answers, limits, and errors.
class BinanceConnector : public JsonConnector {
public:
    void send(std::span<const Request> requests) final;
    std::optional<Refusal> refuses(std::size_t orders) final;
    Duration hold() final { return wait_for({Purpose::request, {.kind = Request::Kind::inquire}}); }
    void close() override;

protected:
    using Stamp = BinanceWriter::Stamp;
    using Call = BinanceCall;
    using Purpose = BinanceCall::Purpose;

    static constexpr std::int64_t bad_timestamp = -1021;
    static constexpr std::int64_t no_such_order = -2013;

    /// `shares_limits` is that of `Protocol`.
    BinanceConnector(transport::Loop& loop, ConnectorOptions options, std::string_view path, bool shares_limits);

    /// Nothing if it has dealt with the request in another way.
    [[nodiscard]] virtual std::optional<Purpose> purpose_of(const Request& /*request*/) { return Purpose::request; }
    [[nodiscard]] virtual BinanceLimits::Cost cost_of(const Call& what) const noexcept { return what.cost(); }
    [[nodiscard]] virtual std::string_view text_of(const Call& what, Stamp stamp) = 0;
    virtual void take_event(std::size_t /*connection*/, Json /*event*/) {}
    virtual void take_result(const Call& answered, Json result) = 0;
    /// The request was not carried out.
    virtual void take_rejection(const Call& answered, Json error) = 0;
    /// No answer will come, or it does not say what became of the call.
    virtual void take_loss(const Call& lost) = 0;

    /// It leaves at the end of the turn. False if its connection does not take it.
    [[nodiscard]] bool call(Call what);

    /// For the connector's own calls, which wait until the venue has room for them.
    void ask(const Call& query);
    [[nodiscard]] bool is_waiting(Purpose purpose) const noexcept;

    /// The wording of spot's errors gives their cause.
    [[nodiscard]] Reason reason_in(Json error);

    BinanceWriter writer_;
    BinanceReader reader_;
    BinanceLimits limits_;

private:
    void set_ids(ClientIds ids) final { writer_.ids = reader_.ids = ids; }
    void on_message(std::size_t connection, std::string_view text) final;
    void on_down(std::size_t connection, std::string_view cause) final;

    [[nodiscard]] Timestamp time_of_turn();
    [[nodiscard]] Duration wait_for(const Call& what);
    void send_queries();
    void take_error(const Call& answered, std::int64_t status, Json error);
    [[nodiscard]] Duration retry_delay(Json data) const;

    std::uint64_t timed_turn_ = UINT64_MAX;
    Timestamp turn_time_{};
    JsonParser parser_;
    PendingCalls<Call> calls_;
    std::vector<Call> queries_;
    /// Each is logged once.
    std::set<std::string, std::less<>> limits_met_;
    transport::Timer query_timer_;
};

}  // namespace pitside::trader
