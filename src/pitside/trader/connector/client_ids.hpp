#pragma once

#include <array>
#include <charconv>
#include <optional>

#include "pitside/model/ids.hpp"
#include "pitside/trader/orders/order.hpp"

namespace pitside::trader {

/// What a venue calls our orders: the trader's tag in eight hex digits, a dash and the order's id.
class ClientIds {
public:
    explicit ClientIds(std::uint32_t tag = 0) noexcept {
        for (std::size_t digit = 8; digit-- > 0; tag >>= 4) prefix_[digit] = "0123456789abcdef"[tag & 15];
        prefix_.back() = '-';
    }

    /// For a venue that takes only letters and digits: an `x` stands for the dash.
    [[nodiscard]] ClientIds alphanumeric() const noexcept {
        ClientIds ids = *this;
        ids.prefix_.back() = 'x';
        return ids;
    }

    [[nodiscard]] ClientId name(OrderId id) const noexcept {
        std::array<char, ClientId::capacity> text;
        char* const digits = std::copy(prefix_.begin(), prefix_.end(), text.begin());
        return ClientId{{text.data(), std::to_chars(digits, text.end(), static_cast<std::uint64_t>(id)).ptr}};
    }

    /// Nothing for an order that is not ours.
    [[nodiscard]] std::optional<OrderId> read(std::string_view name) const noexcept {
        if (!name.starts_with(std::string_view{prefix_.data(), prefix_.size()})) return std::nullopt;
        std::uint64_t id = 0;
        const auto [end, error] = std::from_chars(name.data() + prefix_.size(), name.data() + name.size(), id);
        return error == std::errc{} && end == name.data() + name.size() ? std::optional{OrderId{id}} : std::nullopt;
    }

private:
    std::array<char, 9> prefix_{};
};

}  // namespace pitside::trader
