#include "pitside/venue/gateway/fix/market_session.hpp"

#include <fmt/core.h>

namespace pitside::venue {
namespace {

constexpr std::size_t max_subscriptions = 1000;
constexpr std::uint64_t max_depth = 100;
constexpr std::size_t longest_request_id = 64;

/// A snapshot is one message, and shows one moment, so the thread does nothing else while it writes one.
constexpr std::uint64_t max_snapshot_entries = 200'000;

bool is_too_large(const Core& core, MarketId market, const FixSubscription& terms) {
    if (terms.depth != 0 || core.open_order_count(std::nullopt, market) <= max_snapshot_entries) return false;
    if (terms.kind == FixSubscription::Kind::orders) return true;
    std::uint64_t levels = 0;
    for (const Side side : {Side::buy, Side::sell}) {
        if (terms.wants(side))
            core.visit_levels(market, side, max_snapshot_entries + 1, [&](const Level&) { ++levels; });
    }
    return levels > max_snapshot_entries;
}

}  // namespace

FixSession::Readiness FixMarketSession::prepare(const fix::Message& logon) {
    if (logon[fix::tag::msg_seq_num] != "1")
        return Refusal{"a market data session begins at 1: log on with ResetSeqNumFlag"};
    start(logon, 1, 1);
    return true;
}

void FixMarketSession::leave() {
    for (FixSubscription& subscription : started_) context_.markets.stop(subscription);
    started_.clear();
    unstarted_.clear();
}

bool FixMarketSession::is_ready() {
    if (unstarted_.empty()) return true;
    if (link_.backlog() > FixLink::busy_backlog) return false;
    started_.splice(started_.end(), unstarted_, unstarted_.begin());
    context_.markets.start(started_.back());
    if (started_.back().is_snapshot_only) started_.pop_back();
    link_.wake();
    return false;
}

bool FixMarketSession::on_request(const fix::Message& request) {
    const std::string_view wish = request[fix::tag::subscription_request_type];
    if (request.type() == fix::type::security_status_request && wish != "0") {
        subscribe_to_status(request);
    } else if (request.type() != fix::type::market_data_request) {
        answer_other(request);
    } else if (wish == "2") {
        unsubscribe(request[fix::tag::md_req_id], false);
    } else if (const auto rejection = subscribe(request)) {
        send({fix::type::market_data_request_reject, fix::fields_of([&](fix::Writer& fields) {
                  fields.put(fix::tag::md_req_id, request[fix::tag::md_req_id]);
                  fields.put(fix::tag::md_req_rej_reason, rejection->reason).put(fix::tag::text, rejection->text);
              })});
    }
    if (!unstarted_.empty()) link_.wake();
    return true;
}

Result<FixSubscription, FixMarketSession::Rejection> FixMarketSession::read_terms(const fix::Message& request) {
    FixSubscription terms{.session = this,
                          .request_id = std::string{request[fix::tag::md_req_id]},
                          .kind = request[fix::tag::aggregated_book] == "N" ? FixSubscription::Kind::orders
                                                                            : FixSubscription::Kind::levels,
                          .depth = fix::read_unsigned(request[fix::tag::market_depth]).value_or(SIZE_MAX),
                          .is_incremental = request[fix::tag::md_update_type] != "0",
                          .is_snapshot_only = request[fix::tag::subscription_request_type] == "0"};
    for (const fix::Fields& entry : request.fields().entries(fix::tag::md_entry_type)) {
        const char kind = entry[fix::tag::md_entry_type].front();
        (kind == '0' ? terms.has_bids : kind == '1' ? terms.has_offers : terms.has_trades) = true;
    }
    if (!terms.has_bids && !terms.has_offers && !terms.has_trades) return Rejection{'8', "it names no MDEntryType"};
    if (terms.depth > max_depth)
        return Rejection{'5', fmt::format("MarketDepth is from 1 to {}, or 0 for the whole book", max_depth)};
    if (terms.depth != 0 && terms.kind == FixSubscription::Kind::orders)
        return Rejection{'5', "order by order, MarketDepth must be 0"};
    if (terms.depth == 0 && !terms.is_incremental && !terms.is_snapshot_only)
        return Rejection{'6', "the whole book is updated only by increments"};
    if (terms.request_id.size() > longest_request_id) return Rejection{'2', "MDReqID has at most 64 bytes"};
    const auto is_namesake = [&](const FixSubscription& other) {
        return other.request_id == terms.request_id && other.kind != FixSubscription::Kind::status;
    };
    if (std::ranges::any_of(started_, is_namesake)) return Rejection{'1', "a subscription has this MDReqID"};
    return terms;
}

std::optional<FixMarketSession::Rejection> FixMarketSession::subscribe(const fix::Message& request) {
    auto terms = read_terms(request);
    if (!terms) return terms.error();
    const Core& core = context_.core();
    std::list<FixSubscription> added;
    for (const fix::Fields& entry : request.fields().entries(fix::tag::symbol)) {
        const Market* const market = core.catalog().market(entry[fix::tag::symbol]);
        if (market == nullptr) return Rejection{'0', fix::unknown_symbol(entry[fix::tag::symbol]).text};
        if (is_too_large(core, market->id, *terms))
            return Rejection{'2', fmt::format("the book of {} has over {} entries: give a MarketDepth",
                                              market->name.view(), max_snapshot_entries)};
        if (std::ranges::find(added, market->id, &FixSubscription::market) == added.end())
            added.emplace_back(*terms).market = market->id;
    }
    if (added.empty()) return Rejection{'0', "it names no Symbol"};
    if (started_.size() + added.size() > max_subscriptions)
        return Rejection{'2', fmt::format("a session has at most {} subscriptions", max_subscriptions)};
    unstarted_.splice(unstarted_.end(), added);
    return std::nullopt;
}

void FixMarketSession::subscribe_to_status(const fix::Message& request) {
    const std::string_view id = request[fix::tag::security_status_req_id];
    unsubscribe(id, true);
    if (request[fix::tag::subscription_request_type] == "2") return;
    const Market* const market = context_.core().catalog().market(request[fix::tag::symbol]);
    if (market == nullptr) return answer_other(request);
    if (started_.size() >= max_subscriptions || id.size() > longest_request_id)
        return send(fix::business_reject(request, fix::BusinessReason::other,
                                         "too many subscriptions, or an id of over 64 bytes"));
    unstarted_.push_back(
        {.session = this, .request_id = std::string{id}, .market = market->id, .kind = FixSubscription::Kind::status});
}

void FixMarketSession::unsubscribe(std::string_view request_id, bool of_status) {
    started_.remove_if([&](FixSubscription& subscription) {
        if (subscription.request_id != request_id || (subscription.kind == FixSubscription::Kind::status) != of_status)
            return false;
        context_.markets.stop(subscription);
        return true;
    });
}

void FixMarketSession::on_resend_request(std::uint64_t first, std::uint64_t last) {
    layer_->framer().fill_gap(link_.output(), first, last + 1);
    for (FixSubscription& subscription : started_) context_.markets.stop(subscription);
    unstarted_.splice(unstarted_.begin(), started_);
    link_.wake();
}

}  // namespace pitside::venue
