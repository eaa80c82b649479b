#include "pitside/protocol/binance/stream_name.hpp"

#include <algorithm>
#include <array>

namespace pitside::binance {
namespace {

using StreamKind = StreamName::Kind;

bool take_prefix(std::string_view& text, std::string_view prefix) noexcept {
    const bool has = text.starts_with(prefix);
    if (has) text.remove_prefix(prefix.size());
    return has;
}

bool take_suffix(std::string_view& text, std::string_view suffix) noexcept {
    const bool has = text.ends_with(suffix);
    if (has) text.remove_suffix(suffix.size());
    return has;
}

std::optional<StreamName> parse_ticker(std::string_view text) {
    if (text == "ticker") return StreamName{StreamKind::ticker};
    if (text == "miniTicker") return StreamName{StreamKind::mini_ticker};
    if (!take_prefix(text, "ticker_") || (text != "1h" && text != "4h" && text != "1d")) return std::nullopt;
    return StreamName{.kind = StreamKind::rolling_ticker, .window = *parse_window(text)};
}

/// Takes the period off the end of the name, if it is one of these. The first is the default.
Duration take_period(std::string_view& text, std::initializer_list<int> milliseconds) {
    for (const int each : milliseconds) {
        if (take_suffix(text, "@" + std::to_string(each) + "ms")) return std::chrono::milliseconds{each};
    }
    return std::chrono::milliseconds{*milliseconds.begin()};
}

std::optional<StreamName> parse_mark(std::string_view text) {
    if (!text.empty() && text != "@1s" && text != "@3s") return std::nullopt;
    return StreamName{.kind = StreamKind::mark, .period = std::chrono::seconds{text == "@1s" ? 1 : 3}};
}

std::optional<StreamName> parse_depth(std::string_view text, bool is_futures) {
    StreamName stream{.kind = StreamKind::partial_depth,
                      .period = is_futures ? take_period(text, {250, 100, 500, 0}) : take_period(text, {1000, 100})};
    stream.period = std::max<Duration>(stream.period, std::chrono::milliseconds{100});
    stream.levels = text == "5" ? 5 : text == "10" ? 10 : text == "20" ? 20 : 0;
    if (text.empty()) stream.kind = StreamKind::diff_depth;
    return text.empty() || stream.levels != 0 ? std::optional{stream} : std::nullopt;
}

std::optional<StreamName> parse_kline(std::string_view text) {
    const bool is_zoned = take_suffix(text, "@+08:00");
    auto interval = Interval::parse(text);
    if (!interval) return std::nullopt;
    if (is_zoned) interval->zone = std::chrono::hours{8};
    return StreamName{.kind = StreamKind::kline, .interval = *interval};
}

std::optional<StreamName> parse_kind(std::string_view text, bool is_futures) {
    if (text == "trade") return StreamName{StreamKind::trade};
    if (text == "aggTrade") return StreamName{StreamKind::aggregate};
    if (text == "bookTicker") return StreamName{StreamKind::top};
    if (is_futures && text == "forceOrder") return StreamName{StreamKind::liquidations};
    if (is_futures && take_prefix(text, "markPrice")) return parse_mark(text);
    if (!is_futures && text == "avgPrice") return StreamName{StreamKind::average_price};
    if (take_prefix(text, "depth")) return parse_depth(text, is_futures);
    if (take_prefix(text, "kline_")) return parse_kline(text);
    return parse_ticker(text);
}

}  // namespace

std::optional<StreamName> StreamName::parse(std::string_view name, bool is_futures) {
    if (is_futures && name == "!forceOrder@arr") return StreamName{StreamKind::liquidations};
    if (is_futures && take_prefix(name, "!markPrice@arr")) return parse_mark(name);
    if (take_prefix(name, "!")) return take_suffix(name, "@arr") ? parse_ticker(name) : std::nullopt;
    const std::size_t at = name.find('@');
    if (at == 0 || at == std::string_view::npos) return std::nullopt;
    auto stream = parse_kind(name.substr(at + 1), is_futures);
    if (stream) stream->symbol = name.substr(0, at);
    return stream;
}

std::string_view StreamName::futures_path() const noexcept {
    const bool is_of_book = kind == Kind::diff_depth || kind == Kind::partial_depth || kind == Kind::top;
    return is_of_book || kind == Kind::trade ? "public" : "market";
}

std::string stream_symbol(std::string_view symbol) {
    std::string lower{symbol};
    for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return lower;
}

}  // namespace pitside::binance
