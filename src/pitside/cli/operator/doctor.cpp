#include <fmt/core.h>

#include <algorithm>

#include "pitside/base/json_writer.hpp"
#include "pitside/cli/default_data.hpp"
#include "pitside/cli/io_flags.hpp"
#include "pitside/cli/streams.hpp"
#include "pitside/cli/subcommands.hpp"
#include "pitside/host/bypass.hpp"
#include "pitside/host/clock.hpp"
#include "pitside/host/settings.hpp"
#include "pitside/host/trials.hpp"

namespace pitside::cli {
namespace {

struct DoctorFlags {
    std::string data = default_data();
    std::optional<std::string> dpdk_config;
    bool json = false;
};

std::string_view word_for(host::Verdict verdict) {
    return std::array{"ok", "warn", "unknown"}[static_cast<std::size_t>(verdict)];
}

void print_findings_as_json(std::span<const host::Finding> findings) {
    std::string text;
    JsonWriter json{text};
    json.begin_object().key("findings").begin_array();
    for (const host::Finding& finding : findings) {
        json.begin_object().field("check", finding.check).field("status", word_for(finding.verdict));
        json.field("found", finding.found).field("why", finding.why).field("fix", finding.fix).end_object();
    }
    json.end_array().end_object();
    print_line(text);
}

void print_findings(std::span<const host::Finding> findings) {
    for (const host::Finding& finding : findings) {
        fmt::print("{:<9}{:<19}{}\n{:9}{}\n", word_for(finding.verdict), finding.check, finding.found, "", finding.why);
        if (finding.verdict == host::Verdict::warn) fmt::print("{:9}$ {}\n", "", finding.fix);
    }
}

Exit doctor(const DoctorFlags& options) {
    constexpr Duration trial_length = std::chrono::milliseconds{500};
    std::vector<host::Finding> findings = host::read_settings();
    findings.insert(findings.begin(), host::try_io_uring());
    findings.push_back(host::check_clock());
    if (options.dpdk_config) {
        const transport::dpdk::Settings port = read_dpdk_config(*options.dpdk_config);
        const host::Bypass wanted{port.device(), port.is_virtual(), port.uses_huge_pages(), port.buffers};
        std::ranges::move(host::check_bypass(wanted), std::back_inserter(findings));
    }
    findings.push_back(host::measure_jitter(trial_length));
    findings.push_back(host::measure_sync(options.data, trial_length));
    options.json ? print_findings_as_json(findings) : print_findings(findings);
    flush_output();
    return Exit::success;
}

}  // namespace

void declare_doctor(CommandLine root) {
    const auto options = std::make_shared<DoctorFlags>();
    root.subcommand("doctor", "Say what on this machine costs latency, and how to mend it; it changes nothing",
                    "pitside doctor --data /var/lib/pitside")
        .option("--data", "DIR", &options->data, "Where to time synced writes")
        .option("--dpdk-config", "FILE", &options->dpdk_config, "Also check what the port in this file needs")
        .flag("--json", &options->json, "Print one JSON object")
        .runs([options] { return doctor(*options); });
}

}  // namespace pitside::cli
