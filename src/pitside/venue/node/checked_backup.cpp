#include "pitside/venue/node/checked_backup.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <filesystem>

#include "pitside/venue/history/reconcile.hpp"
#include "pitside/venue/history/sqlite/store.hpp"
#include "pitside/venue/journal/verify.hpp"
#include "pitside/venue/node/config.hpp"
#include "pitside/venue/node/credentials.hpp"

namespace pitside::venue {
namespace {

/// The backup of one shard's directory.
class ShardBackup {
public:
    ShardBackup(const DataDirectory& from, const DataDirectory& to, const BackupOptions& options,
                FunctionRef<void(std::uint64_t)> progress)
        : from_{from}, to_{to}, options_{options}, progress_{progress} {}

    CheckedBackup run() {
        (void)read_checked_secret(from_).or_throw();
        std::vector<std::string_view> private_files{secret_file, secret_check_file, generations_file};
        private_files.insert(private_files.end(), options_.further_files.begin(), options_.further_files.end());
        const auto add_history = [this] {
            began_ = true;
            copy_history();
        };
        auto copied = back_up(from_, to_, {private_files, options_.skips_archive, add_history}, progress_);
        if (!copied && (copied.error().code == ENOTEMPTY || copied.error().code == ENOTDIR)) {
            throw BadInput{copied.error().message};
        }
        if (!copied) throw std::runtime_error{copied.error().message};
        result_.seq = copied->seq;
        result_.bytes += copied->bytes;
        (void)read_checked_secret(to_).or_throw();
        if (auth::to_text(read_generations(from_).or_throw()) != auth::to_text(read_generations(to_).or_throw())) {
            throw std::runtime_error{"the master secret was changed during the backup; try again"};
        }
        check_journal();
        if (result_.has_history) check_history();
        return result_;
    }

    /// The destination was empty, so all that it holds is this backup's.
    [[nodiscard]] bool began() const noexcept { return began_; }

private:
    [[noreturn]] void fail_for_history(std::string_view cause) const {
        throw std::runtime_error{fmt::format(
            "the history cannot be backed up: {}. If the original is at fault, `pitside history rebuild --data {}` "
            "mends it",
            cause, from_.root())};
    }

    void copy_history() {
        const std::string original = from_.path(history::sqlite::file_name);
        const std::string copy = to_.path(history::sqlite::file_name);
        result_.has_history = std::filesystem::exists(original);
        if (!result_.has_history) return;
        if (const Status copied = history::sqlite::copy_store(original, copy, {}); !copied) {
            fail_for_history(copied.error().message);
        }
        const auto file = to_.open(copy, {.access = transport::OpenOptions::Access::write}).or_throw();
        file->sync().or_throw();
        result_.bytes = file->size().or_throw();
    }

    void check_journal() const {
        const Verdict verdict = verify(to_, options_.table_seed, progress_);
        if (verdict.faults.empty() && verdict.last_seq == result_.seq) return;
        throw std::runtime_error{fmt::format(
            "the copy fails its check: {}. `pitside journal verify --data {}` tells whether the original does too{}",
            verdict.faults.empty() ? "it ends too soon" : verdict.faults.front(), from_.root(),
            options_.skips_archive ? "" : ", and --skip-archive does without a damaged archive")};
    }

    void check_history() const {
        using namespace history;
        try {
            const auto store = sqlite::store_at(to_.path(sqlite::file_name))(Store::Access::read, {}).or_throw();
            const Reconciliation found = reconcile(to_, *store, options_.table_seed, progress_);
            if (!found.cursor_fault.empty()) throw std::runtime_error{found.cursor_fault};
            if (found.agrees() || options_.forgets_rows) return;
            throw std::runtime_error{fmt::format("{} of its rows are not as the journal gives them",
                                                 found.missing + found.extra + found.different)};
        } catch (const std::runtime_error& error) {
            fail_for_history(error.what());
        }
    }

    const DataDirectory& from_;
    const DataDirectory& to_;
    const BackupOptions& options_;
    FunctionRef<void(std::uint64_t)> progress_;
    CheckedBackup result_;
    bool began_ = false;
};

void discard_backup(const DataDirectory& copy) {
    namespace fs = std::filesystem;
    std::error_code ignored;
    for (fs::directory_iterator entry{copy.root(), ignored}; entry != end(entry); entry.increment(ignored)) {
        std::error_code left;
        if (entry->path().filename() != "lost+found") fs::remove_all(*entry, left);
    }
}

}  // namespace

CheckedBackup make_checked_backup(const DataDirectory& from, const DataDirectory& to, const BackupOptions& options,
                                  FunctionRef<void(std::uint64_t)> progress) {
    ShardBackup home{from, to, options, progress};
    try {
        CheckedBackup all = home.run();
        for (; std::filesystem::exists(from.path(shard_folder(all.shards))); ++all.shards) {
            const DataDirectory original{from.disk(), from.path(shard_folder(all.shards))};
            const DataDirectory copy{to.disk(), to.path(shard_folder(all.shards))};
            all.bytes += ShardBackup{original, copy, options, progress}.run().bytes;
        }
        return all;
    } catch (const std::exception&) {
        if (home.began()) discard_backup(to);
        throw;
    }
}

}  // namespace pitside::venue
