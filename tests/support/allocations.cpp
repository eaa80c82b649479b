#include "tests/support/allocations.hpp"

#include <cstddef>
#include <cstdlib>
#include <new>

namespace {

thread_local std::uint64_t count = 0;

}  // namespace

std::uint64_t pitside::test::allocations() noexcept { return count; }

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define PITSIDE_SANITIZER_OWNS_NEW
#endif
#endif

#ifdef PITSIDE_SANITIZER_OWNS_NEW

extern "C" void __sanitizer_malloc_hook(const volatile void*, std::size_t) { ++count; }  // NOLINT(*-naming)

#else

void* operator new(std::size_t size, std::align_val_t alignment) {
    ++count;
    void* memory = nullptr;
    if (::posix_memalign(&memory, static_cast<std::size_t>(alignment), size) != 0) throw std::bad_alloc{};
    return memory;
}

void* operator new(std::size_t size) { return operator new(size, std::align_val_t{alignof(std::max_align_t)}); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t, std::align_val_t) noexcept { std::free(memory); }

#endif
