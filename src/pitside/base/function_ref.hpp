#pragma once

#include <concepts>
#include <memory>
#include <type_traits>
#include <utility>

namespace pitside {

template <class Signature>
class FunctionRef;

/// A borrowed callable, for a parameter that is called before the function returns. It never allocates.
template <class Returned, class... Arguments>
class FunctionRef<Returned(Arguments...)> {
public:
    template <std::invocable<Arguments...> Callable>
        requires(!std::same_as<std::remove_cvref_t<Callable>, FunctionRef>)
    FunctionRef(Callable&& callable) noexcept  // NOLINT(bugprone-forwarding-reference-overload): constrained above
        : callable_{const_cast<void*>(static_cast<const void*>(std::addressof(callable)))},
          call_{[](void* erased, Arguments... arguments) -> Returned {
              return (*static_cast<std::remove_reference_t<Callable>*>(erased))(std::forward<Arguments>(arguments)...);
          }} {}

    Returned operator()(Arguments... arguments) const {
        return call_(callable_, std::forward<Arguments>(arguments)...);
    }

private:
    void* callable_;
    Returned (*call_)(void*, Arguments...);
};

}  // namespace pitside
