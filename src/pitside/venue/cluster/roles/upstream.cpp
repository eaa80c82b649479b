#include "pitside/venue/cluster/roles/upstream.hpp"

#include <fmt/core.h>

#include "pitside/base/log.hpp"
#include "pitside/base/overloaded.hpp"
#include "pitside/protocol/native/codec.hpp"

namespace pitside::venue {
namespace {

constexpr std::size_t forward_frame_size = 32 << 10;

}  // namespace

peer::Hello hello_from(const NodeContext& node) noexcept {
    const Link& applied = node.journal.applied();
    return {.cluster_id = node.membership.cluster_id,
            .name = node.options.name,
            .directory = node.membership.directory,
            .highest_epoch = node.membership.highest_epoch,
            .next_seq = applied.next_seq,
            .epoch = applied.epoch,
            .chain = applied.chain,
            .session = node.forwarder.session(),
            .follower = node.options.follower,
            .rules = newest_rules};
}

Upstream::Upstream(NodeContext& node, const View& view)
    : node_{node},
      primary_{view.primary},
      epoch_{view.epoch},
      link_{node.replica.loop, node.options, *this},
      dial_timer_{node.replica.loop, [this] { dial(); }},
      lost_at_{node.replica.loop.now()},
      outgoing_(forward_frame_size + 2 * native::max_encoded_size) {
    dial();
}

Upstream::~Upstream() { node_.forwarder.disconnect(); }

void Upstream::flush() {
    if (!following()) return;
    const Sequence matched = matched_.next_seq - 1;
    node_.members_disk_room = heard_.disk_room;
    node_.journal.commit(std::min(heard_.committed, matched));
    if (!node_.forwarder.connected()) return hang_up("it had given this node up for dead");
    if (node_.membership.in_doubt != 0 && node_.replica.core.seq() >= *barrier_) {
        node_.membership.in_doubt = 0;
        if (!node_.save_membership()) return;
    }

    const peer::Ack ack{std::min(node_.journal.last_synced(), matched), heard_.round,
                        node_.journal.disk_full() || node_.membership.in_doubt != 0 || !node_.clock_vote.may_lead(),
                        node_.journal.disk_room()};
    if (std::exchange(ack_due_, false) || ack.fields() != std::as_const(said_).fields()) link_.send(said_ = ack);
    forward();
    if (const auto question = node_.reads.take_question()) link_.send(peer::Question{*question});
}

void Upstream::on_heartbeat() {
    ack_due_ = true;
    if (following() && node_.peers_may_be_busy()) return;
    const unsigned silence = link_.count_silence();
    absence_.silent_beats = following() ? silence : absence_.silent_beats + 1;
    if (!link_.closed() && silence > beats_in_a_timeout) hang_up("it is silent");
}

void Upstream::dial() {
    if (const Registration* const where = node_.watch.registration(primary_)) return link_.dial(where->peer_address);
    hang_up("it has never started");
}

void Upstream::hang_up(std::string_view cause) {
    link_.close();
    delivery_.reset();
    node_.forwarder.disconnect();
    const Instant now = node_.replica.loop.now();
    const bool was_following = std::exchange(barrier_, std::nullopt).has_value();
    if (was_following) lost_at_ = now;
    if (was_following || trouble_.empty()) node_.watch.hurry();

    const std::string trouble = fmt::format("no link to the primary {}: {}", primary_, cause);
    if (std::exchange(trouble_, trouble) != trouble) log::warning(trouble);
    dial_timer_.start_after(was_following ? Duration{} : retry_delay(now - lost_at_));
    node_.wake();
}

void Upstream::on_trusted() {
    matched_ = node_.journal.applied();
    link_.send(hello_from(node_));
}

void Upstream::on_broken(std::string_view cause) {
    // One that answers, if only to disagree about the secret, may be serving all the others.
    if (!following() && link_.refused()) absence_.certain = true;
    hang_up(cause);
}

void Upstream::on_message(const peer::Message& message, Bytes payload) {
    node_.wake();
    if (const auto* const notice = std::get_if<peer::NotLeading>(&message)) return take(*notice);
    if (const auto* const welcome = std::get_if<peer::Welcome>(&message)) return take(*welcome, payload);
    if (!following()) return;
    std::visit(
        Overloaded{
            [&](const peer::Records& batch) { take(batch, payload); },
            [&](const peer::Beat& beat) { heard_ = beat; },
            [&](const peer::Confirmation& round) { node_.reads.confirm(round.number, round.committed); },
            [&](const peer::Lag& lag) { node_.lags[std::string{lag.name}] = {lag.commands, node_.replica.loop.now()}; },
            [&](const peer::Piece& piece) { delivery().take(piece, payload); },
            [&](const peer::Replace& replace) { take(replace, payload); },
            [&](const peer::Secrets&) { adopt_secrets(payload); },
            [](const auto&) {},
        },
        message);
}

void Upstream::take(const peer::NotLeading& notice) {
    const bool resigned = notice.resigned_epoch >= epoch_;
    absence_.certain = resigned;
    absence_.successor = resigned ? notice.successor : "";
    absence_.staying = resigned && notice.staying;
    if (notice.rules != 0) {
        return hang_up(fmt::format("it follows version {} of the rules; upgrade this node", notice.rules));
    }
    hang_up(resigned ? "it has resigned" : "it is not leading");
}

void Upstream::take(const peer::Welcome& welcome, Bytes payload) {
    std::uint64_t& highest = node_.membership.highest_epoch;
    if (welcome.epoch < highest && node_.options.keeps(SafetyRule::old_epochs_are_refused)) {
        return hang_up(fmt::format("its epoch {} is over", welcome.epoch));
    }
    if (welcome.epoch > highest) {
        highest = welcome.epoch;
        if (!node_.save_membership()) return;
    }
    if (!adopt_secrets(payload)) return;

    log::info(fmt::format("{} follows {} in epoch {}", node_.options.name, primary_, welcome.epoch));
    epoch_ = std::max(epoch_, welcome.epoch);
    barrier_ = welcome.barrier;
    absence_ = {};
    trouble_.clear();
    heard_ = {};
    said_ = {};
    node_.forwarder.connect(welcome.session, welcome.barrier);
    node_.reads.ask_again();
    node_.watch.relax();
}

bool Upstream::adopt_secrets(Bytes veiled) {
    const Status adopted = node_.replica.listener->adopt_master_secrets(link_.veil(as_text(veiled)));
    if (adopted) return true;
    link_.close();
    node_.halt(adopted.error());
    return false;
}

/// The primary sends all that follows what this node had applied. What the node has already is passed over, and its
/// tail is cut only where the two part: it may hold commits that it has not heard of.
void Upstream::take(const peer::Records& batch, Bytes records) {
    const BatchHeader header = batch.header(records);
    if (header.count == 0 || !header.continues(matched_) || header.chain != header.computed_chain(records)) {
        return hang_up(fmt::format("its batch at command {} is damaged or out of place", header.first_seq));
    }
    matched_ = header.link_after();
    SharedJournal& journal = node_.journal;
    if (header.first_seq <= journal.last_seq()) {
        if (header.first_seq < journal.applied().next_seq) return;
        if (has(batch)) return;
        log::info(
            fmt::format("commands {} to {} were never committed, and are cut", header.first_seq, journal.last_seq()));
        journal.cut(header.first_seq);
    }
    journal.append(header, records);
}

/// A node may hold commits that it has not heard of, beyond a snapshot for which the primary has given up its journal.
/// To start again from that snapshot would lose them. A snapshot is only ever of what is committed.
void Upstream::take(const peer::Replace& replace, Bytes records) {
    if (replace.snapshot >= matched_.next_seq && has(replace.batch)) {
        node_.journal.commit(replace.batch.header(records).last_seq());
        return hang_up("this node has all that its snapshot holds, and asks for what follows");
    }
    const bool is_empty = node_.journal.last_seq() == 0;
    IoResult<> done = delivery().complete(replace, records);
    if (done) {
        done = begin_install(node_.replica, node_.membership,
                             is_empty ? Membership::Install::discard_old : Membership::Install::set_old_aside);
    }
    if (!done) return node_.halt({done.error().message});
    link_.close();
    log::info(
        fmt::format("{} starts again from {}'s state at command {}", node_.options.name, primary_, replace.snapshot));
    node_.restart();
}

bool Upstream::has(const peer::Records& batch) const noexcept {
    const KeptBatch* const kept = node_.journal.find(batch.first_seq);
    if (kept == nullptr) return false;
    const peer::Records own = peer::Records::of(kept->header);
    return own.fields() == batch.fields();
}

Delivery& Upstream::delivery() { return delivery_ ? *delivery_ : delivery_.emplace(node_.replica); }

void Upstream::forward() {
    for (bool more = true; more;) {
        native::Writer writer{outgoing_.data()};
        while (more && writer.end() < &outgoing_[forward_frame_size]) {
            const Forwarder::Entry* const entry = node_.forwarder.next();
            more = entry != nullptr;
            if (!more) break;
            writer.put(entry->origin);
            writer.put(entry->action);
        }
        if (writer.end() != outgoing_.data()) link_.send(peer::Forward{}, {outgoing_.data(), writer.end()});
    }
}

}  // namespace pitside::venue
