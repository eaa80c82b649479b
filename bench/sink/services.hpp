#pragma once

#include <optional>

#include "pitside/base/function_ref.hpp"

#include "bench/support/process.hpp"

namespace pitside::bench {

/// A real Kafka node and PostgreSQL server on a loopback address of their own, in a folder that goes when they do.
class Services {
public:
    /// Returns once both listen. It must be run from the root of the checkout.
    Services();
    Services(const Services&) = delete;
    Services& operator=(const Services&) = delete;
    ~Services();

    [[nodiscard]] const std::filesystem::path& folder() const noexcept { return folder_; }
    [[nodiscard]] std::string brokers() const { return host_ + ":19092"; }
    [[nodiscard]] std::string url() const { return "postgres://pitside@" + host_ + ":54320/postgres"; }

private:
    std::filesystem::path folder_;
    std::string host_;
    std::optional<Process> kafka_;
    std::optional<Process> postgres_;
};

/// Asks every few milliseconds, and throws after ten minutes.
void wait_until(std::string_view what, FunctionRef<bool()> holds);

}  // namespace pitside::bench
