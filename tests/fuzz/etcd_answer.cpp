// What etcd answers, and what is kept there: a record that is read is written back as it was.
#include "pitside/venue/cluster/etcd/api.hpp"
#include "pitside/venue/cluster/etcd/records.hpp"

#include "tests/fuzz/target.hpp"

namespace pitside::fuzz {

using namespace venue;

std::vector<std::string> seeds() {
    return {
        etcd::to_json(founding_view(7, {"n1", "n2", "n3"})),
        etcd::to_json(Registration{{"n1", 7}, "127.0.0.1:7001", "http://127.0.0.1:8081"}),
        R"({"header":{"revision":"9"},"responses":[{"response_range":{"kvs":[{"key":"YS9i","value":"e30=","mod_revision":"9"}]}}]})",
        R"({"token":"abc.12"})",
        R"({"error":"etcdserver: invalid auth token","message":"invalid auth token","code":16})"};
}

void run(std::string_view input) {
    const std::string text{input};
    static_cast<void>(checked(etcd::entries_of(text)));
    static_cast<void>(checked(etcd::token_of(text)));
    static_cast<void>(etcd::wants_login(text));
    if (const auto view = checked(etcd::parse_view(text))) {
        PITSIDE_INVARIANT(*etcd::parse_view(etcd::to_json(*view)) == *view);
    }
    if (const auto node = checked(etcd::parse_registration(text))) {
        PITSIDE_INVARIANT(etcd::parse_registration(etcd::to_json(*node))->member == node->member);
    }
}

}  // namespace pitside::fuzz
