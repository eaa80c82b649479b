#pragma once

#include <map>

#include "pitside/trader/connector/connector.hpp"
#include "pitside/trader/connector/link/routes.hpp"
#include "pitside/trader/connector/native_client.hpp"

namespace pitside::trader {

/// One of the native connector's connections. It resumes its session after a break, or else opens a new one.
class NativeSession final : NativeClient::Listener {
public:
    class Owner {
    public:
        /// With `missed`, it lacks some events since it was last up.
        virtual void on_up(std::size_t connection, bool missed) = 0;
        virtual void on_down(std::size_t connection, const Error& cause) = 0;
        virtual void on_event(Sequence seq, const Event& event) = 0;
        /// `reason` is `none` if it was carried out.
        virtual void on_answer(std::size_t connection, const Request& request, Instant sent, Reason reason) = 0;
        virtual void on_pong(std::size_t connection) = 0;
        virtual void on_no_history() = 0;
        virtual void on_failure(const Error& cause) = 0;

    protected:
        ~Owner() = default;
    };

    /// Given nothing if the query was refused, or the connection broke.
    using Rows = std::optional<std::span<const native::Reply>>;

    /// `routes` is null if this is the only connection. All must outlive it.
    NativeSession(transport::Loop& loop, const ConnectorOptions& options, Routes* routes, std::size_t number,
                  Owner& owner);

    /// False while too many are unanswered.
    [[nodiscard]] bool send(const Action& action, const Request& request, Instant now);
    void ask(const native::Query& query, std::function<void(Rows)> done);
    void flush() { client_->flush(); }
    void ping() { client_->ping(); }
    void log_out();

    /// The callback may send others.
    void visit_unanswered(FunctionRef<void(const Request&)> visit) const;

    [[nodiscard]] bool is_up() const noexcept { return up_; }
    [[nodiscard]] const std::string& url() const noexcept { return url_; }

private:
    struct Sent {
        Request request;
        Instant time;
    };

    void open_session();
    [[nodiscard]] std::string choose_url();
    [[nodiscard]] bool holds_old_order() const noexcept;
    [[nodiscard]] const Sent& sent(std::uint64_t number) const noexcept { return sent_[number % sent_.size()]; }

    void on_ready(const native::Welcome& welcome) override;
    void on_event(Sequence seq, const Event& event) override { owner_.on_event(seq, event); }
    void on_answer(std::uint64_t number, const native::Answer& answer) override;
    void on_result(std::uint64_t query, std::span<const native::Reply> rows) override;
    void on_refusal(std::uint64_t number, const native::Refusal& refusal) override;
    void on_pong() override { owner_.on_pong(number_); }
    void on_interrupted(const Error& cause) override;
    void on_ended(const Status& status) override;

    transport::Loop& loop_;
    const ConnectorOptions& options_;
    Routes* routes_;
    std::size_t number_;
    Owner& owner_;
    std::string url_;
    std::optional<transport::Address> address_;
    /// By request number. There is room for the one being answered, as its reports may cause another.
    std::vector<Sent> sent_{2 * native::max_unanswered};
    std::uint64_t last_sent_ = 0;
    std::uint64_t last_answered_ = 0;
    std::map<std::uint64_t, std::function<void(Rows)>> queries_;
    bool up_ = false;
    bool new_session_ = true;
    bool closing_ = false;
    transport::Timer renewal_;
    std::optional<NativeClient> client_;
};

}  // namespace pitside::trader
