#include "pitside/cli/subcommands.hpp"

int main(int argc, char** argv) {
    using namespace pitside::cli;
    return CommandLine::run(argc, argv, [](CommandLine root) {
        declare_match(root);
        declare_replay(root);
        declare_journal(root);
        declare_backup(root);
    });
}
