#include "tests/sim/world/network.hpp"

#include <fmt/core.h>

#include <cerrno>

namespace pitside::sim {
namespace {

constexpr Duration retransmission_delay = 200ms;

}  // namespace

std::size_t Endpoint::write(Bytes bytes) {
    if (!connected_ || error_ != 0) return 0;
    const std::size_t room = network_.options_.window - bytes_in_flight_ - peer_->received_.size();
    const Bytes taken = bytes.first(std::min(bytes.size(), room));
    network_.world_.record(taken);
    Chance& chance = network_.world_.chance();
    for (Bytes rest = taken; !rest.empty();) {
        const bool split = chance.percent(network_.options_.split_percent);
        const std::size_t size = split ? chance.spread(1, rest.size()) : rest.size();
        send(Kind::data, rest.first(size));
        rest = rest.subspan(size);
    }
    return taken.size();
}

void Endpoint::consume(std::size_t count) {
    const bool window_was_shut = received_.size() + peer_->bytes_in_flight_ == network_.options_.window;
    received_.drop_front(count);
    if (window_was_shut) peer_->notify();
}

void Endpoint::finish() {
    if (error_ == 0 && !std::exchange(finished_, true)) send(Kind::finish);
}

void Endpoint::close() {
    if (std::exchange(closed_, true)) return;
    if (received_.empty()) return finish();
    consume(received_.size());
    drop_sent_after(network_.world_.chance().below(sent_.size() + 1));
    send(Kind::reset);
}

void Endpoint::vanish() {
    closed_ = true;
    consume(received_.size());
    drop_sent_after(network_.world_.chance().below(sent_.size() + 1));
}

void Endpoint::send(Kind kind, Bytes bytes) {
    const Instant due = network_.world_.now() + network_.draw_latency();
    sent_.push_back({kind, {bytes.begin(), bytes.end()}, due});
    bytes_in_flight_ += bytes.size();
    if (!std::exchange(delivery_due_, true)) network_.world_.at(due, [this] { deliver_next(); });
}

void Endpoint::deliver_next() {
    World& world = network_.world_;
    if (!sent_.empty() && !network_.passes(address_, peer_->address_)) {
        return world.after(retransmission_delay, [this] { deliver_next(); });
    }
    while (!sent_.empty() && sent_.front().due <= world.now()) {
        const Packet packet = std::move(sent_.front());
        sent_.pop_front();
        bytes_in_flight_ -= packet.bytes.size();
        peer_->receive(packet);
    }
    delivery_due_ = !sent_.empty();
    if (delivery_due_) world.at(sent_.front().due, [this] { deliver_next(); });
}

void Endpoint::receive(const Packet& packet) {
    if (packet.kind == Kind::reset) return fail(connected_ ? ECONNRESET : ECONNREFUSED);
    if (closed_ || error_ != 0) {
        if (packet.kind != Kind::finish || !finished_) send(Kind::reset);
        return;
    }
    if (packet.kind == Kind::call) {
        const auto listener = network_.listeners_.find(address_);
        connected_ = listener != network_.listeners_.end();
        closed_ = !connected_;
        send(connected_ ? Kind::answer : Kind::reset);
        if (connected_) listener->second(*this);
    }
    connected_ |= packet.kind == Kind::answer;
    peer_finished_ |= packet.kind == Kind::finish;
    received_.append(packet.bytes);
    notify();
}

void Endpoint::fail(int error) {
    if (error_ != 0) return;
    error_ = error;
    drop_sent_after(0);
    notify();
}

void Endpoint::drop_sent_after(std::size_t kept) {
    for (; sent_.size() > kept; sent_.pop_back()) bytes_in_flight_ -= sent_.back().bytes.size();
}

void Endpoint::notify() const {
    if (changed_ && !closed_) changed_();
}

bool Network::listen(const Address& address, Acceptor acceptor) {
    if (listeners_.contains(address)) return false;
    listeners_[address] = std::move(acceptor);
    return true;
}

Endpoint& Network::connect(const Ip& from, const Address& to) {
    Endpoint& caller = endpoints_.emplace_back(*this, Address{.ip = from, .port = pick_port()});
    caller.peer_ = &endpoints_.emplace_back(*this, to);
    caller.peer_->peer_ = &caller;
    caller.send(Endpoint::Kind::call);
    return caller;
}

void Network::set_reachable(const Ip& machine, bool reachable) {
    if (reachable) {
        unreachable_.erase(machine);
    } else {
        unreachable_.insert(machine);
    }
}

void Network::set_severed(const Ip& from, const Ip& to, bool severed) {
    if (severed) {
        severed_.insert({from, to});
    } else {
        severed_.erase({from, to});
    }
}

void Network::break_a_connection() {
    std::vector<Endpoint*> open;
    for (Endpoint& end : endpoints_) {
        if (end.connected_ && !end.closed_ && end.error_ == 0) open.push_back(&end);
    }
    if (open.empty()) return;
    Endpoint& end = *open[world_.chance().below(open.size())];
    const bool peer_hears = world_.chance().percent(70);
    world_.count("connections reset");
    world_.note(fmt::format("{} is reset, and {} {}", to_string(end.address_), to_string(end.peer_address()),
                            peer_hears ? "too" : "is not told"));
    end.fail(ECONNRESET);
    if (peer_hears) end.send(Endpoint::Kind::reset);
}

Duration Network::draw_latency() noexcept {
    const bool lost = world_.chance().percent(options_.loss_percent);
    const Duration longest = options_.latency + delay_;
    return world_.chance().spread(longest / 8, longest) + (lost ? retransmission_delay : 0ms);
}

}  // namespace pitside::sim
