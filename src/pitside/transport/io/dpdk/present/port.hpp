#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "pitside/base/bytes.hpp"
#include "pitside/transport/io/dpdk/card_clock.hpp"
#include "pitside/transport/io/dpdk/counters.hpp"
#include "pitside/transport/io/dpdk/present/device.hpp"

struct rte_mbuf;     // NOLINT(readability-identifier-naming): DPDK's own
struct rte_mempool;  // NOLINT(readability-identifier-naming)

namespace pitside::transport::dpdk {

/// A received Ethernet frame. It is the receiver's until `Port::release`.
struct Frame {
    static constexpr std::size_t note_size = 64;

    MutableBytes bytes;
    /// By the card's clock if it has one, and else when it was taken from the port.
    Timestamp arrived_at;
    /// `note_size` bytes in the same buffer, for the receiver's own use.
    void* note = nullptr;
};

/// Ethernet frames in and out of a device, on one queue each way.
class Port {
public:
    /// Waits for the link. Throws `std::runtime_error`.
    Port(const Settings& settings, std::optional<unsigned> cpu);
    Port(const Port&) = delete;
    Port& operator=(const Port&) = delete;
    ~Port();

    /// What has arrived, up to one burst. The span lasts until the next call.
    [[nodiscard]] std::span<const Frame> receive() noexcept;
    void release(void* note) noexcept;
    /// Whether so many frames are unreleased that the card could run out of buffers.
    [[nodiscard]] bool is_short_of_buffers() const noexcept { return lent_ > buffers_ / 2; }

    /// A frame for the caller to fill, which leaves with the next `flush`. Empty, and counted, if there is no room.
    [[nodiscard]] MutableBytes append(std::size_t size) noexcept;
    void flush() noexcept;

    /// To be called about once a second, so that the card's timestamps follow the time of day.
    void adjust_clock() noexcept;

    [[nodiscard]] std::array<std::uint8_t, 6> hardware_address() const noexcept;
    [[nodiscard]] Counters counters() const noexcept;

private:
    static constexpr std::uint16_t burst = 32;

    struct PoolDeleter {
        void operator()(rte_mempool* pool) const noexcept;
    };

    void start();
    void await_link() const;
    [[nodiscard]] std::optional<CardClock::Reading> read_clocks() const noexcept;
    [[nodiscard]] Timestamp arrival_of(const rte_mbuf& buffer, Timestamp now) const noexcept;

    // The device gives its rings' buffers back as it closes, so the pool outlives it.
    std::unique_ptr<rte_mempool, PoolDeleter> pool_;
    Device device_;
    std::uint16_t id_ = device_.port_id();
    std::uint32_t buffers_;
    std::uint32_t lent_ = 0;

    std::array<Frame, burst> received_;
    std::array<rte_mbuf*, 256> outgoing_{};
    std::uint16_t outgoing_count_ = 0;
    std::uint64_t not_sent_ = 0;

    std::optional<CardClock> clock_;
    int timestamp_offset_ = 0;
    std::uint64_t timestamp_flag_ = 0;
};

}  // namespace pitside::transport::dpdk
