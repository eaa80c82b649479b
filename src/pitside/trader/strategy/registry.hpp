#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "pitside/trader/strategy/strategy.hpp"

namespace pitside::trader {

/// The strategies that `--strategy` can name.
class Registry {
public:
    struct Entry {
        std::string name;
        std::string summary;
        /// A grid calls it on several threads at once.
        std::function<std::unique_ptr<Strategy>()> make;
    };

    /// With the built-in ones.
    Registry();

    /// It takes the place of an earlier one of that name.
    void add(Entry entry);

    template <std::derived_from<Strategy> Kind>
    void add(std::string name, std::string summary) {
        add({std::move(name), std::move(summary), [] { return std::make_unique<Kind>(); }});
    }

    [[nodiscard]] std::span<const Entry> entries() const noexcept { return entries_; }

private:
    std::vector<Entry> entries_;
};

}  // namespace pitside::trader
