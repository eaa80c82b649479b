#include <unistd.h>

#include <csignal>
#include <fstream>
#include <map>

#include "pitside/base/log.hpp"
#include "pitside/cli/descriptor_limit.hpp"
#include "pitside/cli/streams.hpp"
#include "pitside/cli/subcommands.hpp"
#include "pitside/venue/node/node.hpp"
#include "pitside/venue/node/settings.hpp"
#include "pitside/venue/node/setup.hpp"

namespace pitside::cli {
namespace {

struct ServeFlags {
    struct Given {
        std::optional<std::string> text;
        bool on = false;
    };

    std::optional<std::string> config_file;
    std::map<const venue::Setting*, Given> flags;
};

std::string read_config_file(const std::string& path) {
    constexpr std::size_t longest = 1 << 20;
    std::ifstream file{path, std::ios::binary};
    std::string text(longest + 1, '\0');
    text.resize(static_cast<std::size_t>(file.read(text.data(), std::ssize(text)).gcount()));
    if (text.size() > longest) throw BadInput{path + " is larger than 1 MiB"};
    if (!file.eof()) throw BadInput{transport::io_error(errno, "cannot read " + path).message};
    return text;
}

/// A flag overrides the file.
venue::Config configure(const ServeFlags& options) {
    venue::Config config;
    if (const auto& path = options.config_file)
        venue::read_config(config, read_config_file(*path), *path).or_throw<BadInput>();
    for (const auto& [setting, given] : options.flags) {
        if (!given.text && !given.on) continue;
        const Status assigned = setting->assign(config, given.text.value_or("true"));
        if (!assigned) throw BadInput{std::string{setting->flag.name} + ": " + assigned.error().message};
    }
    venue::validate(config).or_throw<BadInput>();
    return config;
}

Exit serve(const ServeFlags& options) {
    // Recovery is safe to cut short. PID 1 would ignore these signals if they had no handler.
    for (const int signal : {SIGTERM, SIGINT}) std::signal(signal, [](int) { ::_exit(0); });
    for (const int signal : {SIGHUP, SIGPIPE}) std::signal(signal, SIG_IGN);
    allow_all_descriptors();

    const venue::Config config = configure(options);
    const auto loop = transport::make_loop(config.loop).or_throw();
    bool set_up = false;
    const auto open_setup = [&] {
        set_up = true;
        return config.setup.empty() ? venue::sample_setup() : open_lines(config.setup);
    };
    Status ending;
    const auto end = [&](const Status& status) {
        ending = status;
        loop->stop();
    };
    venue::Node node{*loop, config, {open_setup, end}};
    if (!set_up && !config.setup.empty()) log::info(config.setup + " was not run: the journal is not empty");

    for (const int signal : {SIGTERM, SIGINT}) loop->on_signal(signal, [&] { node.stop(); });
    loop->on_signal(SIGHUP, [&] { node.reload_certificate(); });
    print_line("ready " + node.url());
    flush_output();

    loop->run(config.spin ? transport::Wait::spin : transport::Wait::block);
    std::move(ending).or_throw();
    return Exit::success;
}

}  // namespace

void declare_serve(CommandLine root) {
    const auto options = std::make_shared<ServeFlags>();
    CommandLine command =
        root.subcommand("serve", "Run a venue", "pitside serve --data my-venue --listen 127.0.0.1:8080");
    command.option("--config", "FILE", &options->config_file,
                   "Settings in TOML (docs/configuration.md); flags override it");
    for (const venue::Setting& setting : venue::settings()) {
        const auto& [name, placeholder, help] = setting.flag;
        if (name.empty()) continue;
        ServeFlags::Given& given = options->flags[&setting];
        if (placeholder.empty()) {
            command.flag(std::string{name}, &given.on, std::string{help});
        } else {
            command.option(std::string{name}, std::string{placeholder}, &given.text, std::string{help});
        }
    }
    command.runs([options] { return serve(*options); });
}

}  // namespace pitside::cli
