#pragma once

#include "pitside/base/function_ref.hpp"
#include "pitside/trader/feed/handler.hpp"

// The kinds of feed that `open` chooses between. Each lives in the file of its name.
namespace pitside::feed {

using Opened = Result<std::unique_ptr<Feed>>;

[[nodiscard]] Opened open_live(transport::Loop& loop, Plan plan, Listener& listener);
[[nodiscard]] Opened open_playback(transport::Loop& loop, const Options& options, Listener& listener);
[[nodiscard]] Opened open_subscriber(transport::Loop& loop, std::string_view name, const Options& options,
                                     Listener& listener);
[[nodiscard]] Opened open_threaded(transport::Loop& loop, Plan plan, Listener& listener);
[[nodiscard]] Opened open_conflated(transport::Loop& loop, Listener& listener,
                                    FunctionRef<Opened(Listener&)> open_inner);

/// A feed whose books are another's.
class Wrapper : public Feed {
public:
    [[nodiscard]] std::size_t symbol_count() const noexcept final { return inner_->symbol_count(); }
    [[nodiscard]] std::string_view name(SymbolId symbol) const noexcept final { return inner_->name(symbol); }
    [[nodiscard]] const Book& book(SymbolId symbol) const noexcept final { return inner_->book(symbol); }
    [[nodiscard]] const Counters& counters() const noexcept final { return inner_->counters(); }
    [[nodiscard]] std::optional<Definition> definition(SymbolId symbol) const final {
        return inner_->definition(symbol);
    }

protected:
    void wrap(std::unique_ptr<Feed> inner) noexcept { inner_ = std::move(inner); }
    [[nodiscard]] Feed& inner() noexcept { return *inner_; }

private:
    std::unique_ptr<Feed> inner_;
};

}  // namespace pitside::feed
