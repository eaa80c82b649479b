#pragma once

#include <cstdint>

#include "pitside/base/bytes.hpp"
#include "pitside/transport/io/address.hpp"

namespace pitside::transport::dpdk {

/// Whether lwIP should see an Ethernet frame: ARP, or unfragmented TCP or ICMP over IPv4 from another host to `own`.
/// Debian builds it with much that a client has no use for, and it would abort on an answer to itself or to loopback.
[[nodiscard]] inline bool is_for_stack(Bytes frame, const Address& own) noexcept {
    constexpr std::size_t type_at = 12;
    constexpr std::size_t fragment_at = 20;
    constexpr std::size_t protocol_at = 23;
    constexpr std::size_t source_at = 26;
    constexpr std::size_t destination_at = 30;
    constexpr unsigned arp = 0x0806;
    constexpr unsigned ipv4 = 0x0800;
    constexpr unsigned more_fragments_and_offset = 0x3fff;
    constexpr unsigned icmp = 1;
    constexpr unsigned tcp = 6;
    constexpr unsigned loopback_network = 127;

    if (frame.size() < destination_at + 4) return false;
    const auto byte = [&](std::size_t at) { return std::to_integer<unsigned>(frame[at]); };
    const auto word = [&](std::size_t at) { return byte(at) << 8 | byte(at + 1); };
    const auto is_own = [&](std::size_t at) { return std::memcmp(&frame[at], own.ip.data(), 4) == 0; };

    if (word(type_at) != ipv4) return word(type_at) == arp;
    return (byte(protocol_at) == tcp || byte(protocol_at) == icmp) &&
           (word(fragment_at) & more_fragments_and_offset) == 0 && is_own(destination_at) && !is_own(source_at) &&
           byte(source_at) != loopback_network;
}

}  // namespace pitside::transport::dpdk
