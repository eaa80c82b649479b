#include "pitside/venue/cluster/roles/primary.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pitside/base/log.hpp"
#include "pitside/base/text.hpp"

namespace pitside::venue {
namespace {

/// Each node has this many commands taken before the next has its turn.
constexpr int commands_in_a_share = 64;

/// For a node that lost its link the journal is kept this many timeouts, as one that installs a snapshot comes back.
constexpr unsigned timeouts_remembered = 50;

}  // namespace

Primary::Primary(NodeContext& node, std::uint64_t epoch)
    : node_{node},
      epoch_{epoch},
      start_{node.journal.last_seq() + 1},
      timestamper_{node.replica, node.journal.last_time(), node.journal.last_rules(),
                   [this](const Action& action) { return append({}, action); }},
      open_batch_{node.journal.batch_capacity()},
      in_sync_{node, others_, start_} {
    append({}, Tick{});
    node_.reads.ask_again();
}

Primary::~Primary() {
    node_.forwarder.disconnect();
    node_.replica.readers.hold(newest_seq);
}

void Primary::welcome(std::unique_ptr<PeerLink>& link, const peer::Hello& hello) {
    if (rules_of(hello) < timestamper_.rules()) return turn_away(*link, hello);
    const std::string secret = link->veil(node_.replica.listener->master_secrets());
    const SessionId session = session_for(hello.session);
    // What it forwarded over an earlier link goes with that, so that all that was taken lies before the barrier.
    auto& node = others_[std::string{hello.name}];
    node = std::make_unique<Downstream>(node_, std::move(link), hello, session);
    node->send(peer::Welcome{epoch_, session, last_taken()}, as_bytes(secret));
    node_.wake();
}

void Primary::flush() {
    const peer::Ack all = in_sync_.acknowledged_by_all(beat_.round);
    if (all.synced >= start_ && all.synced > beat_.committed) {
        beat_.committed = all.synced;
        // Should a command take long, the others are then busy with it too, and do not take this node for dead.
        for (const auto& [name, node] : others_) node->tell(beat_);
        if (!others_.empty()) node_.replica.loop.flush();
    }
    node_.journal.commit(beat_.committed);
    in_sync_.review(beat_.committed);
    node_.members_disk_room = beat_.disk_room = in_sync_.disk_room();
    const bool started = beat_.committed >= start_;
    if (node_.replica.core.seq() >= start_) timestamper_.review();

    if (!node_.forwarder.connected()) {
        session_ = session_for(node_.forwarder.session());
        node_.forwarder.connect(session_, last_taken());
    }
    take_commands();
    // What arrives while a write is in flight forms the next batch.
    if (node_.journal.last_synced() == node_.journal.last_seq()) seal();

    begin_round();
    const std::uint64_t confirmed = started ? in_sync_.acknowledged_by_all(beat_.round).round : 0;
    for (; !own_questions_.empty() && own_questions_.front().round <= confirmed; own_questions_.pop_front()) {
        node_.reads.confirm(own_questions_.front().number, beat_.committed);
    }
    Sequence held = newest_seq;
    for (const auto& [name, node] : others_) {
        node->flush(beat_, confirmed);
        held = std::min(held, node->cursor());
    }
    node_.replica.readers.hold(held);
}

void Primary::on_heartbeat() {
    for (const auto& [name, node] : others_) node->on_heartbeat();
    std::erase_if(others_, [](const auto& entry) {
        return entry.second->beats_unlinked() > timeouts_remembered * beats_in_a_timeout;
    });
    in_sync_.on_heartbeat(beat_.committed);
    if (node_.replica.core.seq() >= start_) {
        close_dead_sessions();
        if (timestamper_.rules() < newest_rules && has_room()) timestamper_.raise_rules(rules_of_all());
    }
    if (++beats_ % (beats_in_a_timeout / 2) == 0) tell_lags();
}

void Primary::on_applied(const Command& command, Outcome outcome) {
    if (const auto* const close = command.action.get_if<CloseSession>(); close && outcome.reason == Reason::none) {
        resumed_on_.erase(close->session);
    } else if (const auto* const resume = command.action.get_if<ResumeSession>();
               resume && outcome.reason != Reason::none) {
        resumed_on_.erase(resume->session);
    }
}

void Primary::resign(const peer::NotLeading& notice) {
    for (const auto& [name, node] : others_) {
        node->send(notice);
        node->hang_up({});
    }
}

bool Primary::has_room() const noexcept {
    const SharedJournal& journal = node_.journal;
    return !journal.disk_full() &&
           journal.unapplied_bytes() + open_batch_.size() < node_.replica.options.journal.max_uncommitted_bytes;
}

Sequence Primary::append(const Origin& origin, const Action& action) {
    if (!open_batch_.has_room()) seal();
    if (open_count_++ == 0) node_.wake();
    open_batch_.append(timestamper_.stamp(last_taken()), origin, action);
    return last_taken();
}

void Primary::seal() {
    if (std::exchange(open_count_, 0) == 0) return;
    const Link& end = node_.journal.end();
    const Batch batch = open_batch_.finish({epoch_, end.next_seq, end.chain}, {.unit = BatchHeader::alignment});
    node_.journal.append(batch.header, batch.records);
    open_batch_.clear();
}

void Primary::take_commands() {
    Origin origin;
    Action action;
    for (bool took = true; took && has_room();) {
        took = false;
        for (int count = 0; count < commands_in_a_share; ++count) {
            const Forwarder::Entry* const own = node_.forwarder.next();
            if (own == nullptr) break;
            take(session_, own->origin, own->action);
            took = true;
        }
        for (const auto& [name, node] : others_) {
            for (int count = 0; count < commands_in_a_share && node->take_forwarded(origin, action); ++count) {
                take(node->session(), origin, action);
                took = true;
            }
        }
    }
}

/// A client that has moved may use its request numbers for other commands than those that its old node still has.
void Primary::take(SessionId node, const Origin& origin, const Action& action) {
    if (const auto moved = resumed_on_.find(origin.session); moved != resumed_on_.end() && moved->second != node)
        return;
    if (const auto* const resume = action.get_if<ResumeSession>()) resumed_on_[resume->session] = node;
    const auto* const change = action.get_if<ChangeSecret>();
    change == nullptr ? void(append(origin, action)) : change_secret(origin, *change);
}

/// A link keeps its order, so each node that has the command has stored the secret.
void Primary::change_secret(const Origin& origin, const ChangeSecret& asked) {
    const ChangeSecret change = node_.replica.with_new_secret(asked);
    for (const auto& [name, node] : others_) node->send_secrets(node_.replica.listener->master_secrets());
    append(origin, change);
}

/// If the one claimed has been closed, the node sees that before its barrier, and comes again with none.
SessionId Primary::session_for(SessionId claimed) {
    const SessionId session =
        claimed != SessionId::none
            ? claimed
            : SessionId{append({.key = KeyId::root}, OpenSession{.rights = Rights::admin, .of_node = true})};
    unclaimed_[session] = 0;
    return session;
}

void Primary::begin_round() {
    const std::uint64_t round = beat_.round + 1;
    if (const auto question = node_.reads.take_question()) {
        own_questions_.push_back({*question, round});
        beat_.round = round;
    }
    for (const auto& [name, node] : others_) {
        if (node->join_round(round)) beat_.round = round;
    }
}

void Primary::turn_away(PeerLink& link, const peer::Hello& hello) {
    link.send(peer::NotLeading{.directory = node_.membership.directory, .rules = timestamper_.rules()});
    const Instant now = node_.replica.loop.now();
    if (now < next_warning_) return;
    next_warning_ = now + std::chrono::seconds{10};
    log::warning(fmt::format(
        "turned away {}: its release has the rules up to version {}, and the cluster follows {}; upgrade it",
        quote(hello.name), rules_of(hello), timestamper_.rules()));
}

/// A link's word counts too, as etcd was read a moment ago. A node that comes later with less is turned away.
std::uint32_t Primary::rules_of_all() const {
    std::uint32_t version = newest_rules;
    for (const auto& [name, rules] : node_.watch.rules_by_node()) version = std::min(version, rules);
    for (const auto& [name, node] : others_) {
        if (node->linked()) version = std::min(version, node->rules());
    }
    return version;
}

void Primary::close_dead_sessions() {
    if (!std::exchange(knows_sessions_, true)) {
        node_.replica.core.visit_sessions([this](const Session& session) {
            if (session.of_node) unclaimed_.try_emplace(session.id);
        });
    }
    unclaimed_[session_] = 0;
    for (const auto& [name, node] : others_) {
        if (node->linked()) unclaimed_[node->session()] = 0;
    }
    const auto limit = static_cast<unsigned>(node_.options.adrift_timeout / node_.heartbeat());
    for (auto& [session, beats] : unclaimed_) {
        ++beats;
        if (beats > limit) append({.key = KeyId::root}, CloseSession{session});
    }
    std::erase_if(unclaimed_, [limit](const auto& entry) { return entry.second > limit; });
}

void Primary::tell_lags() {
    const auto tell = [this](const std::string& subject, Sequence synced) {
        const std::uint64_t lag = beat_.committed - std::min(beat_.committed, synced);
        node_.lags[subject] = {lag, node_.replica.loop.now()};
        for (const auto& [name, node] : others_) node->send(peer::Lag{subject, lag});
    };
    tell(node_.options.name, beat_.committed);
    for (const auto& [name, node] : others_) {
        if (node->linked()) tell(name, node->acknowledged().synced);
    }
}

}  // namespace pitside::venue
