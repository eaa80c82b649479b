#pragma once

#include <algorithm>

#include "pitside/trader/feed/handler.hpp"

namespace pitside::feed {

/// Binance's messages that have a fast path, spot and futures.
inline constexpr auto fast_shapes = std::to_array<std::string_view>({
    R"({"stream":"abcusd@bookTicker","data":{"u":400900217,"s":"ABCUSD","b":"25.35190000","B":"31.21000000","a":"25.36520000","A":"40.66000000"}})",
    R"({"u":7,"s":"X","b":"0","B":"0.0","a":"1234567890123456.1234567890123456","A":"12345678"})",
    R"({"stream":"x@bookTicker","data":{"e":"bookTicker","u":700800900100,"s":"X","b":"7.5","B":"2","a":"7.6","A":"30","T":1700000000001,"E":1700000000002}})",
    R"({"stream":"x@depth@100ms","data":{"e":"depthUpdate","E":1700000000002,"s":"X","U":5,"u":9,"b":[],"a":[["1.50","2"],["1.60","0.00"]]}})",
    R"({"e":"depthUpdate","E":1700000000002,"T":1700000000001,"s":"ABCUSD","U":50,"u":90,"pu":44,"b":[["1.4","3"]],"a":[]})",
    R"({"stream":"x@trade","data":{"e":"trade","E":1700000000002,"s":"X","t":12,"p":"0.001","q":"100","T":1700000000001,"m":true,"M":true}})",
});

inline constexpr std::string_view okx_fast_shape =
    R"({"arg":{"channel":"bbo-tbt","instId":"X"},"data":[{"asks":[["111.06","55154","0","2"]],"bids":[["111.05","0.5","0","12"]],"ts":"1670324386802","seqId":363996337}]})";

/// A venue's adapter with its fast paths, and without.
class Twins {
public:
    struct Verdict {
        bool fast = false;
        bool equal = false;
    };

    Verdict read(std::string_view message) {
        // A copy of just its size, so that a sanitizer sees any read past the end.
        const std::vector<char> exact(message.begin(), message.end());
        fast_out_.clear();
        plain_out_.clear();
        const bool fast_read = static_cast<bool>(fast_->decode({exact.data(), exact.size()}, fast_out_));
        const bool plain_read = static_cast<bool>(plain_->decode(message, plain_out_));
        return {fast_out_.fast, fast_read == plain_read && !plain_out_.fast && fast_out_.quotes == plain_out_.quotes &&
                                    fast_out_.trades == plain_out_.trades &&
                                    std::ranges::equal(fast_out_.updates(), plain_out_.updates())};
    }

    explicit Twins(std::vector<std::string> symbols = {"ABCUSD", "X"}, std::string venue = "binance")
        : plan_{Plan::of({.venue = std::move(venue), .symbols = std::move(symbols)}).or_throw()} {}

private:
    Plan plan_;
    std::unique_ptr<Adapter> fast_ = plan_.venue.make({plan_.options, plan_.symbols, true});
    std::unique_ptr<Adapter> plain_ = plan_.venue.make({plan_.options, plan_.symbols, false});
    Decoded fast_out_;
    Decoded plain_out_;
};

}  // namespace pitside::feed
