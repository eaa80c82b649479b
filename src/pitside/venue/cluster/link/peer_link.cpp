#include "pitside/venue/cluster/link/peer_link.hpp"

#include <fmt/core.h>

#include <charconv>

#include "pitside/protocol/auth/hmac.hpp"
#include "pitside/protocol/native/codec.hpp"

namespace pitside::venue {
namespace {

using FrameLength = std::uint32_t;

}  // namespace

PeerLink::PeerLink(transport::Loop& loop, const ClusterOptions& options, Handler& handler)
    : loop_{loop}, options_{options}, handler_{&handler}, stream_{loop, *this} {}

void PeerLink::dial(std::string_view address) {
    stream_.close(Duration{});
    begin(true);
    const std::size_t colon = std::min(address.rfind(':'), address.size());
    std::string_view host = address.substr(0, colon);
    if (host.starts_with('[')) host = host.substr(1, host.size() - 2);
    std::uint16_t port = 0;
    std::from_chars(address.begin() + std::min(colon + 1, address.size()), address.end(), port);
    stream_.connect(std::string{host}, port, options_.tls_client.has_value(), {.tls = options_.tls_client});
}

transport::SocketHandler* PeerLink::accept(transport::SocketId socket) {
    begin(false);
    return stream_.adopt(socket, options_.tls_server);
}

void PeerLink::begin(bool dialling) {
    stage_ = Stage::greeting;
    dialling_ = dialling;
    refused_ = false;
    silent_beats_ = 0;
    veiled_ = 0;
    partial_.clear();
    loop_.random_bytes(std::as_writable_bytes(std::span{nonces_}));
}

void PeerLink::send(const peer::Message& message, Bytes payload) {
    std::array<std::byte, native::max_encoded_size> head;
    native::Writer writer{head.data() + sizeof(FrameLength)};
    writer.put(message);
    const auto head_size = static_cast<std::size_t>(writer.end() - head.data());
    store(head.data(), static_cast<FrameLength>(head_size - sizeof(FrameLength) + payload.size()));

    const MutableBytes frame = stream_.append(head_size + payload.size());
    if (frame.empty()) return;
    std::ranges::copy(payload, std::copy_n(head.begin(), head_size, frame.begin()));
}

std::string PeerLink::veil(std::string_view text) {
    // No pad is used twice, or whoever knew the old secret could work out the new.
    const std::string label = veiled_ == 0 ? "veil" : fmt::format("veil {}", veiled_);
    ++veiled_;
    std::string pad;
    while (pad.size() < text.size()) pad += sign(fmt::format("{} {}", label, pad.size()));
    pad.resize(text.size());
    for (std::size_t index = 0; index < text.size(); ++index) pad[index] = static_cast<char>(pad[index] ^ text[index]);
    return pad;
}

void PeerLink::close() {
    stage_ = Stage::closed;
    stream_.close();
}

void PeerLink::on_open() {
    silent_beats_ = 0;
    if (dialling_) send(peer::Greeting{peer::protocol_version, nonces_[0]});
}

std::size_t PeerLink::on_data(MutableBytes bytes) {
    silent_beats_ = 0;
    if (partial_.empty()) {
        partial_.append(bytes.subspan(take_frames(bytes)));
    } else {
        partial_.append(bytes);
        partial_.drop_front(take_frames(partial_.bytes()));
    }
    return bytes.size();
}

void PeerLink::on_end(const transport::StreamEnd& end) {
    refused_ = stage_ == Stage::greeting && end.cause != transport::StreamEnd::Cause::tls_failed;
    fail(end.reason);
}

std::size_t PeerLink::take_frames(Bytes bytes) {
    Bytes rest = bytes;
    while (!closed() && rest.size() >= sizeof(FrameLength)) {
        const std::size_t length = load<FrameLength>(rest.data());
        if (length > native::max_encoded_size + (stage_ == Stage::trusted ? max_payload : 0)) {
            fail("it does not speak as a node does; do both have the same TLS settings?");
        }
        if (closed() || rest.size() < sizeof(FrameLength) + length) break;
        native::Reader reader{rest.subspan(sizeof(FrameLength), length), native::NewerFields::skip};
        rest = rest.subspan(sizeof(FrameLength) + length);
        if (peer::Message message; reader.get(message)) {
            take(message, reader.rest());
        } else if (reader.fault() != native::DecodeFault::unknown_type || stage_ != Stage::trusted) {
            fail(fmt::format("its message {}", describe(reader.fault())));
        }
    }
    return closed() ? bytes.size() : bytes.size() - rest.size();
}

void PeerLink::take(const peer::Message& message, Bytes payload) {
    if (stage_ == Stage::trusted) return handler_->on_message(message, payload);

    if (stage_ == Stage::greeting) {
        const auto* const greeting = std::get_if<peer::Greeting>(&message);
        if (greeting == nullptr || greeting->version != peer::protocol_version) {
            return fail(fmt::format("it does not speak version {} of the nodes' protocol", peer::protocol_version));
        }
        nonces_[dialling_ ? 1 : 0] = greeting->nonce;
        stage_ = Stage::proving;
        if (!dialling_) send(peer::Greeting{peer::protocol_version, nonces_[1]});
        // The dialler goes first, so that a stranger who calls gets nothing to test guesses against.
        if (dialling_) send(peer::Proof{}, as_bytes(proof_of(true)));
        return;
    }

    const std::string expected = proof_of(!dialling_);
    if (!std::holds_alternative<peer::Proof>(message) || !auth::equal_in_constant_time(as_text(payload), expected)) {
        if (!dialling_) send(peer::Proof{});
        return fail("it has another secret; give every node the same --secret-file");
    }
    if (!dialling_) send(peer::Proof{}, as_bytes(proof_of(false)));
    stage_ = Stage::trusted;
    handler_->on_trusted();
}

std::string PeerLink::sign(std::string_view purpose) const {
    const std::string text = fmt::format("pitside peer {} {}", purpose, as_text(std::as_bytes(std::span{nonces_})));
    return std::string{as_text(auth::Hmac{as_bytes(options_.secret)}.of(as_bytes(text)))};
}

void PeerLink::fail(std::string_view cause) {
    if (closed()) return;
    const std::string kept{cause};
    close();
    handler_->on_broken(kept);
}

}  // namespace pitside::venue
