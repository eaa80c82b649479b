#include "pitside/sandbox/venue.hpp"

#include <fmt/core.h>

#include "pitside/protocol/auth/token.hpp"
#include "pitside/sandbox/furnishing.hpp"
#include "pitside/transport/io/random.hpp"
#include "pitside/venue/gateway/binance/gateway.hpp"
#include "pitside/venue/gateway/fix/gateway.hpp"
#include "pitside/venue/node/setup.hpp"

namespace pitside::sandbox {

constexpr std::uint16_t usual_fix_port = 9878;

venue::Config PracticeVenue::defaults_of(PracticeMode mode) {
    venue::Config config;
    if (mode == PracticeMode::sandbox) {
        config.data.clear();
        config.binance.strict = true;
        config.journal.durability = venue::Durability::none;
    } else {
        config.journal.segment_bytes = config.retention.snapshot_bytes = 16 << 20;
        config.retention.old_segments = venue::OldSegments::remove;
        config.history.tail_rows = 10'000;
        config.history.cache_bytes = 2 << 20;
        config.history.pruning = {"demo-[mt]aker", std::chrono::hours{1}};
        config.native.resume_bytes = 4 << 20;
    }
    return config;
}

PracticeVenue::PracticeVenue(transport::Loop& loop, Options options)
    : loop_{loop},
      options_{std::move(options)},
      clock_{options_.clock, options_.activity.replay.has_value(), loop.wall_time()},
      directory_{options_.mode, options_.config.data, clock_.at(loop.wall_time())},
      faults_{loop, [this] { skew_clock(faults_.standing_skew()); }} {
    options_.config.data = directory_.data().root();
    try {
        start();
    } catch (...) {
        tear_down();
        throw;
    }
}

PracticeVenue::~PracticeVenue() { tear_down(); }

void PracticeVenue::run() {
    const auto wait = options_.config.spin ? transport::Wait::spin : transport::Wait::block;
    while (!ending_) {
        loop_.run_until([this] { return ending_ || (reset_request_ && !stopping_); }, Duration::max(), wait);
        if (!ending_) reset();
    }
    std::move(*ending_).or_throw();
}

void PracticeVenue::on_applied(const Command& command, Outcome outcome) {
    if (!activity_) return;
    activity_->scenarios().on_applied(command, outcome);
    activity_->marks().on_applied(command, outcome);
}

void PracticeVenue::on_progress() {
    if (activity_) activity_->scheduler().wake();
}

void PracticeVenue::on_stop() {
    stopping_ = true;
    if (activity_) activity_->scenarios().stop();
}

PracticeVenue::Credentials PracticeVenue::credentials(Rights rights) const {
    const KeyId key = rights == Rights::admin ? directory_.notes().admin_key : directory_.notes().trade_key;
    const std::string secret = node_->services().keyring.secret_of(key);
    return {auth::api_key_of(key), secret,
            auth::make_token(key, secret, node_->sequencer().real_now() + std::chrono::days{30})};
}

AccountId PracticeVenue::account_of_key(std::string_view api_key) const {
    return core().key(auth::parse_api_key(api_key).value_or(KeyId::none)).value_or(Key{}).account;
}

AccountId PracticeVenue::account_of_token(std::string_view token) const {
    const auto key = node_->services().keyring.authenticate(token);
    return key ? key->account : AccountId::none;
}

AccountId PracticeVenue::account_streamed_by(const transport::ServerRequest& request) const {
    return node_->find_gateway<venue::BinanceGateway>()->account_streamed_by(request);
}

void PracticeVenue::start() {
    const bool is_blank = directory_.is_blank();
    if (is_blank) {
        read_setup();
    } else if (const auto& replay = options_.activity.replay; replay && replay->title() != directory_.notes().replay) {
        const std::string& kept = directory_.notes().replay;
        throw BadInput{fmt::format("{} holds a demo that began with {}: give another --data, or use --sandbox",
                                   options_.config.data,
                                   kept.empty() ? "no replay" : "the replay of " + printable(kept))};
    }
    start_node();
    if (is_blank) directory_.begin_setup();
    clock_.resume_at(core().time());
    furnish(is_blank);

    activity_.emplace(loop_, *node_, *desk_, clock_, directory_, options_.activity);
    const auto has_begun = std::make_shared<bool>();
    activity_->scheduler().advance({}, [has_begun] { *has_begun = true; }).or_throw();
    await([&] { return *has_begun; });
}

void PracticeVenue::read_setup() {
    if (setup_) return;
    setup_ =
        venue::translate_setup(venue::scripts_for(options_.config, options_.hooks.setup), clock_.at(loop_.wall_time()));
    if (options_.has_sample_markets) std::ranges::copy(usdt_markets(), std::back_inserter(*setup_));
    if (options_.has_sample_markets && options_.activity.replay)
        refine_setup(*setup_, options_.activity.replay->markets);
    options_.config.markets_from.clear();
    options_.hooks.setup = [] { return LineReader{"no set-up", std::string{}}; };
}

void PracticeVenue::start_node() {
    venue::Node::Hooks hooks = options_.hooks;
    hooks.on_ended = [this](const Status& status) { ending_ = status; };
    hooks.clock = &clock_;
    hooks.gateways.push_back(PracticeGateway::factory(this));
    hooks.mode = pitside::to_string(options_.mode);
    hooks.listen = [this, next = std::size_t{0}](const transport::ServerOptions& options) mutable {
        if (next == ports_.size()) {
            ports_.push_back(transport::Server::listen(loop_, options).or_throw());
            taps_.emplace_back(loop_, *ports_.back(), faults_, static_cast<FaultTap::Venue&>(*this));
        }
        return ports_[next++];
    };
    venue::FixGatewayOptions& fix = options_.config.fix;
    if (!fix.listen) {
        fix.listen = options_.config.listen;
        fix.listen->port = options_.mode == PracticeMode::demo && fix.listen->port != 0 ? usual_fix_port : 0;
        fix.takes_any_port_if_busy = true;
    }
    node_.emplace(loop_, options_.config, std::move(hooks));
    fix.listen = node_->fix_address();  // it stays through a reset
    node_->find_gateway<venue::FixGateway>()->set_tap(fix_tap_);
    desk_.emplace(node_->sequencer());
}

void PracticeVenue::furnish(bool is_blank) {
    PracticeDirectory::Notes notes = directory_.notes();
    const bool is_new = is_blank || notes.last_market == MarketId::none;
    if (is_blank) carry_out(*setup_);
    if (const auto& replay = options_.activity.replay; replay && is_blank) {
        carry_out(set_up_markets(replay->markets, core().catalog()));
        if (options_.has_sample_markets) carry_out(set_up_perpetuals(replay->markets, core().catalog()));
        notes.replay = replay->title();
    }
    if (is_blank && options_.has_sample_markets) carry_out(usual_filters(core().catalog()));
    if (is_new) notes.last_market = MarketId{static_cast<std::uint32_t>(core().catalog().markets().size())};
    carry_out(practice_accounts(options_.mode, options_.activity.traders, core().catalog()));
    if (is_blank) carry_out(futures_funds(options_.mode, core()));
    for (const auto& [key, rights] : {std::pair{&notes.trade_key, Rights::trade}, {&notes.admin_key, Rights::admin}}) {
        if (core().key(*key)) continue;
        if (!is_new) *key = KeyId::none;  // it was revoked, and stays so
        while (*key <= KeyId::root) *key = transport::random_value<KeyId>(loop_);
        carry_out({AddKey{*key, guest_of(options_.mode), rights}});
    }
    if (is_blank) {
        directory_.finish_setup(notes);
    } else if (notes != directory_.notes()) {
        directory_.save(notes);
    }
}

void PracticeVenue::carry_out(const std::vector<Action>& actions) {
    for (const Action& action : actions) {
        if (!desk_->has_room()) await([this] { return desk_->has_room(); });
        desk_->send(action);
    }
    await([this] { return desk_->is_settled(); });
}

void PracticeVenue::await(FunctionRef<bool()> done) {
    if (!loop_.run_until([&] { return done() || ending_ || stopping_; }, std::chrono::minutes{1})) {
        throw std::runtime_error{"the venue takes no commands: is the disk of " + options_.config.data + " full?"};
    }
    if (ending_) Status{*ending_}.or_throw();
}

void PracticeVenue::reset() {
    tear_down();
    directory_.wipe(clock_.restart(loop_.wall_time()));
    start();
    ports_.back()->respond(*reset_request_, transport::HttpResponse::json(200, R"({"reset":true})"
                                                                               "\n"));
    reset_request_.reset();
}

void PracticeVenue::tear_down() {
    faults_.clear();
    skew_clock({});
    for (FaultTap& tap : taps_) tap.forget();
    for (const auto& port : ports_) {
        port->clear(port == ports_.back() ? reset_request_.value_or(transport::RequestId{}) : transport::RequestId{});
    }
    activity_.reset();
    node_.reset();
}

}  // namespace pitside::sandbox
