#include "pitside/transport/stream/dialer.hpp"

#include <fmt/core.h>

namespace pitside::transport {
namespace {

StreamEnd timed_out(std::string_view doing, std::string_view name) {
    return {StreamEnd::Cause::timed_out, fmt::format("timed out {} {}", doing, name)};
}

}  // namespace

Dialer::Dialer(Loop& loop, SocketId& socket, SocketHandler& handler, Failed failed)
    : loop_{loop}, socket_{socket}, handler_{handler}, failed_{std::move(failed)}, timer_{loop, [this] {
                                                                                              on_timer();
                                                                                          }} {}

void Dialer::start(const std::string& host, std::uint16_t port, const DialOptions& options) {
    const std::optional<Address> address = Address::from_ip(host, port);
    name_ = address ? to_string(*address) : fmt::format("{}:{}", host, port);
    options_ = options;
    on_expiry_ = timed_out("looking up", host);
    timer_.start_after(options.connect_timeout);
    deadline_ = timer_.deadline();
    lookup_ = std::make_shared<Dialer*>(this);
    const std::optional<Address>& remote = options.remote_address;
    loop_.resolve(remote ? remote->ip_text() : host, remote ? remote->port : port,
                  [lookup = std::weak_ptr{lookup_}](IoResult<std::vector<Address>> addresses) {
                      if (const auto dialer = lookup.lock()) (*dialer)->on_resolved(std::move(addresses));
                  });
}

void Dialer::refuse(std::string reason) {
    on_expiry_ = {StreamEnd::Cause::connect_failed, std::move(reason)};
    timer_.start_at(Instant::min());
}

void Dialer::on_resolved(IoResult<std::vector<Address>> addresses) {
    if (!addresses) return refuse(addresses.error().message);
    untried_.assign(addresses->rbegin(), addresses->rend());
    if (const std::optional<Address>& local = options_.local_address) {
        std::erase_if(untried_, [&](const Address& address) { return address.ipv6 != local->ipv6; });
        if (untried_.empty())
            return refuse(fmt::format("{} has no address of the kind of {}", name_, local->ip_text()));
    }
    on_expiry_ = timed_out("connecting to", name_);
    attempt();
}

/// Each address gets an equal share of the time that is left, so that one that is silent leaves some for the rest.
void Dialer::attempt() {
    loop_.close(socket_, Duration::zero());
    timer_.start_after((deadline_ - loop_.now()) / std::ssize(untried_));
    socket_ = loop_.connect(untried_.back(), options_.local_address, options_.socket, handler_);
    untried_.pop_back();
}

void Dialer::attempt_failed(int error) {
    if (!untried_.empty()) return attempt();
    const std::string from = options_.local_address ? " from " + to_string(*options_.local_address) : "";
    failed_({StreamEnd::Cause::connect_failed, io_error(error, "cannot connect to " + name_ + from).message});
}

void Dialer::on_timer() { untried_.empty() ? failed_(StreamEnd{on_expiry_}) : attempt(); }

void Dialer::connected() {
    untried_.clear();
    on_expiry_ = timed_out("in the TLS handshake with", name_);
    timer_.start_at(deadline_);
}

void Dialer::stop() noexcept {
    timer_.cancel();
    untried_.clear();
    lookup_.reset();
}

}  // namespace pitside::transport
