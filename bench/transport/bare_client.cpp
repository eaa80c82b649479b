#include <sys/epoll.h>
#include <sys/socket.h>

#include <algorithm>

#include "bench/transport/bare_stream.hpp"
#include "bench/transport/clients.hpp"

namespace pitside::bench {
namespace {

/// Knows that each frame is a four-byte header and one message.
class Frames {
public:
    void feed(Bytes bytes, Tally& tally) {
        if (!partial_.empty()) {
            const std::size_t taken = std::min(frame_size - partial_.size(), bytes.size());
            partial_ += as_text(bytes.first(taken));
            bytes = bytes.subspan(taken);
            if (partial_.size() < frame_size) return;
            tally.take(as_bytes(partial_).last(message_size));
            partial_.clear();
        }
        for (; bytes.size() >= frame_size; bytes = bytes.subspan(frame_size)) {
            tally.take(bytes.first(frame_size).last(message_size));
        }
        if (!bytes.empty()) partial_ = as_text(bytes);
    }

private:
    static constexpr std::size_t frame_size = 4 + message_size;
    std::string partial_;
};

std::vector<BareStream> connect_all(const Job& job) {
    const auto context = transport::TlsClientContext::create({.ca_file = job.ca_file}).or_throw();
    std::vector<BareStream> streams;
    while (streams.size() < job.connections) {
        std::optional<transport::TlsSession> session;
        if (job.url.tls) session = transport::TlsSession::client(context, job.url.host, job.url.port).or_throw();
        BareStream& stream = streams.emplace_back(BareStream::connect(job.url.port), std::move(session));
        stream.send("GET / HTTP/1.1\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n");
        static_cast<void>(stream.receive_head());
    }
    return streams;
}

}  // namespace

Outcome bare_client(const Job& job) {
    Tally tally{job};
    std::vector<BareStream> streams = connect_all(job);
    std::vector<Frames> frames(streams.size());
    std::vector<std::byte> buffer(256 * 1024);
    const auto receive = [&](std::size_t index, int flags) {
        streams[index].receive(buffer, flags, [&](Bytes bytes) { frames[index].feed(bytes, tally); });
    };
    if (streams.size() == 1) {
        while (!tally.done()) receive(0, job.spin ? MSG_DONTWAIT : 0);
        return tally.finish();
    }

    const Descriptor epoll{::epoll_create1(EPOLL_CLOEXEC)};
    for (std::size_t index = 0; index < streams.size(); ++index) {
        epoll_event event{.events = EPOLLIN, .data = {.u64 = index}};
        ::epoll_ctl(epoll.get(), EPOLL_CTL_ADD, streams[index].descriptor(), &event);
    }
    std::vector<epoll_event> events(streams.size());
    while (!tally.done()) {
        const int ready = ::epoll_wait(epoll.get(), events.data(), static_cast<int>(events.size()), job.spin ? 0 : -1);
        for (int index = 0; index < ready; ++index) receive(events[index].data.u64, MSG_DONTWAIT);
    }
    return tally.finish();
}

}  // namespace pitside::bench
