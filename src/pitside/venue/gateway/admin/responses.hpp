#pragma once

#include "pitside/base/json_writer.hpp"
#include "pitside/model/catalog.hpp"
#include "pitside/protocol/script/subject.hpp"
#include "pitside/transport/http/message.hpp"
#include "pitside/venue/shards/shards.hpp"

// The JSON that the admin routes answer with.
namespace pitside::venue {

constexpr std::string_view no_history_text = "this node keeps no history: it runs with --history off";

/// Why a command was rejected, for a person.
[[nodiscard]] std::string explain(Reason reason, const script::Subject& subject);

/// `error` is for programs, and `message` for people.
[[nodiscard]] transport::HttpResponse failure(int status, std::string_view error, std::string_view message);

[[nodiscard]] transport::HttpResponse malformed(const Error& error);

/// For a request that was understood, and has changed nothing.
[[nodiscard]] transport::HttpResponse rejection(std::string_view op, Reason reason, std::string_view cause);

/// The request was not carried out, unless `cause` says that it may be.
[[nodiscard]] transport::HttpResponse unavailable(std::string_view cause);

/// The cause, where a shard is lost.
[[nodiscard]] std::string outage_of(const ServedShard& shard, const Shards& shards);

/// The fields of a key, into an open object.
void write_key(JsonWriter& json, const Key& key, const Core& core);

}  // namespace pitside::venue
