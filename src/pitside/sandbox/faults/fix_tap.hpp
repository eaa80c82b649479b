#pragma once

#include "pitside/sandbox/faults/faults.hpp"
#include "pitside/venue/gateway/fix/tap.hpp"

namespace pitside::sandbox {

/// Brings faults to FIX clients. A session's path is `/fix/` and its `TargetCompID`.
class FixFaultTap final : public venue::FixTap {
public:
    explicit FixFaultTap(Faults& faults) noexcept : faults_{faults} {}

    /// Whether a `drop` fault hits a connection that is open.
    [[nodiscard]] bool drops(AccountId account, std::string_view service);

    [[nodiscard]] bool is_active() const noexcept override { return !faults_.all().empty(); }
    [[nodiscard]] Reception on_receive(Client& client, const fix::Message& message) override;
    [[nodiscard]] Delivery on_send(Client& client, const fix::Message& message) override;
    [[nodiscard]] bool skips_heartbeat(const Client& client) override;

private:
    [[nodiscard]] std::optional<Fault> hit(FaultKind kind, const Client& client);

    Faults& faults_;
};

}  // namespace pitside::sandbox
