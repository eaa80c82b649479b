#include "pitside/venue/journal/backup.hpp"

#include <fmt/core.h>

#include <cerrno>

#include "pitside/base/json_writer.hpp"
#include "pitside/cli/progress_line.hpp"
#include "pitside/cli/stored_venue.hpp"
#include "pitside/cli/streams.hpp"
#include "pitside/cli/subcommands.hpp"

namespace pitside::cli {
namespace {

/// Without the master secret, no API key would work on the copy.
constexpr std::array<std::string_view, 1> private_files{"secret"};

struct BackupFlags {
    StoredVenue venue;
    std::string destination;
    bool json = false;
};

venue::Backup copy(const BackupFlags& options) {
    const venue::DataDirectory destination{transport::system_disk(), options.destination};
    auto backup = venue::back_up(options.venue.open(), destination, private_files, ProgressLine{"bytes"});
    if (!backup && (backup.error().code == ENOTEMPTY || backup.error().code == ENOTDIR)) {
        throw BadInput{backup.error().message};
    }
    return std::move(backup).or_throw();
}

Exit backup(const BackupFlags& options) {
    const venue::Backup copied = copy(options);
    std::string line;
    if (options.json) {
        JsonWriter{line}.begin_object().field("seq", copied.seq).field("bytes", copied.bytes).end_object();
    } else {
        line = fmt::format("copied {} bytes, up to command {}, to {}", copied.bytes, copied.seq, options.destination);
    }
    print_line(line);
    flush_output();
    return Exit::success;
}

}  // namespace

void declare_backup(CommandLine root) {
    const auto options = std::make_shared<BackupFlags>();
    CommandLine command = root.subcommand("backup", "Copy a venue, live or stopped, to a directory that serve can open",
                                          "pitside backup /mnt/backups/monday --data pitside-data");
    options->venue.declare(command);
    command.argument("DESTINATION", &options->destination, "A new or empty directory")
        .flag("--json", &options->json, "Print the last command copied, and the size, as JSON")
        .runs([options] { return backup(*options); });
}

}  // namespace pitside::cli
