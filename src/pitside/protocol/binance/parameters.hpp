#pragma once

#include <array>
#include <span>
#include <vector>

#include "pitside/base/recycler.hpp"
#include "pitside/base/time.hpp"
#include "pitside/model/ids.hpp"
#include "pitside/protocol/binance/dialect.hpp"
#include "pitside/protocol/binance/failure.hpp"
#include "pitside/protocol/json/json.hpp"

namespace pitside::binance {

/// What a request was sent with, whether in a query, a form or a JSON object. A reader gives nothing for a parameter
/// that is absent or wrong, and the first fault is kept for `finish`: read all that a method takes, then ask once.
class Parameters {
public:
    static constexpr std::size_t max_count = 64;
    /// Of a query and a form together, or of a WebSocket API request.
    static constexpr std::size_t max_size = 32 * 1024;

    Parameters() = default;

    /// A name that is in both has the query's value.
    [[nodiscard]] static Result<Parameters, Failure> from_form(std::string_view query, std::string_view body);
    [[nodiscard]] static Result<Parameters, Failure> from_json(Json object);

    /// What the parameter `signature` must be a signature of.
    [[nodiscard]] std::string_view signed_text() const noexcept { return {text_.data(), signed_size_}; }

    /// These two do not count as reading it.
    [[nodiscard, gnu::always_inline]] bool has(std::string_view name) const noexcept {
        return slots_[slot_of(name)] != 0;
    }
    [[nodiscard, gnu::always_inline]] std::string_view peek(std::string_view name) const noexcept {
        const std::uint8_t slot = slots_[slot_of(name)];
        return slot == 0 ? std::string_view{} : view(entries_[slot - 1].value);
    }

    /// Gives the name back, for a reader: `integer(required("timestamp"))`.
    [[gnu::always_inline]] std::string_view required(std::string_view name) {
        if (peek(name).empty()) refuse_missing(name);
        return name;
    }

    std::optional<std::string_view> text(std::string_view name);
    std::optional<std::uint64_t> integer(std::string_view name);
    std::optional<Decimal> decimal(std::string_view name);
    std::optional<bool> flag(std::string_view name);
    std::optional<ClientId> client_id(std::string_view name);

    /// Milliseconds since 1970, or microseconds if it has 16 digits.
    std::optional<Timestamp> time(std::string_view name);

    /// A JSON array of strings.
    std::optional<std::vector<std::string>> list(std::string_view name);

    /// The place of its value among `words`, in any letter case unless it is strict. `code` and `message` replace the
    /// usual error.
    std::optional<std::size_t> choice(std::string_view name, std::span<const std::string_view> words, int code = 0,
                                      std::string_view message = {});

    /// From 1 to `most`, which a larger value is cut to.
    std::size_t limit(std::size_t usual, std::size_t most);

    void refuse(Failure failure);
    [[nodiscard]] const std::optional<Failure>& fault() const noexcept { return fault_; }

    /// The first fault, or else one for a parameter that nothing has read. USD-M passes over those.
    [[nodiscard]] std::optional<Failure> finish() const;

    Dialect dialect;

private:
    /// A part of `text_`.
    struct Piece {
        std::uint32_t start = 0;
        std::uint32_t size = 0;
    };

    struct Entry {
        Piece name;
        Piece value;
        bool read = false;
    };

    /// It has room for this much signed text, and for as much again that is not signed.
    explicit Parameters(std::size_t room);

    [[nodiscard]] std::string_view view(Piece piece) const noexcept { return {text_.data() + piece.start, piece.size}; }
    /// The slot that has the name, or else the empty one where it belongs. For a literal, the compiler works out the
    /// hash.
    [[nodiscard, gnu::always_inline]] std::size_t slot_of(std::string_view name) const noexcept {
        const auto byte = [&](std::size_t at) { return std::size_t{static_cast<unsigned char>(name[at])}; };
        std::size_t slot = name.empty() ? 0 : name.size() * 23 + byte(0) * 7 + byte(name.size() - 1);
        for (;; ++slot) {
            slot %= slots_.size();
            if (slots_[slot] == 0) return slot;
            const Piece found = entries_[slots_[slot] - 1].name;
            if (found.size == name.size() && std::string_view{&text_[found.start], name.size()} == name) return slot;
        }
    }

    void refuse_missing(std::string_view name);

    Piece keep_signed(std::string_view text) noexcept;
    Piece keep_unsigned(std::string_view text) noexcept;
    Piece keep_decoded(std::string_view text);

    /// Entries from `first` on are of the same source, in which a name may not come twice. `name` is what `kept_name`
    /// was copied from, as the copy cannot be read back without a wait.
    void add(std::string_view name, Piece kept_name, Piece value, std::size_t first);
    void add_form(std::string_view form);

    /// The signed text, and in its second half the names and values that do not stand in that as they are.
    RecycledString text_;
    std::uint32_t signed_size_ = 0;
    std::uint32_t unsigned_end_ = 0;
    RecycledVector<Entry> entries_;
    /// A hash table of the names. A slot holds an entry's index plus one, or zero.
    std::array<std::uint8_t, 2 * max_count> slots_{};
    std::optional<Failure> fault_;
};

}  // namespace pitside::binance
