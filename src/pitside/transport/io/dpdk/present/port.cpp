#include "pitside/transport/io/dpdk/present/port.hpp"

#include <fmt/core.h>
#include <rte_errno.h>
#include <rte_ethdev.h>
#include <rte_mbuf.h>
#include <rte_mbuf_dyn.h>

#include <algorithm>
#include <thread>

namespace pitside::transport::dpdk {
namespace {

using namespace std::chrono_literals;

constexpr std::uint16_t receive_ring_size = 1024;
constexpr std::uint16_t send_ring_size = 512;
constexpr unsigned pool_cache_size = 128;
constexpr std::chrono::seconds link_patience = 10s;
constexpr Duration first_clock_interval = 50ms;

void require(int result, std::string_view what) {
    if (result < 0) throw std::runtime_error{fmt::format("cannot {}: {}", what, rte_strerror(-result))};
}

}  // namespace

void Port::PoolDeleter::operator()(rte_mempool* pool) const noexcept { rte_mempool_free(pool); }

Port::Port(const Settings& settings, std::optional<unsigned> cpu) : device_{settings, cpu}, buffers_{settings.buffers} {
    pool_.reset(rte_pktmbuf_pool_create("packets", buffers_, pool_cache_size, Frame::note_size,
                                        RTE_MBUF_DEFAULT_BUF_SIZE, rte_eth_dev_socket_id(id_)));
    if (!pool_) {
        throw std::runtime_error{fmt::format("cannot make {} packet buffers: {}; lower `buffers`, or give DPDK more {}",
                                             buffers_, rte_strerror(rte_errno),
                                             settings.uses_huge_pages() ? "huge pages" : "memory with -m")};
    }
    start();
    await_link();
    if (const auto reading = timestamp_flag_ != 0 ? read_clocks() : std::nullopt) {
        clock_.emplace(*reading);
        std::this_thread::sleep_for(first_clock_interval);
        adjust_clock();
    }
}

Port::~Port() {
    flush();
    rte_pktmbuf_free_bulk(outgoing_.data(), outgoing_count_);
}

void Port::start() {
    rte_eth_dev_info info{};
    require(rte_eth_dev_info_get(id_, &info), "ask what it can do");
    rte_eth_conf configuration{};
    if ((info.rx_offload_capa & RTE_ETH_RX_OFFLOAD_TIMESTAMP) != 0) {
        require(rte_mbuf_dyn_rx_timestamp_register(&timestamp_offset_, &timestamp_flag_), "make room for timestamps");
        configuration.rxmode.offloads = RTE_ETH_RX_OFFLOAD_TIMESTAMP;
    }
    require(rte_eth_dev_configure(id_, 1, 1, &configuration), "configure it");

    std::uint16_t receive_size = receive_ring_size;
    std::uint16_t send_size = send_ring_size;
    const int node = rte_eth_dev_socket_id(id_);
    require(rte_eth_dev_adjust_nb_rx_tx_desc(id_, &receive_size, &send_size), "size its rings");
    require(rte_eth_rx_queue_setup(id_, 0, receive_size, node, nullptr, pool_.get()), "set up its receive queue");
    require(rte_eth_tx_queue_setup(id_, 0, send_size, node, nullptr), "set up its send queue");
    require(rte_eth_dev_start(id_), "start it");
}

void Port::await_link() const {
    const Instant deadline = std::chrono::steady_clock::now() + link_patience;
    for (rte_eth_link link{}; rte_eth_link_get_nowait(id_, &link) == 0 && link.link_status != RTE_ETH_LINK_UP;) {
        if (std::chrono::steady_clock::now() > deadline) {
            throw std::runtime_error{fmt::format("it has no link after {} s; check the cable", link_patience.count())};
        }
        std::this_thread::sleep_for(10ms);
    }
}

std::span<const Frame> Port::receive() noexcept {
    std::array<rte_mbuf*, burst> buffers;
    const std::uint16_t count = rte_eth_rx_burst(id_, 0, buffers.data(), burst);
    if (count == 0) return {};
    const Timestamp now = std::chrono::system_clock::now();
    for (std::uint16_t index = 0; index < count; ++index) {
        rte_mbuf& buffer = *buffers[index];
        received_[index] = {{static_cast<std::byte*>(buffer.buf_addr) + buffer.data_off, buffer.data_len},
                            arrival_of(buffer, now),
                            rte_mbuf_to_priv(&buffer)};
    }
    lent_ += count;
    return std::span{received_}.first(count);
}

// A buffer's private area follows its header.
void Port::release(void* note) noexcept {
    rte_pktmbuf_free(static_cast<rte_mbuf*>(note) - 1);
    --lent_;
}

MutableBytes Port::append(std::size_t size) noexcept {
    if (outgoing_count_ == outgoing_.size()) flush();
    const bool fits = outgoing_count_ < outgoing_.size() && size <= RTE_MBUF_DEFAULT_DATAROOM;
    rte_mbuf* const buffer = fits ? rte_pktmbuf_alloc(pool_.get()) : nullptr;
    if (buffer == nullptr) {
        ++not_sent_;
        return {};
    }
    outgoing_[outgoing_count_++] = buffer;
    return {reinterpret_cast<std::byte*>(rte_pktmbuf_append(buffer, static_cast<std::uint16_t>(size))), size};
}

void Port::flush() noexcept {
    if (outgoing_count_ == 0) return;
    const std::uint16_t taken = rte_eth_tx_burst(id_, 0, outgoing_.data(), outgoing_count_);
    std::shift_left(outgoing_.begin(), outgoing_.begin() + outgoing_count_, taken);
    outgoing_count_ -= taken;
}

std::optional<CardClock::Reading> Port::read_clocks() const noexcept {
    std::uint64_t ticks = 0;
    if (rte_eth_read_clock(id_, &ticks) != 0) return std::nullopt;
    return CardClock::Reading{ticks, std::chrono::steady_clock::now(), std::chrono::system_clock::now()};
}

void Port::adjust_clock() noexcept {
    if (const auto reading = clock_ ? read_clocks() : std::nullopt) clock_->adjust(*reading);
}

Timestamp Port::arrival_of(const rte_mbuf& buffer, Timestamp now) const noexcept {
    if (!clock_ || (buffer.ol_flags & timestamp_flag_) == 0) return now;
    const auto ticks = load<rte_mbuf_timestamp_t>(reinterpret_cast<const std::byte*>(&buffer) + timestamp_offset_);
    return std::min(now, clock_->time_of(ticks));
}

std::array<std::uint8_t, 6> Port::hardware_address() const noexcept {
    rte_ether_addr address{};
    rte_eth_macaddr_get(id_, &address);
    return std::to_array(address.addr_bytes);
}

Counters Port::counters() const noexcept {
    rte_eth_stats card{};
    rte_eth_stats_get(id_, &card);
    return {.packets_received = card.ipackets,
            .packets_sent = card.opackets,
            .ring_full = card.imissed,
            .no_buffer = card.rx_nombuf,
            .damaged = card.ierrors,
            .not_sent = card.oerrors + not_sent_,
            .buffers = buffers_,
            .free_buffers = rte_mempool_avail_count(pool_.get())};
}

}  // namespace pitside::transport::dpdk
