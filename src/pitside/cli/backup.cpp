#include "pitside/venue/journal/backup.hpp"

#include <fmt/core.h>

#include <cerrno>

#include "pitside/base/json_writer.hpp"
#include "pitside/base/log.hpp"
#include "pitside/cli/progress_line.hpp"
#include "pitside/cli/stored_venue.hpp"
#include "pitside/cli/streams.hpp"
#include "pitside/cli/subcommands.hpp"
#include "pitside/lab/practice/directory.hpp"

namespace pitside::cli {
namespace {

struct BackupFlags {
    StoredVenue venue;
    std::string destination;
    bool json = false;
};

/// Without the master secret, no API key would work on the copy. A sandbox's copy must not pass for one, as the next
/// sandbox there would delete it.
std::vector<std::string_view> private_files(const venue::DataDirectory& data) {
    if (lab::PracticeDirectory::mode_of(data) != lab::PracticeMode::demo) return {"secret"};
    return {"secret", lab::PracticeDirectory::notes_file};
}

void warn_of_other_shards(const venue::DataDirectory& data) {
    for (const std::string& name : data.disk().list(data.root()).or_throw()) {
        if (name.starts_with("shard-"))
            log::warning("a backup is of one shard: make another with --data " + data.path(name));
    }
}

venue::Backup copy(const BackupFlags& options) {
    const venue::DataDirectory source = options.venue.open();
    warn_of_other_shards(source);
    const venue::DataDirectory destination{transport::system_disk(), options.destination};
    auto backup = venue::back_up(source, destination, private_files(source), ProgressLine{"bytes"});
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
