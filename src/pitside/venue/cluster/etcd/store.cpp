#include "pitside/venue/cluster/etcd/store.hpp"

#include <fmt/core.h>

#include "pitside/base/log.hpp"
#include "pitside/base/text.hpp"
#include "pitside/venue/cluster/etcd/records.hpp"

namespace pitside::venue::etcd {
namespace {

std::string unreadable(const Entry& entry, const Error& cause) {
    return fmt::format("cannot read {} in etcd: {}", printable(entry.key), cause.message);
}

}  // namespace

Store::Store(transport::Loop& loop, Options options, std::string_view cluster)
    : folder_{fmt::format("/pitside/{}/", cluster)},
      view_key_{folder_ + "view"},
      nodes_folder_{folder_ + "nodes/"},
      client_{loop, std::move(options)} {}

void Store::read(Done done) { transact(std::nullopt, std::move(done)); }

void Store::swap(std::uint64_t revision, const View& view, Done done) {
    transact(Write{view_key_, to_json(view), revision}, std::move(done));
}

void Store::enrol(const Registration& registration, Done done) {
    transact(Write{nodes_folder_ + registration.member.name, to_json(registration)}, std::move(done));
}

void Store::forget(std::string_view name, Done done) {
    transact(Write{nodes_folder_ + std::string{name}}, std::move(done));
}

void Store::transact(const std::optional<Write>& write, Done done) {
    client_.call("kv/txn", transaction(write, folder_),
                 [this, done = std::move(done)](const Result<std::string>& answer) {
                     done(answer ? reading_of(*answer) : answer.error());
                 });
}

Result<ViewReading> Store::reading_of(const std::string& answer) {
    const auto entries = entries_of(answer);
    if (!entries) return entries.error();
    ViewReading reading;
    for (const Entry& entry : *entries) {
        if (entry.key == view_key_) {
            auto view = parse_view(entry.value);
            if (!view) return Error{unreadable(entry, view.error())};
            reading.view = *std::move(view);
            reading.revision = entry.revision;
        } else if (entry.key.starts_with(nodes_folder_)) {
            // One bad registration must not keep the other nodes from failing over.
            if (auto registration = parse_registration(entry.value)) {
                reading.registrations.push_back(*std::move(registration));
            } else if (warned_of_.insert(entry.key).second) {
                log::warning(unreadable(entry, registration.error()));
            }
        }
    }
    return reading;
}

}  // namespace pitside::venue::etcd
