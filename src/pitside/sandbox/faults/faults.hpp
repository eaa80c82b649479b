#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "pitside/base/json_writer.hpp"
#include "pitside/model/catalog.hpp"
#include "pitside/transport/io/loop.hpp"

namespace pitside::sandbox {

/// docs/testing-bots.md says what each does.
enum class FaultKind : std::uint8_t {
    delay,
    timeout,
    no_answer,
    rate_limit,
    server_error,
    drop,
    depth_gap,
    silence,
    clock_skew,
    sequence_gap,
    missed_heartbeat,
};

constexpr auto words_of(FaultKind) {
    return std::to_array<std::string_view>({"delay", "timeout", "no_answer", "rate_limit", "server_error", "drop",
                                            "depth_gap", "silence", "clock_skew", "sequence_gap", "missed_heartbeat"});
}

struct Fault {
    /// From the body of `POST /admin/v1/fault`.
    [[nodiscard]] static Result<Fault> read(std::string_view json, const Catalog& catalog, Instant now);

    void write(JsonWriter& json, const Catalog& catalog, Instant now) const;

    std::uint32_t id = 0;
    FaultKind kind{};
    /// `none` is everyone.
    AccountId account{};
    /// It hits only paths that start with this.
    std::string path;
    /// It ends at whichever comes first.
    std::optional<std::uint32_t> count_left;
    std::optional<Instant> until;

    /// Of a delay or a skew.
    Duration by{};
    /// Of a server error.
    std::uint32_t status = 0;
    std::uint64_t hits = 0;
};

/// Stands for the path of the page's connections. Faults are meant for bots, so only one with this very path hits them.
constexpr std::string_view page_path = "/page";

/// Whom a fault may hit.
struct FaultTarget {
    AccountId account{};
    std::string path;
};

/// The faults that are on.
class Faults {
public:
    static constexpr std::size_t max_faults = 100;

    /// `on_expiry` is told when the time of one is up.
    Faults(transport::Loop& loop, std::function<void()> on_expiry);

    /// Returns it with its id.
    [[nodiscard]] Result<Fault> add(Fault fault);

    /// One, or all. Returns how many that was.
    std::size_t clear(std::optional<std::uint32_t> id = {});

    /// The oldest of this kind that applies. The hit is counted, which may end it.
    [[nodiscard]] std::optional<Fault> hit(FaultKind kind, const FaultTarget& target);

    /// The skew of the clock between requests: that of a fault which is for everyone, everywhere, and has no count.
    [[nodiscard]] Duration standing_skew() const noexcept;

    [[nodiscard]] const std::vector<Fault>& all() const noexcept { return faults_; }

private:
    void expire();

    transport::Loop& loop_;
    std::function<void()> on_expiry_;
    std::vector<Fault> faults_;
    std::uint32_t last_id_ = 0;
    transport::Timer expiry_timer_;
};

}  // namespace pitside::sandbox
