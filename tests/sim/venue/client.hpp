#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>

#include "pitside/trader/connector/native_client.hpp"

#include "tests/sim/venue/stage.hpp"
#include "tests/sim/venue/workload.hpp"
#include "tests/sim/world/process.hpp"

namespace pitside::sim {

/// One process with a real `NativeClient`. It gives commands in bursts, keeps its own picture of its account from the
/// events, and tells the referee all that it is told.
class Client final : trader::NativeClient::Listener {
public:
    struct Role {
        /// No two clients of a run have the same.
        std::uint64_t number = 0;
        /// The operator has none.
        std::optional<std::size_t> account;
        bool cancel_on_disconnect = false;
    };

    /// It ends its own process when its session is over.
    Client(Stage& stage, Process& process, const Role& role, const std::function<std::string()>& next_url,
           std::function<std::string()> token);

    [[nodiscard]] const Role& role() const noexcept { return role_; }
    [[nodiscard]] Process& process() const noexcept { return process_; }

    /// Once faults have stopped: it has given its last few commands, and all are answered.
    [[nodiscard]] bool finished() const noexcept;
    [[nodiscard]] bool has_every_event_of(const venue::Core& core) const noexcept;

    void log_out();
    void cause_a_trade();

private:
    struct Unanswered {
        Action action;
        bool forbidden = false;
    };

    void on_ready(const native::Welcome& welcome) override;
    void on_event(Sequence seq, const Event& event) override;
    void on_answer(std::uint64_t request, const native::Answer& answer) override;
    void on_result(std::uint64_t query, std::span<const native::Reply> rows) override;
    void on_refusal(std::uint64_t number, const native::Refusal& refusal) override;
    void on_interrupted(const Error& cause) override;
    void on_ended(const Status& status) override;

    [[nodiscard]] Workload workload() const;
    void burst();
    void give_a_command();
    void give(const Action& action);
    void send(const Unanswered& command);
    [[nodiscard]] std::optional<Unanswered> take_first(std::uint64_t request);
    void ask_for_orders();
    void follow(const Event& event);
    void compare_orders(std::span<const native::Reply> rows);
    void note(std::string_view text) const;
    void object(Rule rule, std::string_view detail) const;

    Stage& stage_;
    Process& process_;
    Role role_;
    trader::NativeClient connector_;
    transport::Timer timer_;

    SessionId session_{};
    bool leaving_ = false;
    /// How many it leaves unanswered before it waits.
    std::size_t patience_;
    std::size_t commands_once_calm_ = 5;
    std::deque<Unanswered> unanswered_;
    std::uint64_t last_answered_ = 0;

    std::uint64_t account_seq_ = 0;
    OpenOrders open_;
    /// False until a query has made up for the events that it never got.
    bool knows_open_ = false;
    /// With the last event that any client of the account had been sent when each was asked.
    std::map<std::uint64_t, std::uint64_t> order_queries_;
    /// The orders of the requests up to this one went with a connection.
    std::uint64_t canceled_through_ = 0;
    std::map<MarketId, std::uint64_t> last_book_update_;
};

}  // namespace pitside::sim
