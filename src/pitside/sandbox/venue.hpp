#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "pitside/sandbox/activity.hpp"
#include "pitside/sandbox/directory.hpp"
#include "pitside/sandbox/faults/fix_tap.hpp"
#include "pitside/sandbox/faults/tap.hpp"
#include "pitside/sandbox/gateway.hpp"
#include "pitside/venue/node/node.hpp"

namespace pitside::sandbox {

/// A node with what a demo or a sandbox adds to it: a funded account, a clock, activity in its markets, faults and a
/// reset. Its ports are its own, so that they stay open while a reset replaces the node.
class PracticeVenue final : FaultTap::Venue, PracticeGateway::Venue {
public:
    struct Options {
        PracticeMode mode{};
        /// A sandbox with no `data` gets a temporary directory.
        venue::Config config;
        /// Only `setup` and `page` are used.
        venue::Node::Hooks hooks;
        /// Whether `setup` gives the sample markets, which it then adds to.
        bool has_sample_markets = false;

        PracticeClock::Options clock;
        ActivityOptions activity;
    };

    struct Credentials {
        std::string api_key;
        std::string secret;
        std::string token;
    };

    /// The settings that suit the mode, for the user's own to override.
    [[nodiscard]] static venue::Config defaults_of(PracticeMode mode);

    /// It is ready for clients when this returns. Throws if it cannot start.
    PracticeVenue(transport::Loop& loop, Options options);
    ~PracticeVenue();

    /// Turns the loop until `stop` has been called and the node is done. Throws if the node fails.
    void run();
    void stop() { node_->stop(); }

    [[nodiscard]] venue::Node& node() noexcept { return *node_; }
    [[nodiscard]] const venue::Node& node() const noexcept { return *node_; }
    [[nodiscard]] const PracticeDirectory& directory() const noexcept { return directory_; }
    [[nodiscard]] const Activity& activity() const noexcept { return *activity_; }

    /// Of the guest's key with these rights: to trade, or an admin's.
    [[nodiscard]] Credentials credentials(Rights rights) const;

private:
    using Response = std::optional<transport::HttpResponse>;

    [[nodiscard]] AccountId account_of_key(std::string_view api_key) const override;
    [[nodiscard]] AccountId account_of_token(std::string_view token) const override;
    [[nodiscard]] AccountId account_streamed_by(const transport::ServerRequest& request) const override;
    void skew_clock(Duration by) override { clock_.set_skew(by); }

    void on_applied(const Command& command, Outcome outcome) override;
    void on_progress() override;
    void on_stop() override;

    void start();
    void read_setup();
    void start_node();
    void furnish(bool is_blank);
    void carry_out(const std::vector<Action>& actions);
    void await(FunctionRef<bool()> done);
    void reset();
    void tear_down();

    // The admin routes, in routes.cpp.
    Response serve(std::string_view route, const transport::ServerRequest& request) override;
    Response list_faults() const;
    Response add_fault(std::string_view body);
    Response clear_faults(std::string_view body);
    Response serve_scenario(const transport::ServerRequest& request);
    [[nodiscard]] transport::HttpResponse describe_clock() const;
    Response advance(const transport::ServerRequest& request);
    Response steer_perpetual(std::string_view route, std::string_view body);
    Response ask_for_reset(transport::RequestId request);

    [[nodiscard]] const venue::Core& core() const noexcept { return node_->sequencer().core(); }

    transport::Loop& loop_;
    Options options_;
    PracticeClock clock_;
    PracticeDirectory directory_;
    /// Its files are read only once, when a venue is first to be made from them.
    std::optional<std::vector<Action>> setup_;
    Faults faults_;
    FixFaultTap fix_tap_{faults_};
    /// One for each port, the admin's last.
    std::deque<FaultTap> taps_;
    std::vector<std::shared_ptr<transport::Server>> ports_;

    // Anew after each reset.
    std::optional<venue::Node> node_;
    std::optional<Desk> desk_;
    std::optional<Activity> activity_;

    std::optional<transport::RequestId> reset_request_;
    bool stopping_ = false;
    std::optional<Status> ending_;
};

}  // namespace pitside::sandbox
