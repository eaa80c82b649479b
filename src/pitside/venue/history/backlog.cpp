#include "pitside/venue/history/backlog.hpp"

#include "pitside/venue/history/audit/operations.hpp"

namespace pitside::venue::history {

Cursor cursor_of(const Core& core) noexcept {
    return core.seq() == 0 ? Cursor{} : Cursor{core.seq(), core.time(), core.hash()};
}

void Backlog::add(const Core& core, const Command& command, Outcome outcome, const Effects& effects) {
    const auto keep_row = [this](const Storable auto& row) { records_.emplace_back(row); };
    if (!keeps_updates_) return for_each_record(core, command, outcome, effects, keep_row);
    const auto keep_update = [this](const OrderUpdate& update) { records_.emplace_back(update); };
    for_each_record(core, command, outcome, effects, Overloaded{keep_row, keep_update});
}

void Backlog::move_to(RecordBatch& batch, const Core& core, bool caught_up) {
    const Instant now = std::chrono::steady_clock::now();
    if (!caught_up || records_.size() >= quiet_batch) busy_at_ = now;
    batch.is_quiet = now - busy_at_ >= std::chrono::seconds{1};
    move_all(records_, batch.records, batch.is_quiet);
    Catalog& catalog = batch.catalog;
    learn_new(catalog, catalog.assets(), core.catalog().assets());
    learn_new(catalog, catalog.markets(), core.catalog().markets());
    learn_new(catalog, catalog.accounts(), core.catalog().accounts());
    batch.end = cursor_of(core);
    batch.caught_up = caught_up;
}

}  // namespace pitside::venue::history
