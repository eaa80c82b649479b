#include "pitside/venue/gateway/admin/secrets.hpp"

#include <fmt/core.h>

#include "pitside/base/calendar.hpp"
#include "pitside/base/measure.hpp"
#include "pitside/protocol/script/object.hpp"
#include "pitside/venue/gateway/admin/responses.hpp"

namespace pitside::venue {
namespace {

constexpr std::chrono::days longest_overlap{365};

std::uint64_t count_old_keys(const Core& core) {
    const auto previous = core.secret().previous;
    std::uint64_t count = 0;
    if (previous)
        core.visit_keys([&](const Key& key) { count += key.public_key.empty() && key.generation == previous ? 1 : 0; });
    return count;
}

}  // namespace

ReadOperation read_secret_op(script::Reader& reader, std::string_view op, std::string_view body, const Shards& shards) {
    const bool changes = op == "change_secret";
    std::string overlap = "0s";
    Why why;
    const Status read = reader.read_object(op, body.empty() ? "{}" : body, [&](script::Object& object) {
        if (changes) object.required("overlap", overlap);
        script::read_why(object, why);
    });
    if (!read) return malformed(read.error());
    const auto length = parse_duration(overlap);
    if (!length) return malformed({"overlap: " + length.error().message});
    if (*length > longest_overlap)
        return malformed({fmt::format("overlap: the longest is {}d", longest_overlap.count())});

    const ServedShard& home = shards.home();
    if (!changes) {
        if (!home.core().secret().previous)
            return rejection(op, Reason::already_applied, "only one master secret works");
        return AdminOperation{{{&home, RetireSecret{.why = why}}}, {.op = "retire_secret"}};
    }
    const auto seconds = static_cast<std::uint32_t>(std::chrono::ceil<std::chrono::seconds>(*length).count());
    // A second change would end the first one's overlap, which a repeated request must not do by accident.
    if (home.core().secret().previous) {
        return rejection(op, Reason::in_use, secret_text(home.core()) + ". Retire the earlier one first");
    }
    return AdminOperation{{{&home, ChangeSecret{.overlap = seconds, .why = why}}}, {.op = "change_secret"}};
}

transport::HttpResponse describe_secret(const Core& core) {
    const SecretState secret = core.secret();
    std::string body;
    JsonWriter json{body};
    json.begin_object().field("generation", secret.generation);
    if (secret.previous) {
        json.field("previous", *secret.previous).field("previous_until", format_time(secret.previous_until));
    } else {
        json.key("previous").null().key("previous_until").null();
    }
    json.field("old_keys", count_old_keys(core)).end_object();
    return transport::HttpResponse::json(200, body + '\n');
}

std::string secret_text(const Core& core) {
    const SecretState secret = core.secret();
    if (!secret.previous) {
        return fmt::format("only generation {} of the master secret works, and the keys of earlier ones are revoked",
                           secret.generation);
    }
    const std::uint64_t keys = count_old_keys(core);
    return fmt::format("generation {} of the master secret is in force; generation {} and its {} key{} work until {}",
                       secret.generation, *secret.previous, keys, keys == 1 ? "" : "s",
                       format_time(secret.previous_until));
}

}  // namespace pitside::venue
