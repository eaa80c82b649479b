#pragma once

#include <stdexcept>
#include <string>
#include <utility>
#include <variant>

#include "pitside/base/invariant.hpp"

namespace pitside {

/// A failure to show to a person: where, what, and what would work.
struct Error {
    std::string message;
};

/// Thrown at start-up and by the command line when the user's input is at fault. The exit status is then 2.
class BadInput : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A value, or the failure that a caller should expect in its place.
template <class T = std::monostate, class E = Error>
class [[nodiscard]] Result {
public:
    Result() = default;
    Result(T value) : state_{std::in_place_index<0>, std::move(value)} {}
    Result(E error) : state_{std::in_place_index<1>, std::move(error)} {}

    explicit operator bool() const noexcept { return state_.index() == 0; }

    [[nodiscard]] T& operator*() & noexcept { return held<0>(state_); }
    [[nodiscard]] const T& operator*() const& noexcept { return held<0>(state_); }
    [[nodiscard]] T&& operator*() && noexcept { return std::move(held<0>(state_)); }
    T* operator->() noexcept { return &**this; }
    const T* operator->() const noexcept { return &**this; }

    [[nodiscard]] const E& error() const noexcept { return held<1>(state_); }

    /// For start-up and the command line, where a failure ends the run.
    template <class Exception = std::runtime_error>
    T or_throw() && {
        if (!*this) throw Exception{error().message};
        return std::move(**this);
    }

private:
    template <std::size_t Index>
    static auto& held(auto& state) noexcept {
        PITSIDE_INVARIANT(state.index() == Index);
        return *std::get_if<Index>(&state);
    }

    std::variant<T, E> state_;
};

/// The result of work that has no value to return: `return {};` is success.
using Status = Result<>;

}  // namespace pitside
