#include "pitside/cli/feed/flags.hpp"

#include <fmt/core.h>

#include "pitside/base/text.hpp"
#include "pitside/cli/flag_values.hpp"
#include "pitside/cli/venue_address.hpp"
#include "pitside/transport/http/message.hpp"

namespace pitside::cli {
namespace {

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
        .option("--rotate-every", "DURATION", &rotate_every, "Begin a new file after this long, such as 1h")
        .option("--publish", "NAME", &plain.publish, "Share events and quotes in memory, for --venue shm:NAME")
        .flag("--json", &json, "End with the counts and the books as one JSON object")
        .option("--every", "DURATION", &every, "With --json, print such a line this often too")
        .flag("--csv", &csv, "Print every event as CSV")
        .flag("--conflate", &plain.conflate, "If its reader falls behind, merge updates and count the trades left out")
        .option("--levels", "N", &levels, "Show this many levels of each book")
        .option("--seconds", "N", &seconds, "Stop after this long (default: at Ctrl-C)")
        .option("--metrics", "ADDR", &metrics, "Serve /metrics here, or `off` (default, if live: a free local port)")
        .option("--max-delay", "DURATION", &max_delay,
                "A book is stale while its updates are later than this; 0 is off")
        .option("--max-silence", "DURATION", &max_silence, "Replace a connection that brings no data for this long")
        .option("--max-lag", "DURATION", &max_lag, "Replace a connection that keeps losing by more than this")
        .option("--ca-file", "FILE", &plain.tls.ca_file, "Trust these PEM certificates in place of the system's")
        .option("--data", "DIR", &data, "For pitside: the venue that runs on this directory (default: pitside-data)")
        .option("--token", "JWT", &token, "For pitside with --url: log in with this (default: $PITSIDE_TOKEN)");
    io.declare(command);
}

feed::Options FeedFlags::options() const {
    if (plain.venue.empty())
        throw BadInput{"--venue is needed: binance, binance-futures, deribit, okx, kraken or pitside"};
    if (json && csv) throw BadInput{"--json and --csv both print to standard output: give one"};
    if (plain.speed < 0 || (plain.speed > 0 && plain.from.empty()))
        throw BadInput{"--speed is above 0, and goes with --from"};
    if (plain.threads > 0 && io.bypasses_kernel()) throw BadInput{"one thread drives the port: leave out --threads"};
    if (url && url->empty()) throw BadInput{"--url is empty"};
    if (plain.record.path.empty() && (rotate_size || rotate_every)) throw BadInput{"files rotate only with --record"};

    feed::Options options = plain;
    for (const std::string& list : symbols) {
        for (const std::string_view name : transport::split_items(list, ',')) options.symbols.emplace_back(name);
    }
    options.url = url.value_or("");
    options.channels = channels_of(channels);
    if (rotate_size) options.record.rotate_size = of_flag("--rotate-size", parse_size(*rotate_size));
    if (rotate_every) options.record.rotate_every = read_duration("--rotate-every", *rotate_every);
    options.max_delay = read_duration("--max-delay", max_delay);
    options.max_silence = read_duration("--max-silence", max_silence);
    options.max_lag = read_duration("--max-lag", max_lag);
    if (io.wait() == transport::Wait::spin) options.poll_interval = {};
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
    if (!every) return std::nullopt;
    const Duration period = read_duration("--every", *every);
    if (!json || period < std::chrono::milliseconds{1}) throw BadInput{"--every is 1ms or more, and goes with --json"};
    return period;
}

Duration FeedFlags::lifetime() const { return read_seconds("--seconds", seconds.value_or(most_seconds)); }

}  // namespace pitside::cli
