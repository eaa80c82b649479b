#include "pitside/transport/io/dpdk/present/stack.hpp"

#include <lwip/etharp.h>
#include <lwip/init.h>
#include <lwip/priv/tcp_priv.h>
#include <netif/ethernet.h>
#include <netinet/in.h>

#include <algorithm>
#include <mutex>
#include <thread>

#include "pitside/transport/io/dpdk/frame_filter.hpp"
#include "pitside/transport/io/dpdk/present/connection.hpp"
#include "pitside/transport/io/random.hpp"

namespace pitside::transport::dpdk {
namespace {

using namespace std::chrono_literals;

/// lwIP counts all of TCP's times in ticks, and expects one every 250 ms, which would hold a lost order back for 1.5 s.
/// At this pace it sends again after about 200 ms, as Linux does.
constexpr Duration tick_period = 40ms;
constexpr std::uint64_t ticks_a_second = 1s / tick_period;
constexpr Duration last_words_patience = 1s;
constexpr std::uint16_t ethernet_mtu = 1500;

/// What makes a packet buffer one of lwIP's. It stands in the buffer's own note.
struct Loan {
    pbuf_custom packet;
    Port* port;

    static void give_back(pbuf* packet) { reinterpret_cast<Loan*>(packet)->port->release(packet); }
};
static_assert(sizeof(Loan) <= Frame::note_size);

err_t send_frame(netif* interface, pbuf* packet) {
    const MutableBytes frame = static_cast<Port*>(interface->state)->append(packet->tot_len);
    if (frame.empty()) return ERR_MEM;
    pbuf_copy_partial(packet, frame.data(), packet->tot_len, 0);
    return ERR_OK;
}

err_t describe_interface(netif* interface) {
    std::ranges::copy(static_cast<Port*>(interface->state)->hardware_address(), interface->hwaddr);
    interface->hwaddr_len = ETH_HWADDR_LEN;
    interface->mtu = ethernet_mtu;
    interface->flags = NETIF_FLAG_BROADCAST | NETIF_FLAG_ETHARP | NETIF_FLAG_ETHERNET | NETIF_FLAG_LINK_UP;
    interface->output = etharp_output;
    interface->linkoutput = send_frame;
    // The library is built to ask for IPv6 routers. They get no question.
    interface->output_ip6 = [](netif*, pbuf*, const ip6_addr_t*) -> err_t { return ERR_IF; };
    return ERR_OK;
}

bool any_unacknowledged() noexcept {
    for (const tcp_pcb* pcb = tcp_active_pcbs; pcb != nullptr; pcb = pcb->next) {
        if (pcb->unacked != nullptr || pcb->unsent != nullptr) return true;
    }
    return false;
}

}  // namespace

Stack::Stack(Loop& loop, Port& port, const Settings& settings)
    : loop_{loop}, port_{port}, address_{*settings.address}, interface_{std::make_unique<netif>()} {
    static std::once_flag started;
    std::call_once(started, lwip_init);
    // Initial sequence numbers are sums of this count, and would else be the same in every run.
    tcp_ticks = random() | 1;
    add_interface(settings);
    ticker_.start_after(tick_period);
}

Stack::~Stack() {
    for (const Instant deadline = loop_.now() + last_words_patience; any_unacknowledged() && loop_.now() < deadline;) {
        flush();
        if (receive() == 0) std::this_thread::sleep_for(1ms);
        if (loop_.now() >= ticker_.deadline()) tick();
    }
    while (tcp_active_pcbs != nullptr) tcp_abort(tcp_active_pcbs);
    while (tcp_tw_pcbs != nullptr) tcp_abort(tcp_tw_pcbs);
    netif_remove(interface_.get());
}

void Stack::add_interface(const Settings& settings) {
    const ip4_addr_t own{load<u32_t>(address_.ip.data())};
    const ip4_addr_t mask{htonl(~0U << (32 - settings.prefix_length))};
    const ip4_addr_t gateway{settings.gateway ? load<u32_t>(settings.gateway->ip.data()) : 0};
    PITSIDE_INVARIANT(netif_add(interface_.get(), &own, &mask, &gateway, &port_, describe_interface, ethernet_input));
    if (settings.gateway) netif_set_default(interface_.get());
    netif_set_up(interface_.get());
}

std::size_t Stack::receive() {
    const std::span<const Frame> frames = port_.receive();
    for (const Frame& frame : frames) {
        pbuf* const packet = packet_of(frame);
        if (packet == nullptr) continue;
        ethernet_input(packet, interface_.get());
        arrival_time_ = frame.arrived_at;
        tell_news();
        arrival_time_.reset();
    }
    frames_since_flush_ += frames.size();
    return frames.size();
}

/// lwIP keeps what arrives behind a gap. If that could take every buffer, there would be none to fill the gap with.
pbuf* Stack::packet_of(const Frame& frame) noexcept {
    const auto size = static_cast<u16_t>(frame.bytes.size());
    pbuf* copy = nullptr;
    if (!is_for_stack(frame.bytes, address_)) {
        ++not_ours_;
    } else if (port_.is_short_of_buffers()) [[unlikely]] {
        ++copied_;
        copy = pbuf_alloc(PBUF_RAW, size, PBUF_RAM);
        if (copy != nullptr) pbuf_take(copy, frame.bytes.data(), size);
    } else {
        Loan* const loan = new (frame.note) Loan{{.custom_free_function = Loan::give_back}, &port_};
        return pbuf_alloced_custom(PBUF_RAW, size, PBUF_REF, &loan->packet, frame.bytes.data(), size);
    }
    port_.release(frame.note);
    return copy;
}

/// lwIP would put off the acknowledgement of a lone segment, and a peer that uses Nagle's algorithm its next message.
/// It moves a connection to the head of its list with each segment, so only the first few can owe one.
void Stack::flush() noexcept {
    std::size_t left = std::exchange(frames_since_flush_, 0);
    for (tcp_pcb* pcb = tcp_active_pcbs; pcb != nullptr && left > 0; pcb = pcb->next, --left) {
        if (!tcp_is_flag_set(pcb, TF_ACK_DELAY)) continue;
        tcp_ack_now(pcb);
        tcp_output(pcb);
    }
    port_.flush();
}

void Stack::tick() {
    ticker_.start_after(tick_period);
    tcp_tmr();
    if (++ticks_ % ticks_a_second == 0) {
        etharp_tmr();
        port_.adjust_clock();
    }
    tell_news();
}

void Stack::note_news(Connection& connection) {
    if (with_news_.empty() || with_news_.back() != &connection) with_news_.push_back(&connection);
}

void Stack::tell_news() {
    for (std::size_t index = 0; index < with_news_.size(); ++index) with_news_[index]->on_news_();
    with_news_.clear();
}

std::uint32_t Stack::random() { return random_value<std::uint32_t>(loop_); }

Counters Stack::counters() const noexcept {
    Counters counters = port_.counters();
    counters.packets_copied = copied_;
    counters.not_ours = not_ours_;
    return counters;
}

}  // namespace pitside::transport::dpdk
