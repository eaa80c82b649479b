#pragma once

#include "pitside/cli/command_line.hpp"

namespace pitside::trader {
class Registry;
}

/// Each declares one subcommand, and lives in the file of that name.
namespace pitside::cli {

void declare_admin(CommandLine root);
void declare_history_routes(CommandLine& admin);
void declare_backtest(CommandLine root, const trader::Registry& strategies);
void declare_backup(CommandLine root);
void declare_cluster(CommandLine root);
void declare_complete(CommandLine root);
void declare_data(CommandLine root);
void declare_doctor(CommandLine root);
void declare_export(CommandLine root);
void declare_feed(CommandLine root);
void declare_history(CommandLine root);
void declare_index(CommandLine root);
void declare_journal(CommandLine root);
void declare_key(CommandLine root);
void declare_load(CommandLine root);
void declare_manual(CommandLine root);
void declare_match(CommandLine root);
void declare_reconcile(CommandLine root);
void declare_replay(CommandLine root);
void declare_secret(CommandLine root);
void declare_send(CommandLine root);
void declare_serve(CommandLine root);
void declare_sink(CommandLine root);
void declare_status(CommandLine root);
void declare_trade(CommandLine root, const trader::Registry& strategies);
void declare_watch(CommandLine root);
void declare_ws(CommandLine root);

}  // namespace pitside::cli
