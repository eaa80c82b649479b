#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "pitside/base/hex.hpp"
#include "pitside/protocol/native/framing.hpp"

namespace pitside::native {
namespace {

using Buffer = std::vector<std::byte>;

Buffer encoded(std::uint64_t number, const auto& body) {
    Buffer buffer(max_message_size);
    buffer.resize(encode(buffer.data(), number, body));
    return buffer;
}

Buffer with_more_fields(Buffer message) {
    message.push_back(std::byte{7});
    store(message.data(), static_cast<std::uint16_t>(message.size() - 2));
    return message;
}

/// Sets every field to a value of the greatest size.
template <class T>
void fill(T& value) {
    if constexpr (Struct<T>) {
        std::apply([](auto&... field) { (fill(field), ...); }, value.fields());
    } else if constexpr (requires { value.full(); }) {
        while (!value.full()) fill(value.push_back({}));
    } else if constexpr (requires { T::capacity; }) {
        value = T{std::string(T::capacity, 'x')};
    } else if constexpr (requires { value.emplace(); }) {
        fill(value.emplace());
    } else if constexpr (std::same_as<T, std::string_view>) {
        static const std::string longest(max_text_size, 'x');
        value = longest;
    } else if constexpr (std::same_as<T, Timestamp>) {
        value = Timestamp{Duration{1}};
    } else {
        value = T{static_cast<std::conditional_t<std::is_enum_v<T>, T, bool>>(1)};
    }
}

template <class Variant, class... Alternatives>
void expect_kinds_to_fit_and_survive() {
    const auto check = [](auto body) {
        fill(body);
        const Buffer message = encoded(9, body);
        EXPECT_LE(message.size(), max_encoded_size + (message.size() > max_text_size ? max_text_size : 0));
        Variant decoded;
        ASSERT_EQ(decode(first_message(message).value(), decoded), DecodeFault::none);
        if constexpr (std::same_as<Variant, Action>) {
            EXPECT_EQ(encoded(9, decoded.template as<decltype(body)>()), message);
        } else {
            EXPECT_EQ(encoded(9, std::get<decltype(body)>(decoded)), message);
        }
    };
    (check(Alternatives{}), ...);
}

template <class... Alternatives>
void expect_each_to_fit_and_survive(std::type_identity<std::variant<Alternatives...>>) {
    expect_kinds_to_fit_and_survive<std::variant<Alternatives...>, Alternatives...>();
}

template <std::size_t Room, class... Alternatives>
void expect_each_to_fit_and_survive(std::type_identity<SmallVariant<Room, Alternatives...>>) {
    expect_kinds_to_fit_and_survive<SmallVariant<Room, Alternatives...>, Alternatives...>();
}

TEST(NativeCodec, AnOrderHasTheDocumentedBytes) {
    const PlaceOrder order{
        .market = MarketId{1}, .id = ClientId{"a1"}, .side = Side::sell, .price = {10'000}, .qty = {5}};
    EXPECT_EQ(to_hex(encoded(7, order)),
              "2500"
              "01"
              "0700000000000000"
              "00000000"
              "01000000"
              "026131"
              "01"
              "1027000000000000"
              "0500000000000000");
}

TEST(NativeCodec, EveryMessageAtItsLargestFitsAndSurvives) {
    expect_each_to_fit_and_survive(std::type_identity<Action>{});
    expect_each_to_fit_and_survive(std::type_identity<Event>{});
    expect_each_to_fit_and_survive(std::type_identity<Query>{});
    expect_each_to_fit_and_survive(std::type_identity<Reply>{});
}

TEST(NativeCodec, AClientSkipsNewerFieldsButTheGatewayRefusesThem) {
    Event event;
    const Buffer news = with_more_fields(encoded(1, Rejected{Reason::bad_qty}));
    ASSERT_EQ(decode(first_message(news).value(), event), DecodeFault::none);
    EXPECT_EQ(std::get<Rejected>(event).reason, Reason::bad_qty);

    Action action;
    const Buffer instruction = with_more_fields(encoded(1, Withdraw{.why = Why{"a"}}));
    EXPECT_EQ(decode(first_message(instruction).value(), action), DecodeFault::unknown_fields);
}

TEST(NativeCodec, AMessageCutAnywhereIsNoMessage) {
    const Buffer message = encoded(1, CancelOrder{.id = ClientId{"abc"}});
    for (std::size_t size = 0; size < message.size(); ++size) EXPECT_FALSE(first_message(Bytes{message}.first(size)));
}

TEST(NativeCodec, NamesWhatIsWrongWithFields) {
    const auto fault_of = [](std::uint8_t type, std::string_view fields) {
        Action action;
        return decode(Message{type, 1, as_bytes(fields)}, action);
    };
    EXPECT_EQ(fault_of(type_of<CancelOrder>(), "12"), DecodeFault::cut_off);
    EXPECT_EQ(fault_of(type_of<CancelOrder>(), "1234\x05z"), DecodeFault::cut_off);
    EXPECT_EQ(fault_of(type_of<CancelOrder>(), "1234\x25" + std::string(37, 'z')), DecodeFault::bad_value);
    EXPECT_EQ(fault_of(type_of<CancelAll>(), "1234\x02"), DecodeFault::bad_value);
    EXPECT_EQ(fault_of(127, ""), DecodeFault::unknown_type);
}

TEST(NativeCodec, WhatItAcceptsOfRandomBytesSurvivesARoundTrip) {
    std::mt19937 random{1};
    int accepted = 0;
    for (int trial = 0; trial < 20'000; ++trial) {
        Buffer fields(random() % 48);
        for (std::byte& byte : fields) byte = static_cast<std::byte>(random() % 3 == 0 ? random() % 4 : 0);
        Action action;
        if (decode(Message{static_cast<std::uint8_t>(random() % 24), 1, fields}, action) != DecodeFault::none) continue;
        ++accepted;
        const Buffer message = encoded(1, action);
        ASSERT_EQ(decode(first_message(message).value(), action), DecodeFault::none);
        ASSERT_EQ(encoded(1, action), message);
    }
    EXPECT_GT(accepted, 500);
}

}  // namespace
}  // namespace pitside::native
