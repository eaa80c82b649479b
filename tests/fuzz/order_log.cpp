// A trader's log, as one damaged page or as sound records of any content.
#include "pitside/ipc/log_page.hpp"
#include "pitside/trader/orders/log.hpp"

#include "tests/fuzz/target.hpp"
#include "tests/support/environment.hpp"

namespace pitside::fuzz {
namespace {

constexpr std::string_view fixture = "tests/trader/strategy/fixtures/order-log-1";
constexpr ipc::LogOptions small_pages{1024};

void open_log(const std::string& directory) {
    const std::array<std::string, 1> strategies{"puppet"};
    const std::array instruments{trader::Instrument{"XUSD"}};
    const auto log = checked(trader::OrderLog::open(directory, strategies, instruments, 7, small_pages));
    if (!log) return;
    static_cast<void>(log->position_of_absent(instruments[0]));
    for (const trader::TrackedOrder& order : log->orders())
        PITSIDE_INVARIANT(order.owner == 0 && order.instrument == 0);
}

/// Each is a length in one byte, and its content.
void write_records(const std::string& directory, std::string_view records) {
    ipc::LogWriter writer = ipc::LogWriter::open(directory, small_pages).or_throw();
    while (!records.empty()) {
        const std::string_view record = records.substr(1, static_cast<std::uint8_t>(records[0]));
        writer.append(as_bytes(record)).or_throw();
        records.remove_prefix(1 + record.size());
    }
}

}  // namespace

std::vector<std::string> seeds() {
    std::string records;
    ipc::LogReader reader = ipc::LogReader::open(std::string{fixture}).or_throw();
    while (const auto record = reader.next().or_throw())
        records.append(1, static_cast<char>(record->size())).append(as_text(*record));
    return {records, read_file(std::filesystem::path{fixture} / ipc::LogPage::name_of(0).data())};
}

void run(std::string_view input) {
    const test::TemporaryDirectory page;
    write_file(page.path() / ipc::LogPage::name_of(0).data(), input);
    open_log(page.path());

    const test::TemporaryDirectory records;
    write_records(records.path(), input);
    open_log(records.path());
}

}  // namespace pitside::fuzz
