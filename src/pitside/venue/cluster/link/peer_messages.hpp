#pragma once

#include <algorithm>
#include <variant>

#include "pitside/model/command.hpp"
#include "pitside/venue/core/rules.hpp"
#include "pitside/venue/journal/disk_room.hpp"
#include "pitside/venue/journal/format.hpp"

// What nodes say to each other. A frame is a 32-bit length, one of these in the native codec, and its payload. Each
// may grow at its end, and so may the list.
namespace pitside::venue::peer {

constexpr std::uint32_t protocol_version = 1;

/// Each end begins with this, and then proves that it knows the cluster's secret.
struct Greeting {
    std::uint32_t version = 0;
    Int128 nonce = 0;

    PITSIDE_FIELDS(version, nonce)
};

/// The payload is an HMAC of both nonces, and of which end it is.
struct Proof {
    PITSIDE_FIELDS()
};

/// From the node that dialled: it wants the journal after what it has applied.
struct Hello {
    std::uint64_t cluster_id = 0;
    std::string_view name;
    std::uint64_t directory = 0;
    std::uint64_t highest_epoch = 0;
    Sequence next_seq = 0;
    std::uint64_t epoch = 0;
    std::uint32_t chain = 0;
    SessionId session{};
    bool follower = false;
    /// It wants only a `NotLeading`, to compare journals.
    bool comparing = false;
    /// The newest version that its release has. One that has only the first says nothing.
    std::uint32_t rules = 0;

    PITSIDE_FIELDS(cluster_id, name, directory, highest_epoch, next_seq, epoch, chain, session, follower, comparing,
                   rules)
};

[[nodiscard]] constexpr std::uint32_t rules_of(const Hello& hello) noexcept {
    return std::max(hello.rules, first_rules);
}

/// In place of a welcome, or as a primary's last word.
struct NotLeading {
    std::uint64_t directory = 0;
    /// Where its journal ends.
    std::uint64_t last_epoch = 0;
    Sequence last_seq = 0;
    /// It will not lead in this epoch, or no longer, so nobody need wait for it.
    std::uint64_t resigned_epoch = 0;
    /// Who should take over, if it has chosen.
    std::string_view successor;
    /// It would like to remain a member.
    bool staying = false;
    /// If not zero, it does lead, under this version of the rules, which the caller lacks.
    std::uint32_t rules = 0;

    PITSIDE_FIELDS(directory, last_epoch, last_seq, resigned_epoch, successor, staying, rules)
};

/// The payload is the venue's master secrets, encrypted.
struct Welcome {
    std::uint64_t epoch = 0;
    /// The node's own, which may be new.
    SessionId session{};
    /// What the node had forwarded before is in the journal by here, or never will be.
    Sequence barrier = 0;

    PITSIDE_FIELDS(epoch, session, barrier)
};

/// One batch. The payload is its records.
struct Records {
    std::uint64_t epoch = 0;
    Sequence first_seq = 0;
    std::uint32_t count = 0;
    std::uint32_t previous_chain = 0;
    std::uint32_t chain = 0;

    PITSIDE_FIELDS(epoch, first_seq, count, previous_chain, chain)

    [[nodiscard]] static Records of(const BatchHeader& header) noexcept {
        return {header.epoch, header.first_seq, header.count, header.previous_chain, header.chain};
    }

    [[nodiscard]] BatchHeader header(Bytes records) const noexcept {
        return {.previous_chain = previous_chain,
                .chain = chain,
                .records_size = static_cast<std::uint32_t>(records.size()),
                .count = count,
                .epoch = epoch,
                .first_seq = first_seq};
    }
};

/// From the primary, whenever either has risen, and as a heartbeat.
struct Beat {
    Sequence committed = 0;
    std::uint64_t round = 0;
    /// What enough members to commit have room for.
    DiskRoom disk_room{};

    PITSIDE_FIELDS(committed, round, disk_room)
};

/// To the primary, likewise.
struct Ack {
    Sequence synced = 0;
    std::uint64_t round = 0;
    /// It could not take over now.
    bool unfit = false;
    DiskRoom disk_room{};

    PITSIDE_FIELDS(synced, round, unfit, disk_room)
};

/// The payload is commands, each an origin and an action.
struct Forward {
    PITSIDE_FIELDS()
};

/// Asks for a round, on behalf of queries.
struct Question {
    std::uint64_t number = 0;

    PITSIDE_FIELDS(number)
};

struct Confirmation {
    std::uint64_t number = 0;
    Sequence committed = 0;

    PITSIDE_FIELDS(number, committed)
};

/// From the primary, now and then, for each node that it has a link to.
struct Lag {
    std::string_view name;
    std::uint64_t commands = 0;

    PITSIDE_FIELDS(name, commands)
};

enum class File : std::uint8_t { snapshot, history };

/// The payload continues a file that the node needs, as the journal that it asked for is gone or is not its own.
struct Piece {
    File file{};
    Sequence snapshot = 0;

    PITSIDE_FIELDS(file, snapshot)
};

/// After the last piece: start again from this snapshot, or with zero from nothing. The payload is the records of the
/// batch that holds its last command.
struct Replace {
    Sequence snapshot = 0;
    Records batch;

    PITSIDE_FIELDS(snapshot, batch)
};

/// In place of a hello, and then again and again on the same link.
struct TimeQuestion {
    PITSIDE_FIELDS()
};

struct TimeAnswer {
    std::string_view name;
    /// Its machine's clock, and the time that it goes by.
    Timestamp machine{};
    Timestamp venue{};
    /// An operator has just accepted that time.
    bool accepted = false;

    PITSIDE_FIELDS(name, machine, venue, accepted)
};

/// From the primary, before the command that puts a new one in force. The payload is as a welcome's.
struct Secrets {
    PITSIDE_FIELDS()
};

using Message = std::variant<Greeting, Proof, Hello, NotLeading, Welcome, Records, Beat, Ack, Forward, Question,
                             Confirmation, Lag, Piece, Replace, TimeQuestion, TimeAnswer, Secrets>;

}  // namespace pitside::venue::peer
