#include "pitside/cli/trader/venue_flags.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "pitside/cli/outline.hpp"
#include "pitside/cli/streams.hpp"
#include "pitside/protocol/settings/file.hpp"
#include "pitside/transport/http/message.hpp"

namespace pitside::cli {
namespace {

using protocol::SettingText;

constexpr std::size_t longest_venue_name = 24;

void declare_keys(CommandLine& command, VenueOptions& venue) {
    venue.account.declare(command);
    venue.paper.declare(command);
    command.option("--state", "DIR", &venue.state, "")
        .option("--feed-latency", "DURATION", &venue.feed_latency, "")
        .option("--order-limit", "N/DURATION", &venue.order_limit, "");
}

void require_known(const std::string& key) {
    std::vector<std::string> keys{"market", "feed"};
    VenueOptions unused;
    CommandLine::read({}, [&](CommandLine command) {
        declare_keys(command, unused);
        for (const Outline::Option& option : command.outline().options) keys.push_back(option.name.substr(2));
    });
    if (key == "live") throw BadInput{"only the command line can say --live"};
    if (std::ranges::count(keys, key) > 0) return;
    std::erase(keys, "live");
    const std::string guess = suggestion(key, std::vector<std::string_view>{keys.begin(), keys.end()});
    throw BadInput{fmt::format("a venue has no setting {}{}", quote(key),
                               guess.empty() ? fmt::format("; there are: {}", fmt::join(keys, ", ")) : guess)};
}

void take_setting(VenueOptions& venue, std::string key, const SettingText& setting) {
    std::ranges::replace(key, '_', '-');
    require_known(key);
    const bool takes_list = key == "market" || key == "url";
    if (setting.value.empty() || (setting.shape != SettingText::Shape::single && !takes_list)) {
        throw BadInput{fmt::format("{} takes one string, number or truth value", key)};
    }
    if (key == "market") {
        for (const std::string_view name : transport::split_items(setting.value, ',')) venue.markets.emplace_back(name);
    } else if (key == "feed") {
        venue.feeds.push_back(setting.value);
    } else {
        CommandLine::read({"--" + key + '=' + setting.value},
                          [&](CommandLine command) { declare_keys(command, venue); });
    }
}

VenueOptions& venue_called(const std::string& name, std::vector<VenueOptions>& venues, const VenueOptions& usual) {
    if (const auto found = std::ranges::find(venues, name, &VenueOptions::name); found != venues.end()) return *found;
    const auto fits = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; };
    if (name.empty() || name.size() > longest_venue_name || !std::ranges::all_of(name, fits)) {
        throw BadInput{
            fmt::format("{} cannot name a venue: use up to {} of A-Z a-z 0-9 - _", quote(name), longest_venue_name)};
    }
    if (std::ranges::any_of(venues, [&](const VenueOptions& other) { return equal_ignoring_case(other.name, name); })) {
        throw BadInput{quote(name) + " differs from another venue's name only in its letter case"};
    }
    if (venues.size() == trader::max_venues)
        throw BadInput{fmt::format("at most {} venues can be given", trader::max_venues)};
    VenueOptions& venue = venues.emplace_back(usual);
    venue.name = name;
    venue.feeds.clear();
    if (usual.state) venue.state = *usual.state + '/' + name;
    return venue;
}

/// A TOML table forgets the order of its keys, but each one's origin ends in its line.
std::vector<SettingText> read_in_order(const std::string& file) {
    auto settings = protocol::read_settings(read_small_file(file).or_throw<BadInput>(), file).or_throw<BadInput>();
    if (settings.empty()) throw BadInput{printable(file) + " names no venue"};
    std::ranges::sort(settings, {},
                      [](const SettingText& one) { return std::tuple{one.origin.size(), one.origin, one.key}; });
    return settings;
}

}  // namespace

void VenueOptions::named_in_errors(FunctionRef<void()> work) const {
    if (name.empty()) return work();
    try {
        work();
    } catch (const BadInput& fault) {
        throw BadInput{name + ": " + fault.what()};
    } catch (const std::runtime_error& fault) {
        throw std::runtime_error{name + ": " + fault.what()};
    }
}

void VenueFlags::declare(CommandLine& command) {
    command
        .option("--venues", "FILE", &file_,
                "Several venues or accounts in TOML: a table for each, with flags as its keys")
        .option("--at", "VENUE.KEY=VALUE", &assignments_, "One of those keys, over the file: perp.market=BTCUSDT-PERP");
}

std::vector<VenueOptions> VenueFlags::venues(const VenueOptions& usual) const {
    std::vector<SettingText> settings = file_ ? read_in_order(*file_) : std::vector<SettingText>{};
    for (const std::string& assignment : assignments_) {
        const std::size_t equals = assignment.find('=');
        if (equals == std::string::npos)
            throw BadInput{fmt::format("--at {} is not VENUE.KEY=VALUE", quote(assignment))};
        settings.push_back({assignment.substr(0, equals), assignment.substr(equals + 1), "--at"});
    }
    if (!settings.empty() && !usual.markets.empty()) {
        throw BadInput{"with several venues, each names its own markets: give --at VENUE.market=NAME, and no --market"};
    }
    std::vector<VenueOptions> all;
    for (const SettingText& setting : settings) {
        try {
            const std::size_t dot = setting.key.find('.');
            if (dot == std::string::npos) throw BadInput{quote(setting.key) + " belongs to no venue"};
            take_setting(venue_called(setting.key.substr(0, dot), all, usual), setting.key.substr(dot + 1), setting);
        } catch (const BadInput& fault) {
            throw BadInput{setting.error(fault.what()).message};
        }
    }
    for (const VenueOptions& venue : all) {
        if (venue.markets.empty())
            throw BadInput{fmt::format("the venue {0} has no market: give {0}.market", venue.name)};
    }
    return all;
}

}  // namespace pitside::cli
