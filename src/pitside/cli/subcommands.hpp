#pragma once

#include "pitside/cli/command_line.hpp"

/// Each declares one subcommand, and lives in the file of that name.
namespace pitside::cli {

void declare_backup(CommandLine root);
void declare_journal(CommandLine root);
void declare_match(CommandLine root);
void declare_replay(CommandLine root);

}  // namespace pitside::cli
