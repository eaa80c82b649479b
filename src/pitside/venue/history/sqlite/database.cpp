#include "pitside/venue/history/sqlite/database.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <thread>
#include <utility>

namespace pitside::venue::history::sqlite {
namespace {

constexpr int steps_between_interrupts = 10'000;

int is_interrupted(void* interrupt) {
    const auto& ask = *static_cast<const Store::Interrupt*>(interrupt);
    return ask && ask() ? 1 : 0;
}

/// Gives another's lock about a second.
int wait_for_lock(void* interrupt, int tries) {
    if (tries >= 100 || is_interrupted(interrupt) != 0) return 0;
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
    return 1;
}

int bind(sqlite3_stmt* statement, int index, const Cell& cell) noexcept {
    if (const auto* const text = std::get_if<std::string>(&cell)) {
        return sqlite3_bind_text64(statement, index, text->data(), text->size(), nullptr, SQLITE_UTF8);
    }
    const auto* const number = std::get_if<std::int64_t>(&cell);
    return number == nullptr ? SQLITE_OK : sqlite3_bind_int64(statement, index, *number);
}

Row read_row(sqlite3_stmt* statement) {
    Row row(sqlite3_column_count(statement));
    for (int index = 0; Cell & cell : row) {
        if (const int type = sqlite3_column_type(statement, index); type == SQLITE_INTEGER) {
            cell = std::int64_t{sqlite3_column_int64(statement, index)};
        } else if (type != SQLITE_NULL) {
            const auto* const text = static_cast<const char*>(sqlite3_column_blob(statement, index));
            cell.emplace<std::string>(text, text + sqlite3_column_bytes(statement, index));
        }
        ++index;
    }
    return row;
}

}  // namespace

Database::Database(std::string path, Store::Access access, Store::Interrupt interrupt)
    : path_{std::move(path)}, interrupt_{std::move(interrupt)}, connection_{nullptr, sqlite3_close} {
    const int mode = access == Store::Access::read ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
    // Otherwise SQLite could take a directory named "file:x" for a URI.
    const std::string file = path_.starts_with('/') ? path_ : "./" + path_;
    sqlite3* opened = nullptr;
    const int code = sqlite3_open_v2(file.c_str(), &opened, mode | SQLITE_OPEN_NOMUTEX, nullptr);
    connection_.reset(opened);
    if (!check(code)) return;
    sqlite3_busy_handler(opened, wait_for_lock, &interrupt_);
    sqlite3_progress_handler(opened, steps_between_interrupts, is_interrupted, &interrupt_);
}

void Database::execute(const std::string& sql) {
    if (!failed()) check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

std::vector<Row> Database::run(const std::string& sql, std::span<const Row> parameters) {
    std::vector<Row> rows;
    sqlite3_stmt* const statement = failed() ? nullptr : prepare(sql);
    if (statement == nullptr) return rows;
    int index = 0;
    int code = SQLITE_OK;
    for (const Row& row : parameters) {
        for (const Cell& cell : row) code = code == SQLITE_OK ? bind(statement, ++index, cell) : code;
    }
    if (code == SQLITE_OK) {
        while ((code = sqlite3_step(statement)) == SQLITE_ROW) rows.push_back(read_row(statement));
    }
    if (!check(code)) rows.clear();
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    return rows;
}

std::int64_t Database::integer(const std::string& sql) {
    const std::vector<Row> rows = run(sql);
    return rows.empty() ? 0 : integer_of(rows.front().front());
}

void Database::fail(std::string_view cause) {
    if (!failed()) status_ = Error{fmt::format("{}: {}", path_, cause)};
}

Status Database::finish() {
    const auto in_transaction = [this] { return connection_ && sqlite3_get_autocommit(connection_.get()) == 0; };
    if (in_transaction()) run("COMMIT");
    if (in_transaction()) sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    return std::exchange(status_, {});
}

bool Database::moved() const noexcept {
    int has_moved = 0;
    sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    return has_moved != 0;
}

bool Database::check(int code) {
    if (code == SQLITE_OK || code == SQLITE_DONE) return true;
    const bool damaged =
        code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_CONSTRAINT || code == SQLITE_ERROR;
    fail(fmt::format("{}{}", sqlite3_errmsg(connection_.get()), damaged ? "; `pitside history rebuild` mends it" : ""));
    return false;
}

sqlite3_stmt* Database::prepare(const std::string& sql) {
    if (const auto found = statements_.find(sql); found != statements_.end()) return found->second.get();
    sqlite3_stmt* statement = nullptr;
    if (!check(sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &statement, nullptr))) return nullptr;
    statements_.try_emplace(sql, statement, sqlite3_finalize);
    return statement;
}

}  // namespace pitside::venue::history::sqlite
