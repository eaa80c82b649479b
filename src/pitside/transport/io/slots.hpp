#pragma once

#include <memory>
#include <vector>

#include "pitside/transport/io/handle.hpp"

namespace pitside::transport {

/// Owns the objects that handles name. An object never moves.
template <class Id, class T>
class Slots {
public:
    Id insert(std::unique_ptr<T> object) {
        if (free_.empty()) {
            free_.push_back(static_cast<std::uint32_t>(slots_.size()));
            slots_.emplace_back();
        }
        const std::uint32_t index = free_.back();
        free_.pop_back();
        Slot& slot = slots_[index];
        slot.object = std::move(object);
        if (++slot.generation == 0) slot.generation = 1;
        return {index, slot.generation};
    }

    [[nodiscard]] T* find(Id id) const noexcept {
        if (id.slot >= slots_.size() || slots_[id.slot].generation != id.generation) return nullptr;
        return slots_[id.slot].object.get();
    }

    /// The slot must be in use.
    [[nodiscard]] T& at(std::uint32_t slot) const noexcept { return *slots_[slot].object; }

    std::unique_ptr<T> remove(Id id) {
        if (!find(id)) return nullptr;
        free_.push_back(id.slot);
        return std::move(slots_[id.slot].object);
    }

    [[nodiscard]] std::size_t size() const noexcept { return slots_.size() - free_.size(); }

    /// `visit` may insert and remove.
    void for_each(auto&& visit) const {
        for (std::size_t index = 0; index < slots_.size(); ++index) {
            if (T* const object = slots_[index].object.get()) visit(*object);
        }
    }

private:
    struct Slot {
        std::unique_ptr<T> object;
        std::uint32_t generation = 0;
    };

    std::vector<Slot> slots_;
    std::vector<std::uint32_t> free_;
};

}  // namespace pitside::transport
