#include <unistd.h>

#include <fstream>
#include <list>

#include "pitside/load/drive.hpp"
#include "pitside/protocol/auth/token.hpp"

#include "bench/fix/parts.hpp"
#include "bench/fix/sender.hpp"
#include "bench/support/program.hpp"
#include "bench/support/samples.hpp"

namespace pitside::bench {
namespace {

constexpr std::uint16_t connection_count = 4;
constexpr std::size_t resting_orders = 10'000;

/// A venue with the default settings, and a market and an account for each connection.
class Site {
public:
    explicit Site(transport::Loop& loop) : venue_{pitside_program(), data_, flags()} {
        loadgen::Connection admin{loop, venue_.as_admin()};
        admin.carry_out(WholeCore::setup(connection_count, connection_count), "set the markets up");
        admin.update(catalog);
        for (int number = 0; number < connection_count; ++number)
            keys.push_back(BotKey::hmac(loop, venue_, std::to_string(number)));
    }

    [[nodiscard]] std::uint16_t fix_port() const {
        std::ifstream log{data_.string() + ".log"};
        for (std::string line; std::getline(log, line);) {
            if (line.find("the FIX port is") != std::string::npos)
                return static_cast<std::uint16_t>(std::stoi(line.substr(line.rfind(':') + 1)));
        }
        throw std::runtime_error{"the venue has no FIX port"};
    }

    [[nodiscard]] const ServedVenue& venue() const noexcept { return venue_; }

    Catalog catalog;
    std::vector<BotKey> keys;

private:
    [[nodiscard]] static std::vector<std::string> flags() {
        const std::filesystem::path no_samples = program_folder() / "empty.jsonl";
        std::ofstream{no_samples} << '\n';
        return {"--setup", no_samples, "--fix-listen", "127.0.0.1:0"};
    }

    std::filesystem::path data_ = program_folder() / fmt::format("fix-{}", ::getpid());
    ServedVenue venue_;
};

/// The same requests, as native commands.
class NativeFeed final : public loadgen::CommandSource {
public:
    NativeFeed(RequestCycle requests, MarketId market) noexcept : requests_{requests}, market_{market} {}

    [[nodiscard]] const Action* next() override {
        if (sent_ == goal) return nullptr;
        ++sent_;
        const Request& request = requests_.next();
        if (request.step.op == Op::cancel) return &(action_ = CancelOrder{.id = WholeCore::client_id(request.old_id)});
        PlaceOrder order = request.order();
        order.market = market_;
        if (request.step.op != Op::amend) return &(action_ = order);
        return &(action_ = AmendOrder{.id = WholeCore::client_id(request.old_id),
                                      .qty = order.qty,
                                      .price = order.price,
                                      .new_id = order.id});
    }

    std::uint64_t goal = 0;

private:
    RequestCycle requests_;
    MarketId market_;
    std::uint64_t sent_ = 0;
    Action action_;
};

/// `send_until` has each connection send so many in all, and waits for the answers. Filling the books is not timed.
void time_orders(Samples& samples, const std::string& name, const Site& site, std::uint64_t each,
                 FunctionRef<void(std::uint64_t)> send_until) {
    send_until(resting_orders);
    const auto start = std::chrono::steady_clock::now();
    const Duration cpu_before = site.venue().cpu_time();
    send_until(resting_orders + each);
    const auto orders = static_cast<double>(each * connection_count);
    samples.add(name + "_orders_per_second",
                orders / std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count());
    samples.add(name + "_venue_cpu_ns_per_order",
                static_cast<double>((site.venue().cpu_time() - cpu_before).count()) / orders);
}

void time_fix(Samples& samples, transport::Loop& loop, std::span<const Request> requests, std::uint64_t each) {
    const Site site{loop};
    std::list<FixSender> senders;
    for (const auto& [id, market] : site.catalog.markets())
        senders.emplace_back(loop, site.fix_port(), site.keys[senders.size()], market, RequestCycle{requests});
    time_orders(samples, "fix", site, each, [&](std::uint64_t count) {
        for (FixSender& sender : senders) sender.send_until(count);
        loop.run_until([&] { return std::ranges::all_of(senders, &FixSender::is_settled); });
    });
}

void time_native(Samples& samples, transport::Loop& loop, std::span<const Request> requests, std::uint64_t each) {
    const Site site{loop};
    std::list<loadgen::Connection> connections;
    std::list<NativeFeed> feeds;
    std::vector<loadgen::Sender> senders;
    for (const auto& [id, market] : site.catalog.markets()) {
        const BotKey& key = site.keys[senders.size()];
        loadgen::Connection::Options options = site.venue().as_admin();
        options.token = [&] {
            return auth::make_token(auth::parse_api_key(key.api_key).value_or(KeyId::none), key.secret,
                                    loop.wall_time() + std::chrono::minutes{1});
        };
        senders.push_back({&connections.emplace_back(loop, options), &feeds.emplace_back(RequestCycle{requests}, id)});
        connections.back().welcome();
    }
    time_orders(samples, "native", site, each, [&](std::uint64_t count) {
        for (NativeFeed& feed : feeds) feed.goal = count;
        if (loadgen::drive(loop, senders, {}).rejected() > 0) throw std::runtime_error{"native commands were rejected"};
    });
}

}  // namespace

void measure_order_entry(Report& report, bool quick) {
    const std::uint64_t each = quick ? 250'000 : 2'000'000;
    const std::vector<Request> requests = requests_of(synthetic_flow({.resting = resting_orders, .steps = each}));
    const auto loop = transport::make_loop().or_throw();
    Samples samples;
    for (int round = 0; round < long_rounds(quick); ++round) {
        time_native(samples, *loop, requests, each);
        time_fix(samples, *loop, requests, each);
    }
    samples.report(report);
    report.ratio("fix_vs_native", samples.ratio("fix_orders_per_second", "native_orders_per_second"));
}

}  // namespace pitside::bench
