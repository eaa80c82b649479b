#include "pitside/venue/gateway/admin/history/busts.hpp"

#include <fmt/core.h>

#include "pitside/base/text.hpp"
#include "pitside/model/notation.hpp"
#include "pitside/protocol/script/object.hpp"
#include "pitside/venue/gateway/access.hpp"
#include "pitside/venue/gateway/admin/responses.hpp"
#include "pitside/venue/history/audit/trade_lookup.hpp"

namespace pitside::venue {
namespace {

constexpr std::uint64_t most_busts_at_once = 1000;

/// Another operator's bust may change which trade stands before this one.
constexpr int tries_of_a_bust = 3;

std::string_view why_not_busted(Reason reason) noexcept {
    switch (reason) {
    case Reason::insufficient_funds:
        return "one side no longer has free what it received: cancel its orders, or credit it, and try again";
    case Reason::account_closed: return "one side's account is closed: open it again first";
    case Reason::bad_name: return "why must be printable text";
    case Reason::uncrossing: return "the market's auction is ending: try again";
    case Reason::unknown_trade: return "history no longer has it";
    default: return to_string(reason);
    }
}

/// Its pending lookup or command keeps it alive.
class BustRun : public std::enable_shared_from_this<BustRun> {
public:
    BustRun(const Busts::Request& request, HistoryClient& history, KeyId caller, Busts::Answer respond)
        : request_{request}, history_{history}, caller_{caller}, respond_{std::move(respond)}, number_{request.last} {}

    void look_up_next() {
        while (number_ >= request_.first && core_.is_busted(request_.market, number_)) --number_;
        if (number_ < request_.first) return finish(Reason::none);
        history::look_up_bust(history_, core_, request_.market, number_, as_of_,
                              [self = shared_from_this()](const history::FoundBust& found) { self->submit(found); });
    }

private:
    void submit(const history::FoundBust& found) {
        if (!found) return give_up(found.error().message);
        if (!*found) return finish(Reason::unknown_trade);
        BustTrade bust = **found;
        bust.why = request_.why;
        const SubmitError refusal = request_.shard->sequencer().request(
            caller_, bust,
            [self = shared_from_this(), trade = bust.trade](const Command&, Outcome outcome, const Effects&) {
                self->on_answer(trade, outcome.reason);
            });
        if (refusal == SubmitError::none) return;
        give_up(refusal == SubmitError::old_rules   ? old_rules_text
                : refusal == SubmitError::disk_full ? disk_full_text
                                                    : "the venue is busy or stopping");
    }

    void on_answer(const PastTrade& trade, Reason reason) {
        if (reason == Reason::none) busted_.push_back(trade);
        tries_ = reason == Reason::condition_unmet ? tries_ + 1 : 0;
        const bool goes_on =
            reason == Reason::none || reason == Reason::already_applied || (tries_ != 0 && tries_ < tries_of_a_bust);
        goes_on ? look_up_next() : finish(reason);
    }

    [[nodiscard]] const Market& market() const noexcept { return *core_.catalog().market(request_.market); }

    [[nodiscard]] std::string progress() const {
        return fmt::format("busted {} trade{} of {}", busted_.size(), busted_.size() == 1 ? "" : "s",
                           market().name.view());
    }

    void give_up(std::string_view cause) const {
        respond_(unavailable(fmt::format("{}, but not trade {}: {}", progress(), number_, cause)));
    }

    void finish(Reason reason) const {
        std::string message = progress();
        if (reason != Reason::none) {
            message += fmt::format(", but not trade {}, as {}", number_, why_not_busted(reason));
        } else if (const std::uint64_t earlier = request_.last - request_.first + 1 - busted_.size(); earlier != 0) {
            message += fmt::format("; {} had been busted before", earlier);
        }
        std::string body;
        JsonWriter json{body};
        json.begin_object().field("message", message).field("seq", core_.seq());
        if (reason != Reason::none) json.field("error", to_string(reason));
        json.key("busted").begin_array();
        for (const PastTrade& trade : busted_) write_trade(json, trade);
        json.end_array().end_object();
        respond_(transport::HttpResponse::json(reason == Reason::none ? 200 : 422, body + '\n'));
    }

    void write_trade(JsonWriter& json, const PastTrade& trade) const {
        const auto name_on = [&](Side side) {
            return core_.catalog().account((trade.taker_side == side ? trade.taker : trade.maker).account)->name.view();
        };
        json.begin_object().field("trade", trade.number).field("price", to_string(trade.price, market()));
        json.field("qty", to_string(trade.qty, market())).field("buyer", name_on(Side::buy));
        json.field("seller", name_on(Side::sell)).end_object();
    }

    Busts::Request request_;
    const Core& core_ = request_.shard->core();
    Sequence as_of_ = core_.seq();
    HistoryClient& history_;
    KeyId caller_;
    Busts::Answer respond_;
    std::uint64_t number_;
    int tries_ = 0;
    std::vector<PastTrade> busted_;
};

}  // namespace

Busts::Busts(const Shards& shards) : shards_{shards} {
    for (const ServedShard* const shard : shards) histories_.try_emplace(shard, shard->history());
}

Result<Busts::Request, transport::HttpResponse> Busts::read(script::Reader& reader, std::string_view body) const {
    Request request;
    std::string name;
    std::optional<std::uint64_t> last;
    const Status read = reader.read_object("bust", body, [&](script::Object& object) {
        object.required("market", name).required("trade", request.first).optional("last_trade", last);
        script::read_required_why(object, request.why);
    });
    if (!read) return malformed(read.error());
    request.last = last.value_or(request.first);
    if (request.last < request.first || request.last - request.first >= most_busts_at_once) {
        return malformed({fmt::format("from trade to last_trade there must be 1 to {} trades", most_busts_at_once)});
    }

    request.shard = shards_.with_market(name);
    if (request.shard == nullptr) return rejection("bust", Reason::unknown_market, "there is no market " + quote(name));
    if (request.shard->is_lost()) return unavailable(outage_of(*request.shard, shards_));
    const Market& market = *request.shard->core().catalog().market(name);
    request.market = market.id;
    if (market.is_perpetual()) return rejection("bust", Reason::bad_terms, "only a spot trade can be busted");
    if (const std::uint64_t trades = request.shard->core().last_trade(market.id);
        request.first == 0 || request.last > trades) {
        return rejection("bust", Reason::unknown_trade,
                         fmt::format("trades count from 1, and {} has had {}", name, trades));
    }
    if (request.shard->history() == nullptr) return unavailable(no_history_text);
    return request;
}

void Busts::start(const Request& request, KeyId caller, Answer respond) {
    std::make_shared<BustRun>(request, histories_.at(request.shard), shards_.key_on(*request.shard, caller),
                              std::move(respond))
        ->look_up_next();
}

}  // namespace pitside::venue
