#pragma once

#include <memory>
#include <span>
#include <vector>

#include "pitside/venue/core/running_hash.hpp"

namespace pitside::venue::core {

/// The events of the command being applied, and the hash of every event so far.
class EventLog {
public:
    void start(Sequence seq) noexcept {
        seq_ = seq;
        end_ = slots_.data();
    }

    /// `make()` returns the event, which is built where it will stay: events are large, and a copy would show.
    template <class Make>
    void emit(Make make) {
        using Kind = decltype(make());
        struct InPlace {
            Make& make;
            operator Kind() const { return make(); }
        };
        if (end_ == limit_) [[unlikely]]
            grow();
        const Event& event = *std::construct_at(end_++, std::in_place_type<Kind>, InPlace{make});
        hash_.add(digest_of(*std::get_if<Kind>(&event)).value(), seq_ << 8 | event.index());
    }

    [[nodiscard]] std::span<const Event> events() const noexcept { return {slots_.data(), end_}; }
    [[nodiscard]] Sequence seq() const noexcept { return seq_; }
    [[nodiscard]] std::uint64_t hash() const noexcept { return hash_.value(); }

    void resume(Sequence seq, std::uint64_t hash) noexcept {
        seq_ = seq;
        hash_ = Digest{hash};
    }

private:
    [[gnu::cold, gnu::noinline]] void grow() {
        const std::size_t size = slots_.size();
        slots_.resize(size * 2);
        end_ = slots_.data() + size;
        limit_ = slots_.data() + slots_.size();
    }

    std::vector<Event> slots_ = std::vector<Event>(256);
    Event* end_ = slots_.data();
    Event* limit_ = slots_.data() + slots_.size();
    Sequence seq_ = 0;
    Digest hash_;
};

}  // namespace pitside::venue::core
