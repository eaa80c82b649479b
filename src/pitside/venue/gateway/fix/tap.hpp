#pragma once

#include "pitside/model/ids.hpp"
#include "pitside/protocol/fix/reports.hpp"

namespace pitside::venue {

/// Stands between FIX clients and their sessions, and may refuse, hold back or drop what passes. An ordinary venue has
/// none.
class FixTap {
public:
    /// One connection that has proved a key.
    struct Client {
        AccountId account{};
        /// Its `TargetCompID`.
        std::string_view service;
        /// The tap's own: what is to become of the next answer.
        enum class Doom : std::uint8_t { none, lost, cut } doom{};
    };

    struct Reception {
        bool cuts = false;
        /// If it is given, the request gets a `BusinessMessageReject` with `text`, and has no effect.
        std::optional<fix::BusinessReason> refusal;
        std::string_view text;
        /// Of the clock by which its `SendingTime` is checked.
        std::optional<Duration> skew;
    };

    struct Delivery {
        bool cuts = false;
        bool is_lost = false;
        Duration delay{};
    };

    /// Whether any of the others need be asked.
    [[nodiscard]] virtual bool is_active() const noexcept = 0;

    [[nodiscard]] virtual Reception on_receive(Client& client, const fix::Message& message) = 0;
    [[nodiscard]] virtual Delivery on_send(Client& client, const fix::Message& message) = 0;
    /// Asked before the heartbeat has a number, so that leaving it out makes no gap.
    [[nodiscard]] virtual bool skips_heartbeat(const Client& client) = 0;

protected:
    ~FixTap() = default;
};

}  // namespace pitside::venue
