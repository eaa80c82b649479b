#include "pitside/cli/feed/flags.hpp"

#include <fmt/core.h>

#include "pitside/base/measure.hpp"
#include "pitside/base/text.hpp"
#include "pitside/cli/venue_address.hpp"
#include "pitside/transport/http/message.hpp"

namespace pitside::cli {
namespace {

/// Zero if it is not given, and for a bare "0".
template <class Value>
Value measure_of(std::string_view flag, std::string_view text, Result<Value> (*parse)(std::string_view)) {
    if (text.empty() || text == "0") return {};
    const Result<Value> value = parse(text);
    if (!value) throw BadInput{fmt::format("{}: {}", flag, value.error().message)};
    return *value;
}

feed::Channels channels_of(std::string_view list) {
    feed::Channels channels{false, false, false};
    for (const std::string_view name : transport::split_items(list, ',')) {
        bool* const chosen = equal_ignoring_case(name, "quotes")   ? &channels.quotes
                             : equal_ignoring_case(name, "depth")  ? &channels.depth
                             : equal_ignoring_case(name, "trades") ? &channels.trades
                                                                   : nullptr;
        if (chosen == nullptr)
            throw BadInput{fmt::format("--channels: {} is not quotes, depth or trades", quote(name))};
        *chosen = true;
    }
    return channels;
}

}  // namespace

void FeedFlags::declare(CommandLine& command) {
    command
        .option("--venue", "NAME", &plain.venue, "binance, binance-futures, deribit, okx, kraken, pitside, or shm:NAME")
        .option("--symbols", "A,B", &symbols, "As the venue spells them (default, unless it is live: all)")
        .option("--url", "URL", &url, "The venue's WebSocket, or several with commas (default: its public one)")
        .option("--rest-url", "URL", &plain.rest_url, "Where Binance's snapshots are (default: the host of --url)")
        .option("--connections", "N", &plain.connections, "Race this many, and take the first copy of each message")
        .option("--threads", "N", &plain.threads, "Take depth and trades on this many threads, apart from quotes")
        .option("--channels", "A,B", &channels, "What to subscribe to")
        .option("--depth", "N", &plain.depth, "Levels to ask for, where the venue gives a choice")
        .option("--from", "FILE", &plain.from, "Read a recording, or - for standard input, in place of the network")
        .option("--speed", "X", &plain.speed, "Play it at this multiple of real time (default: as fast as it can)")
        .option("--record", "FILE", &plain.record.path, "Record the messages, in zstd if the name ends in .zst")
        .option("--rotate-size", "SIZE", &rotate_size, "Begin a new file after this much text, such as 1GiB")
        .option("--rotate-every", "TIME", &rotate_every, "Begin a new file after this long, such as 1h")
        .option("--publish", "NAME", &plain.publish, "Share events and quotes in memory, for --venue shm:NAME")
        .flag("--json", &json, "End with the counts and the books as one JSON object")
        .option("--every", "TIME", &every, "With --json, print such a line this often too")
        .flag("--csv", &csv, "Print every event as CSV")
        .option("--levels", "N", &levels, "Show this many levels of each book")
        .option("--seconds", "N", &seconds, "Stop after this long (default: at Ctrl-C)")
        .option("--metrics", "ADDRESS", &metrics, "Serve /metrics here, or `off` (default, if live: a free local port)")
        .option("--max-delay", "TIME", &max_delay, "A book is stale while its updates are later than this; 0 is off")
        .option("--max-silence", "TIME", &max_silence, "Replace a connection that brings no data for this long")
        .option("--max-lag", "TIME", &max_lag, "Replace a connection that keeps losing by more than this")
        .flag("--spin", &spin, "Keep a core busy instead of sleeping")
        .option("--ca-file", "FILE", &plain.tls.ca_file, "Trust these PEM certificates in place of the system's")
        .option("--data", "DIR", &data, "For pitside: the venue that runs on this directory (default: pitside-data)")
        .option("--token", "JWT", &token, "For pitside with --url: log in with this (default: $PITSIDE_TOKEN)");
}

feed::Options FeedFlags::options() const {
    if (plain.venue.empty())
        throw BadInput{"--venue is needed: binance, binance-futures, deribit, okx, kraken or pitside"};
    if (json && csv) throw BadInput{"--json and --csv both print to standard output: give one"};
    if (plain.speed < 0 || (plain.speed > 0 && plain.from.empty()))
        throw BadInput{"--speed is above 0, and goes with --from"};
    if (url && url->empty()) throw BadInput{"--url is empty"};
    if (plain.record.path.empty() && !(rotate_size + rotate_every).empty())
        throw BadInput{"files rotate only with --record"};

    feed::Options options = plain;
    for (const std::string& list : symbols) {
        for (const std::string_view name : transport::split_items(list, ',')) options.symbols.emplace_back(name);
    }
    options.url = url.value_or("");
    options.channels = channels_of(channels);
    options.record.rotate_size = measure_of("--rotate-size", rotate_size, parse_size);
    options.record.rotate_every = measure_of("--rotate-every", rotate_every, parse_duration);
    options.max_delay = measure_of("--max-delay", max_delay, parse_duration);
    options.max_silence = measure_of("--max-silence", max_silence, parse_duration);
    options.max_lag = measure_of("--max-lag", max_lag, parse_duration);
    if (spin) options.poll_interval = {};
    if (equal_ignoring_case(options.venue, "pitside") && options.from.empty()) {
        const auto client = VenueAddress{data, url, token, plain.tls.ca_file}.client_options();
        options.url = client.url;
        options.next_url = client.next_url;
        options.token = client.token;
        options.tls = client.tls;
    }
    return options;
}

std::optional<Duration> FeedFlags::period() const {
    if (every.empty()) return std::nullopt;
    const Duration period = measure_of("--every", every, parse_duration);
    if (!json || period < std::chrono::milliseconds{1}) throw BadInput{"--every is 1ms or more, and goes with --json"};
    return period;
}

Duration FeedFlags::lifetime() const {
    constexpr double longest = 1e9;
    if (seconds && (*seconds <= 0 || *seconds > longest)) throw BadInput{"--seconds is above 0, and at most 1e9"};
    return std::chrono::duration_cast<Duration>(std::chrono::duration<double>{seconds.value_or(longest)});
}

}  // namespace pitside::cli
