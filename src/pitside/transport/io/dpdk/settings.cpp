#include "pitside/transport/io/dpdk/settings.hpp"

#include <fmt/format.h>
#include <netinet/in.h>

#include <algorithm>
#include <array>

#include "pitside/base/bytes.hpp"
#include "pitside/base/measure.hpp"
#include "pitside/base/text.hpp"
#include "pitside/transport/http/message.hpp"

namespace pitside::transport::dpdk {
namespace {

constexpr std::size_t max_value_size = 1024;
constexpr std::uint64_t min_buffers = 4095;
constexpr std::uint64_t max_buffers = 1'048'575;

// DPDK takes abbreviations and runs of short options, so no list of forbidden ones could keep a second device out.
constexpr auto switches = std::to_array<std::string_view>({"--no-huge", "--single-file-segments"});
constexpr auto options_with_value = std::to_array<std::string_view>(
    {"-d", "-m", "-n", "--base-virtaddr", "--force-max-simd-bitwidth", "--huge-dir", "--iova-mode", "--log-level",
     "--socket-limit", "--socket-mem", "--vfio-intr", "--vfio-vf-token"});

bool is_among(const auto& words, std::string_view word) { return std::ranges::find(words, word) != words.end(); }

bool is_pci_address(std::string_view text) {
    const auto fits = [](char given, char wanted) {
        return wanted == 'x' ? std::string_view{"0123456789abcdef"}.find(given) != std::string_view::npos
                             : given == wanted;
    };
    return std::ranges::equal(text, std::string_view{"xxxx:xx:xx.x"}, fits);
}

std::uint32_t number_of(const Address& address) noexcept { return ntohl(load<std::uint32_t>(address.ip.data())); }

/// One that a host may have: not loopback, multicast or the like.
std::optional<Address> host_address(std::string_view text) {
    const std::optional<Address> address = Address::from_ip(text);
    if (!address || address->ipv6 || address->is_loopback() || address->ip[0] == 0 || address->ip[0] >= 224) return {};
    return address;
}

Status set_port(Settings& settings, std::string_view text) {
    settings.port = text;
    if (printable(text) == text && (settings.is_virtual() || is_pci_address(settings.device()))) return {};
    return Error{quote(text) + R"( is neither a PCI address in full, such as "0000:3b:00.1", )"
                               R"(nor a virtual device, such as "net_af_packet0,iface=eth1")"};
}

Status set_address(Settings& settings, std::string_view text) {
    const std::size_t slash = text.find('/');
    settings.address = host_address(text.substr(0, slash));
    const Result<std::uint64_t> length = parse_count(slash == std::string_view::npos ? "" : text.substr(slash + 1));
    if (!settings.address || !length || *length < 1 || *length > 30) {
        return Error{quote(text) + R"( is not a host's IPv4 address with a prefix of 1 to 30, such as "192.0.2.2/24")"};
    }
    settings.prefix_length = static_cast<unsigned>(*length);
    return {};
}

Status set_gateway(Settings& settings, std::string_view text) {
    settings.gateway = host_address(text);
    if (!settings.gateway) return Error{quote(text) + R"( is not a host's IPv4 address, such as "192.0.2.1")"};
    return {};
}

Status set_arguments(Settings& settings, std::string_view text) {
    settings.arguments.clear();
    bool value_is_next = false;
    for (const std::string_view word : split_items(text, ' ')) {
        if (word.empty()) continue;
        if (value_is_next && word.starts_with('-')) break;
        settings.arguments.emplace_back(word);
        if (std::exchange(value_is_next, false) || is_among(switches, word)) continue;
        const std::string_view name = word.starts_with("--") ? word.substr(0, word.find('=')) : word;
        if (!is_among(options_with_value, name)) {
            return Error{
                fmt::format("{} is not passed to DPDK: `port` names the device, and --cpu the core. These are: "
                            "{} {}",
                            quote(word), fmt::join(switches, " "), fmt::join(options_with_value, " "))};
        }
        value_is_next = name == word;
    }
    if (value_is_next) return Error{quote(settings.arguments.back()) + " needs a value"};
    return {};
}

Status set_buffers(Settings& settings, std::string_view text) {
    const Result<std::uint64_t> count = parse_count(text);
    if (!count || *count < min_buffers || *count > max_buffers) {
        return Error{fmt::format("{} is not a number from {} to {}", quote(text), min_buffers, max_buffers)};
    }
    settings.buffers = static_cast<std::uint32_t>(*count);
    return {};
}

}  // namespace

Status Settings::set(std::string_view key, std::string_view value) {
    constexpr auto keys = std::to_array<std::string_view>({"port", "address", "gateway", "arguments", "buffers"});
    constexpr std::array setters{set_port, set_address, set_gateway, set_arguments, set_buffers};
    const auto* const known = std::ranges::find(keys, key);
    if (known == keys.end()) return Error{fmt::format("there is no setting {}{}", quote(key), suggestion(key, keys))};
    if (value.size() > max_value_size) return Error{fmt::format("{} is longer than {} bytes", key, max_value_size)};
    const Status read = setters[known - keys.begin()](*this, value);
    return read ? read : Error{fmt::format("{}: {}", key, read.error().message)};
}

std::string_view Settings::device() const noexcept { return std::string_view{port}.substr(0, port.find(',')); }

std::optional<std::string_view> Settings::driver_argument(std::string_view name) const {
    for (const std::string_view item : split_items(port, ',')) {
        if (item.starts_with(std::string{name} + '=')) return item.substr(name.size() + 1);
    }
    return std::nullopt;
}

bool Settings::uses_huge_pages() const { return !is_among(arguments, "--no-huge"); }

Status validate(const Settings& settings) {
    if (settings.port.empty()) return Error{R"(port is missing; write, for example, port = "0000:3b:00.1")"};
    if (!settings.address) return Error{R"(address is missing; write, for example, address = "192.0.2.2/24")"};
    if (!settings.gateway) return {};
    const std::uint32_t difference = number_of(*settings.gateway) ^ number_of(*settings.address);
    if (difference != 0 && std::uint64_t{difference} >> (32 - settings.prefix_length) == 0) return {};
    return Error{fmt::format("gateway {} is not another host on the network of {}/{}", settings.gateway->ip_text(),
                             settings.address->ip_text(), settings.prefix_length)};
}

std::vector<std::string> start_up_arguments(const Settings& settings, unsigned cpu) {
    // Nothing is shared with other processes, so nothing is left behind and two runs cannot collide.
    std::vector<std::string> words{"pitside", fmt::format("--lcores=0@{}", cpu), "--no-telemetry",
                                   "--log-level=warning", settings.uses_huge_pages() ? "--in-memory" : "--no-shconf"};
    if (settings.is_virtual()) words.emplace_back("--no-pci");
    words.push_back((settings.is_virtual() ? "--vdev=" : "--allow=") + settings.port);
    words.insert(words.end(), settings.arguments.begin(), settings.arguments.end());
    return words;
}

}  // namespace pitside::transport::dpdk
