#include "pitside/transport/tls/ticket_cache.hpp"

#include <algorithm>

namespace pitside::transport {

void TicketCache::put(std::string_view server, const SSL_SESSION& session) {
    openssl::Owned<SSL_SESSION> copy{SSL_SESSION_dup(&session)};
    if (!copy) return;
    const std::lock_guard lock{mutex_};
    newest_first_.push_front({std::string{server}, std::move(copy)});
    if (newest_first_.size() > capacity_) newest_first_.pop_back();
}

openssl::Owned<SSL_SESSION> TicketCache::take(std::string_view server) {
    const std::lock_guard lock{mutex_};
    const auto found = std::ranges::find(newest_first_, server, &Ticket::server);
    if (found == newest_first_.end()) return nullptr;
    openssl::Owned<SSL_SESSION> session{SSL_SESSION_dup(found->session.get())};
    if (SSL_SESSION_get_protocol_version(found->session.get()) == TLS1_3_VERSION) newest_first_.erase(found);
    return session;
}

}  // namespace pitside::transport
