#include "pitside/venue/gateway/admin/history/gateway.hpp"

#include <fmt/core.h>

#include "pitside/base/calendar.hpp"
#include "pitside/venue/gateway/access.hpp"
#include "pitside/venue/gateway/admin/account_names.hpp"
#include "pitside/venue/gateway/admin/caller.hpp"
#include "pitside/venue/gateway/admin/operation.hpp"
#include "pitside/venue/gateway/admin/responses.hpp"
#include "pitside/venue/history/audit/statement.hpp"
#include "pitside/venue/history/export.hpp"

namespace pitside::venue {
namespace {

// Each statement is held in memory until it is whole.
constexpr std::size_t most_reads_of_an_account = 2;
constexpr std::size_t most_reads_of_accounts = 8;
constexpr std::size_t most_reads_of_admins = 8;
constexpr std::size_t most_reads_waiting_for_cluster = 1024;

constexpr auto statement_parameters = std::to_array<std::string_view>({"account", "from", "to", "format", "lines"});
constexpr auto operation_parameters =
    std::to_array<std::string_view>({"account", "market", "op", "from", "to", "limit"});

std::string operations_json(std::span<const history::Row> rows) {
    std::string body;
    JsonWriter json{body};
    json.begin_object().key("operations").begin_array();
    for (const history::Row& row : rows) history::write_row(json, columns_of(history::Table::operations), row);
    json.end_array().end_object();
    return body + '\n';
}

}  // namespace

HistoryGateway::HistoryGateway(const GatewayServices& services) : shards_{services.shards}, keyring_{services.keyring} {
    for (const ServedShard* const shard : shards_) histories_.try_emplace(shard, shard->history());
}

void HistoryGateway::serve_on(const GatewayPort& port) {
    const auto add = [this, &server = port.server](std::string path, Route route) {
        server.route("GET", std::move(path), [this, &server, route](transport::ServerRequest request) {
            if (waiting_for_cluster_ == most_reads_waiting_for_cluster) {
                return void(server.respond(request.id, unavailable("too many requests are waiting for the cluster")));
            }
            ++waiting_for_cluster_;
            std::string{}.swap(request.body);
            shards_.when_known([this, &server, route, request = std::move(request)] {
                --waiting_for_cluster_;
                if (auto response = take(server, route, request)) server.respond(request.id, *std::move(response));
            });
        });
    };
    add("/account/v1/statement", Route::own_statement);
    if (!port.is_for_admins) return;
    add(fmt::format("{}statement", admin_prefix), Route::statement);
    add(fmt::format("{}operations", admin_prefix), Route::operations);
}

HistoryGateway::Response HistoryGateway::take(transport::Server& server, Route route,
                                              const transport::ServerRequest& request) {
    const bool is_admins = route != Route::own_statement;
    const auto caller = (is_admins ? admin_of : caller_of)(request, keyring_);
    if (!caller) return caller.error();
    server.identify(request.id.connection, static_cast<std::uint64_t>(caller->account));

    const std::span<const std::string_view> known = route == Route::operations
                                                        ? std::span<const std::string_view>{operation_parameters}
                                                        : std::span{statement_parameters}.subspan(is_admins ? 0 : 1);
    const auto query = HistoryQuery::parse(request.query(), known);
    if (!query) return malformed(query.error());
    const auto named = shard_named(shards_, request.query());
    if (!named) return malformed(named.error());
    const ServedShard* const shard = *named != nullptr ? *named : shards_.with_market(query->market.value_or(""));
    if (shard == nullptr) return malformed({std::string{which_shard_text}});
    if (shard->is_lost()) return unavailable(outage_of(*shard, shards_));
    if (shard->history() == nullptr) return unavailable(no_history_text);

    const Asked asked{server, request.id, *caller, is_admins, *shard, *query};
    return route == Route::operations ? list_operations(asked) : make_statement(asked);
}

HistoryGateway::Response HistoryGateway::make_statement(const Asked& asked) {
    const HistoryQuery& query = asked.query;
    const Account* const own = shards_.home().core().catalog().account(asked.caller.account);
    if (asked.is_admins ? !query.account : own == nullptr) {
        return malformed({fmt::format("name the account, as in {}statement?account=NAME", admin_prefix)});
    }
    const std::string_view name = asked.is_admins ? std::string_view{*query.account} : own->name.view();
    const Core& core = asked.shard.core();
    const Account* const account = core.catalog().account(name);
    if (account == nullptr) {
        const bool hints = asked.is_admins && !shards_.are_several();
        return rejection("statement", Reason::unknown_account,
                         hints ? no_such_account(shards_, name) : "this shard has no such account");
    }
    const Timestamp end = std::max(asked.shard.sequencer().now(), core.time() + Duration{1});
    if (query.from > end) return malformed({"from is later than the venue's time, " + format_time(end)});

    const auto statement = std::make_shared<history::Statement>(
        core, history::Statement::Terms{*account, query.from, std::min(query.to.value_or(end), end), query.has_lines,
                                        query.is_csv});
    const auto answer = [statement, is_csv = query.is_csv] {
        auto text = statement->take_text();
        if (!text) return failure(422, text.error().code, text.error().message);
        return transport::HttpResponse{
            200,
            {{"Content-Type", is_csv ? "text/csv; charset=utf-8" : "application/json"}, {"Cache-Control", "no-store"}},
            *std::move(text)};
    };
    return read(asked, [statement](const history::StoredRows& stored) { return statement->step(stored); }, answer);
}

HistoryGateway::Response HistoryGateway::list_operations(const Asked& asked) {
    using history::Table;
    const HistoryQuery& query = asked.query;
    const history::Selection selection{.table = Table::operations,
                                       .after = key_at(Table::operations, query.from.value_or(Timestamp{})),
                                       .before = key_at(Table::operations, query.to.value_or(Timestamp::max())),
                                       .account = query.account,
                                       .market = query.market,
                                       .op = query.op,
                                       .newest_first = true,
                                       .limit = query.limit};
    const auto body = std::make_shared<std::string>();
    const auto step = [body, selection](const history::StoredRows& stored) -> Result<bool> {
        const auto page = stored.read(selection);
        if (!page) return page.error();
        *body = operations_json(page->rows);
        return false;
    };
    return read(asked, step, [body] { return transport::HttpResponse::json(200, std::move(*body)); });
}

HistoryGateway::Response HistoryGateway::read(const Asked& asked, const history::Step& step,
                                              std::function<transport::HttpResponse()> answer) {
    const AccountId who = asked.is_admins ? AccountId::none : asked.caller.account;
    const std::size_t of_admins = busy_.count(AccountId::none);
    const bool has_room = asked.is_admins ? of_admins < most_reads_of_admins
                                          : busy_.count(who) < most_reads_of_an_account &&
                                                busy_.size() - of_admins < most_reads_of_accounts;
    if (!has_room) return unavailable("too many statements are being made; try again shortly");

    const auto done = [this, entry = busy_.insert(who), &server = asked.server, request = asked.request,
                       answer = std::move(answer)](const Status& status) {
        busy_.erase(entry);
        server.respond(request, status ? answer() : unavailable(status.error().message));
    };
    histories_.at(&asked.shard).run(asked.is_admins ? AccountId::fees : who, asked.shard.core().seq(), step, done);
    return std::nullopt;
}

}  // namespace pitside::venue
