#include "tests/sim/venue/run.hpp"

#include <fmt/core.h>

#include "pitside/venue/journal/journal_reader.hpp"
#include "pitside/venue/journal/snapshot.hpp"
#include "pitside/venue/journal/verify.hpp"

#include "tests/sim/venue/crowd.hpp"

namespace pitside::sim {
namespace {

/// Enough for a client to notice, by its pings, that a connection is dead.
constexpr Duration time_to_recover = 120s;

class Run {
public:
    Run(std::uint64_t seed, Plant plant, std::FILE* diary)
        : stage_{seed, plant, diary}, host_{stage_, 1, [this] { crowd_.kill_all(); }} {}

    Verdict play() {
        world_.note(describe(stage_.plan));
        host_.start();
        for (const Fault fault : stage_.plan.faults) {
            let_commands_pass();
            if (!referee_.violation()) strike(fault);
        }
        let_commands_pass();
        if (recover()) replay();
        return {referee_.violation(), world_.trace(), world_.tally()};
    }

private:
    void let_commands_pass() {
        const std::uint64_t wanted = last_applied_ + chance_.spread(1, stage_.plan.commands_between_faults);
        const auto passed = [&] {
            if (const venue::Core* const core = host_.core()) last_applied_ = core->seq();
            return last_applied_ >= wanted || referee_.violation();
        };
        world_.run_until(passed, chance_.spread(100ms, 2s));
        world_.run_for(chance_.spread(1us, stage_.plan.network.latency));
    }

    void strike(Fault fault) {
        switch (fault) {
        case Fault::kill: return host_.crash_soon(NodeHost::Crash::kill);
        case Fault::power_cut: return host_.crash_soon(NodeHost::Crash::power_cut);
        case Fault::stop: return host_.stop();
        case Fault::failed_sync: return host_.machine().volume().fail_sync(chance_.spread(1, 15));
        case Fault::full_disk: return fill_disk();
        case Fault::reset_connection: return stage_.network.break_a_connection();
        case Fault::kill_client: return crowd_.kill_one();
        case Fault::client_power_cut: return crowd_.cut_power_of_one();
        case Fault::client_logout: return crowd_.log_out_one();
        case Fault::reader_failure: return host_.fail_a_reader();
        }
    }

    void fill_disk() {
        Volume& volume = host_.machine().volume();
        volume.set_room(chance_.percent(50) ? 0 : chance_.spread(1, 128 << 10));
        world_.note(fmt::format("the disk has {} bytes left", volume.free_bytes()));
        world_.after(chance_.spread(10ms, 2s), [this, &volume] {
            world_.note("the disk has room");
            volume.set_room({});
        });
    }

    bool recover() {
        world_.note("faults stop");
        stage_.calm = true;
        host_.calm_down();
        if (!expect(Rule::trading_resumes, "a client is still waiting for answers",
                    [&] { return crowd_.finished(); }) ||
            !expect_rest() || !expect(Rule::orders_end, "an order has outlived its client or its expiry", [&] {
                return orders_ended();
            })) {
            return false;
        }
        const std::uint64_t trades = referee_.trades();
        crowd_.cause_a_trade();
        if (!expect(Rule::trading_resumes, "nothing trades", [&] { return referee_.trades() > trades; }) ||
            !expect_rest() ||
            !expect(Rule::events_gapless, "a client lacks its last events", [&] { return has_every_event(); })) {
            return false;
        }
        host_.retire();
        return expect(Rule::trading_resumes, "the node does not stop", [&] { return host_.retired(); });
    }

    bool expect_rest() {
        return expect(Rule::trading_resumes, "a reader has not caught up", [&] { return host_.at_rest(); });
    }

    bool expect(Rule rule, std::string_view otherwise, FunctionRef<bool()> holds) {
        const auto decided = [&] { return referee_.violation() || holds(); };
        if (!world_.run_until(decided, time_to_recover)) {
            referee_.object(rule, fmt::format("long after faults stopped, {}", otherwise));
        }
        return !referee_.violation();
    }

    [[nodiscard]] bool has_every_event() const { return host_.at_rest() && crowd_.has_every_event_of(*host_.core()); }

    bool orders_ended() {
        bool ended = host_.at_rest();
        for (std::size_t account = 0; ended && account < stage_.plan.accounts; ++account) {
            host_.core()->visit_orders(account_id(account), [&](const Order& order) {
                const bool overdue = order.tif == TimeInForce::gtd && order.expires_at < host_.machine().wall_time();
                if (overdue || crowd_.must_be_canceled(order)) ended = false;
            });
        }
        return ended;
    }

    /// What a clean stop leaves must survive a power cut, in either mode.
    void replay() {
        host_.machine().cut_power();
        const venue::DataDirectory directory{host_.machine().start_process().disk(), stage_.plan.config.data};
        if (const IoResult<> replayed = replay(directory); !replayed) {
            referee_.object(Rule::one_history, "the last replay fails: " + replayed.error().message);
        }
        const venue::Verdict verified = venue::verify(directory, chance_.next(), [](Sequence) {});
        for (const std::string& fault : verified.faults) referee_.object(Rule::one_history, fault);
        if (verified.good_snapshots > 0) world_.count("runs with snapshots");
    }

    IoResult<> replay(const venue::DataDirectory& directory) {
        auto core = venue::restore_earliest_core(directory, 0, chance_.next());
        if (!core) return core.error();
        auto reader = venue::JournalReader::open(directory, *core);
        if (!reader) return reader.error();
        const auto tell = [&](const Command& command, Outcome outcome, std::span<const Event> events) {
            referee_.read(*core, command, outcome, events);
        };
        if (core->seq() > 0) world_.count("runs with deleted segments");
        if (const auto archive = directory.list(venue::archived_segments); archive && !archive->empty()) {
            world_.count("runs with an archive");
        }
        if (auto read = reader->run({}, tell); !read) return read;
        referee_.recovered(core->seq());
        referee_.check_funds(*core);
        return {};
    }

    Stage stage_;
    World& world_ = stage_.world;
    Chance& chance_ = world_.chance();
    Referee& referee_ = stage_.referee;
    NodeHost host_;
    Crowd crowd_{stage_, host_};
    Sequence last_applied_ = 0;
};

}  // namespace

Verdict run_seed(std::uint64_t seed, Plant plant, std::FILE* diary) { return Run{seed, plant, diary}.play(); }

}  // namespace pitside::sim
