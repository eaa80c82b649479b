#include <fmt/core.h>

#include "pitside/cli/outline.hpp"
#include "pitside/cli/streams.hpp"
#include "pitside/cli/subcommands.hpp"

namespace pitside::cli {
namespace {

constexpr std::string_view manual_opening = R"(.TH PITSIDE 1 "" "pitside {}"
.nh
.ad l
.SH NAME
pitside \- an exchange, its transport and its trading client
.SH SYNOPSIS
\fBpitside\fR \fICOMMAND\fR [\fIOPTION\fR...]
.br
\fBpitside\fR [\fICOMMAND\fR] \fB\-\-help\fR
.br
\fBpitside \-\-version\fR
.SH DESCRIPTION
\fBpitside serve\fR runs a venue, and \fBpitside serve \-\-demo\fR one with a market to try.
The other commands run, inspect or trade at one.
Results go to standard output, and progress and logs to standard error.
.SH COMMANDS)";

constexpr std::string_view manual_closing = R"(.SH ENVIRONMENT
.TP
\fBPITSIDE_\fISETTING\fR
Each setting of \fBserve\fR: journal.durability is PITSIDE_JOURNAL_DURABILITY.
A variable overrides the file, and a flag overrides both.
.TP
.B PITSIDE_CONFIG, PITSIDE_DATA, PITSIDE_LOG_FORMAT
The defaults of \-\-config, \-\-data and \-\-log\-format.
.TP
.B PITSIDE_TOKEN
The default of \-\-token, with \-\-url.
.TP
.B PITSIDE_API_KEY, PITSIDE_API_SECRET
The key with which \fBtrade\fR logs in.
.SH EXIT STATUS
0 is success, 1 a failed run or check, and 2 bad usage or input.
.SH SEE ALSO
The full manual, in share/doc/pitside under the prefix of the installation.)";

/// Text that roff prints as it is, so that a flag or an example can be pasted.
std::string roff(std::string_view text) {
    std::string escaped = "\\&";
    for (const char c : text) {
        switch (c) {
        case '\\': escaped += "\\e"; break;
        case '-': escaped += "\\-"; break;
        case '\'': escaped += "\\(aq"; break;
        case '`': escaped += "\\(ga"; break;
        case '\n': escaped += "\n\\&"; break;
        default: escaped += c;
        }
    }
    return escaped;
}

void print_section(const Outline& command, const std::string& path) {
    std::string usage = path;
    for (const Outline::Option& option : command.options) {
        if (option.positional()) usage += option.required ? ' ' + option.name : " [" + option.name + ']';
    }
    print_line(fmt::format(".SS {}\n{}.", roff(usage), roff(command.summary)));
    for (const auto& [name, placeholder, help, default_value, required] : command.options) {
        print_line(
            fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}", roff(name), roff(placeholder),
                        roff(default_value.empty() ? help : fmt::format("{} (default: {})", help, default_value))));
    }
    print_line(fmt::format(".PP\n.EX\n{}\n.EE", roff(command.example)));
    for (const Outline& below : command.subcommands) print_section(below, path + ' ' + below.name);
}

}  // namespace

void declare_manual(CommandLine root) {
    root.subcommand("manual", "Print the manual page, in roff", "pitside manual | man -l -").runs([root] {
        print_line(fmt::format(manual_opening, CommandLine::version()));
        const Outline program = root.outline();
        for (const Outline& command : program.subcommands) print_section(command, "pitside " + command.name);
        print_line(manual_closing);
        flush_output();
        return Exit::success;
    });
}

}  // namespace pitside::cli
