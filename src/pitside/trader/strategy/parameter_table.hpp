#pragma once

#include <functional>
#include <vector>

#include "pitside/trader/strategy/strategy.hpp"

namespace pitside::trader {

/// The parameters of one strategy, or one set of limits, and how each is read from text.
class ParameterTable final : public Parameters {
public:
    using Value = std::variant<double, std::int64_t, bool, Duration, std::string>;

    struct Entry {
        std::string name;
        Target target;
        Bounds bounds;
        std::string help;
        Value initial;
    };

    /// A value that has been checked, and where it is to go.
    struct Change {
        Target target;
        Value value;

        void commit() const;
    };

    using Parameters::add;
    void add(std::string_view name, Target target, Bounds bounds, std::string_view help) override;

    [[nodiscard]] std::span<const Entry> entries() const noexcept { return entries_; }
    [[nodiscard]] const Entry* find(std::string_view name) const noexcept;

    [[nodiscard]] static Result<Change> read(const Entry& entry, std::string_view text);

private:
    std::vector<Entry> entries_;
};

/// As it would be written in TOML.
[[nodiscard]] std::string to_toml(const ParameterTable::Value& value);

}  // namespace pitside::trader
