#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>

#include "pitside/venue/history/store.hpp"

struct sqlite3;       // NOLINT(readability-identifier-naming): SQLite's own
struct sqlite3_stmt;  // NOLINT(readability-identifier-naming)

namespace pitside::venue::history::sqlite {

/// A connection, which keeps its statements prepared. It keeps its first failure too, and does nothing more until
/// `finish` has returned that.
class Database {
public:
    Database(std::string path, Store::Access access, Store::Interrupt interrupt);
    Database(const Database&) = delete;
    Database& operator=(const Database&) = delete;
    ~Database() = default;

    /// Any number of statements, with no parameters or results.
    void execute(const std::string& sql);

    /// One statement. Its parameters are the cells of `parameters`, row after row.
    std::vector<Row> run(const std::string& sql, std::span<const Row> parameters = {});

    /// The first value that a statement gives, or zero.
    [[nodiscard]] std::int64_t integer(const std::string& sql);

    void fail(std::string_view cause);
    [[nodiscard]] bool failed() const noexcept { return !status_; }

    /// Commits the open transaction, if there is one, or after a failure rolls it back.
    [[nodiscard]] Status finish();

    /// The path no longer leads to the file that is open.
    [[nodiscard]] bool moved() const noexcept;

private:
    template <class T>
    using Owned = std::unique_ptr<T, int (*)(T*)>;

    bool check(int code);
    [[nodiscard]] sqlite3_stmt* prepare(const std::string& sql);

    std::string path_;
    Store::Interrupt interrupt_;
    Owned<sqlite3> connection_;
    std::map<std::string, Owned<sqlite3_stmt>> statements_;
    Status status_;
};

}  // namespace pitside::venue::history::sqlite
