#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pitside/base/result.hpp"
#include "pitside/trader/feed/events.hpp"

// simdjson, behind values that keep a number's text and may be read in any order.
namespace pitside::feed {

class JsonParser;

/// A value of the document last parsed, or one that is missing. Reading it as what it is not gives zero or nothing, and
/// leaves a fault with the parser, so that a message can be read straight through and checked once.
class Json {
public:
    enum class Kind : std::uint8_t { missing, null, boolean, number, string, array, object };

    struct Node {
        std::string_view key;
        std::string_view text;
        /// How many nodes it takes, with all that it holds. They follow it.
        std::uint32_t extent = 1;
        Kind kind{};
    };

    class Iterator {
    public:
        Iterator(const Json& parent, const Node* node) noexcept : parent_{&parent}, node_{node} {}
        Json operator*() const noexcept { return {*parent_->parser_, node_, parent_->name_}; }
        void operator++() noexcept { node_ += node_->extent; }
        bool operator==(const Iterator& other) const noexcept { return node_ == other.node_; }

    private:
        const Json* parent_;
        const Node* node_;
    };

    Json(JsonParser& parser, const Node* node, std::string_view name) noexcept
        : parser_{&parser}, node_{node}, name_{name} {}

    /// Whether it is there, and not null.
    explicit operator bool() const noexcept { return kind() > Kind::null; }
    [[nodiscard]] Kind kind() const noexcept { return node_->kind; }

    /// Compares the text of a string, a number or a boolean.
    bool operator==(std::string_view text) const noexcept { return *this && node_->text == text; }

    /// Asking for what is not there is no fault.
    Json operator[](std::string_view key) const noexcept;
    [[nodiscard]] Json at(std::size_t index) const noexcept;

    /// Over an array.
    [[nodiscard]] Iterator begin() const;
    [[nodiscard]] Iterator end() const noexcept { return {*this, node_ + node_->extent}; }

    // Each of these reads a string and a number alike.
    [[nodiscard]] std::string_view text() const;
    [[nodiscard]] std::uint64_t count() const;
    [[nodiscard]] std::int64_t integer() const;
    [[nodiscard]] Price price() const;
    [[nodiscard]] Quantity quantity() const;
    /// A time since 1970, in that unit.
    [[nodiscard]] Timestamp time(Duration unit) const;

    /// Appends an array of `[price, quantity, ...]`.
    void read_levels(std::vector<Level>& into) const;

    /// Leaves the fault that this value is not `wanted`, unless there is one already.
    void refuse(std::string_view wanted) const;

private:
    JsonParser* parser_;
    const Node* node_;
    /// The nearest key, for a fault.
    std::string_view name_;
};

/// It allocates only for a document larger than any before.
class JsonParser {
public:
    static constexpr std::size_t max_values = 1'000'000;
    static constexpr int max_depth = 16;

    JsonParser();
    ~JsonParser();

    /// An object or an array, which lives until the next call. It is missing if the text is not one.
    [[nodiscard]] Json parse(std::string_view text);

    /// The first fault since `parse`.
    [[nodiscard]] Status status() const;
    void fail(std::string cause);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace pitside::feed
