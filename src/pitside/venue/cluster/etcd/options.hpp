#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace pitside::venue::etcd {

constexpr std::size_t max_endpoints = 9;

/// PEM files. Without a CA, the system's certificates are trusted.
struct TlsFiles {
    std::string ca_file;
    std::string cert;
    std::string key;
};

/// How to reach one etcd cluster.
struct Options {
    /// Its members' client URLs, each with no path.
    std::vector<std::string> endpoints;
    TlsFiles tls;
    /// Empty if etcd asks for none.
    std::string user;
    std::string password;
};

}  // namespace pitside::venue::etcd
