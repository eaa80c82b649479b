#include <fmt/core.h>
#include <malloc.h>
#include <unistd.h>

#include <csignal>

#include "pitside/base/log.hpp"
#include "pitside/cli/descriptor_limit.hpp"
#include "pitside/cli/streams.hpp"
#include "pitside/cli/subcommands.hpp"
#include "pitside/cli/venue/config_flags.hpp"
#include "pitside/cli/venue/page_files.hpp"
#include "pitside/cli/venue/practice.hpp"
#include "pitside/host/file_system.hpp"
#include "pitside/host/memory.hpp"
#include "pitside/host/scheduling.hpp"
#include "pitside/host/settings.hpp"
#include "pitside/sandbox/gateway.hpp"
#include "pitside/transport/http/url.hpp"
#include "pitside/venue/node/joining.hpp"
#include "pitside/venue/node/node.hpp"
#include "pitside/venue/node/setup.hpp"

namespace pitside::cli {
namespace {

struct ServeFlags {
    PracticeFlags practice;
    ConfigFlags config;
};

venue::Config read_valid(const ConfigFlags& options, std::optional<sandbox::PracticeMode> mode) {
    venue::Config config = options.read(mode ? sandbox::PracticeVenue::defaults_of(*mode) : venue::Config{});
    venue::validate(config).or_throw<BadInput>();
    if (const auto advertised = transport::Url::parse(config.advertise_url)) {
        config.allowed_hosts.push_back(advertised->host);
    }
    return config;
}

/// So that a crowd gets a 503, and leaves descriptors for the admin's port, other nodes and files.
void fit_connections(venue::Config& config, std::uint64_t descriptors) {
    const std::uint64_t room = descriptors - std::min<std::uint64_t>(256, descriptors / 2);
    if (config.max_connections <= room) return;
    config.max_connections = room;
    log::info(fmt::format("taking at most {} connections, as ulimit -n is {}", room, descriptors));
}

/// A container's CPU limit is such a quota.
void warn_of_spinning_under_quota() {
    for (const host::Finding& finding : host::read_settings()) {
        if (finding.check != "cgroup_throttling" || finding.verdict != host::Verdict::warn) continue;
        log::warning("--spin uses up CPU time, and this process is frozen whenever it has used its share (" +
                     finding.found + "): lift the limit, or do not spin");
    }
}

void require_a_disk(const venue::Config& config) {
    if (config.journal.durability != venue::Durability::sync || config.allow_tmpfs) return;
    if (!host::is_in_memory(config.data)) return;
    throw BadInput{config.data +
                   " is on tmpfs or ramfs, where a restart of the machine loses every order: give a --data on a disk, "
                   "or for a trial set journal.allow_tmpfs"};
}

void warn_of_practice_data(const std::string& data) {
    const auto mode = sandbox::PracticeDirectory::mode_of({transport::system_disk(), data});
    if (!mode) return;
    log::warning(
        fmt::format("{0} holds a {1}, with its made-up funds and orders, and the keys that it printed still work: "
                    "give --{1}, or another --data",
                    data, pitside::to_string(*mode)));
}

/// Left alone, glibc raises this threshold to the largest block yet freed. Each side thread's arena then keeps what a
/// snapshot, an archive or a burst once needed, and creeps up as aligned blocks break it into pieces.
void give_back_large_blocks() noexcept {
    constexpr int large = 128 << 10;
    ::mallopt(M_MMAP_THRESHOLD, large);
}

Exit serve(const ServeFlags& options) {
    // Recovery is safe to cut short. PID 1 would ignore these signals if they had no handler.
    for (const int signal : {SIGTERM, SIGINT}) std::signal(signal, [](int) { ::_exit(0); });
    for (const int signal : {SIGHUP, SIGPIPE}) std::signal(signal, SIG_IGN);
    give_back_large_blocks();
    host::ask_for_short_time_slices();

    const auto mode = options.practice.mode();
    venue::Config config = read_valid(options.config, mode);
    fit_connections(config, allow_all_descriptors());
    config.memory = host::usable_memory(host::Kernel{"/"});
    if (config.spin) warn_of_spinning_under_quota();
    const auto loop = transport::make_loop(config.loop).or_throw();
    const auto open_setup = [&] {
        if (!config.setup.empty()) return open_lines(config.setup);
        return config.shard == 0 || mode ? venue::sample_setup() : venue::sample_assets();
    };
    if (mode) {
        options.practice.serve(*loop, config, {.setup = open_setup, .page = page_files()});
        return Exit::success;
    }

    require_a_disk(config);
    warn_of_practice_data(config.data);
    Status ending;
    const auto end = [&](const Status& status) {
        ending = status;
        loop->stop();
    };
    venue::Node::Hooks hooks{
        .setup = open_setup, .on_ended = end, .gateways = {sandbox::PracticeGateway::factory()}, .page = page_files()};
    const auto stores = venue::open_view_stores(*loop, config);
    if (!stores.empty()) hooks.cluster = venue::cluster_options(config, *stores.front());
    for (std::size_t shard = 1; shard < stores.size(); ++shard) hooks.further_shards.push_back(stores[shard].get());

    std::optional<venue::Node> node{std::in_place, *loop, config, hooks};

    for (const int signal : {SIGTERM, SIGINT}) loop->on_signal(signal, [&] { node->stop(); });
    loop->on_signal(SIGHUP, [&] {
        node->reload_certificate();
        if (hooks.cluster) venue::reload_peer_certificate(*hooks.cluster);
    });
    print_line("ready " + node->url());
    flush_output();

    // A port that was picked must stay, as it has been printed.
    config.listen.port = transport::Url::parse(node->url())->port;
    config.fix.listen = node->fix_address();
    const transport::Wait wait = config.spin ? transport::Wait::spin : transport::Wait::block;
    for (loop->run(wait); node->wants_restart(); loop->run(wait)) node.emplace(*loop, config, hooks);
    std::move(ending).or_throw();
    return Exit::success;
}

}  // namespace

void declare_serve(CommandLine root) {
    const auto options = std::make_shared<ServeFlags>();
    CommandLine command = root.subcommand(
        "serve", "Run a venue", "pitside serve --demo\npitside serve --data my-venue --listen 127.0.0.1:8080");
    options->practice.declare(command);
    options->config.declare(command, [](std::string_view key) { return !key.starts_with("sink."); });
    command.log_format_option().runs([options] { return serve(*options); });
}

}  // namespace pitside::cli
