#include "pitside/transport/io/mailbox.hpp"

#include <sys/eventfd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <system_error>

#include "pitside/base/invariant.hpp"

namespace pitside::transport {
namespace {

// A handler, unlike a signalfd, works whichever thread the signal lands on, and needs no thread to block it.
std::atomic<int> signal_bell{-1};
std::array<std::atomic<bool>, NSIG> raised;

void note_signal(int signal) {
    const int saved = errno;
    raised[signal] = true;
    ::eventfd_write(signal_bell, 1);
    errno = saved;
}

void set_action(int signal, void (*handler)(int)) {
    struct sigaction action{};
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    PITSIDE_INVARIANT(::sigaction(signal, &action, nullptr) == 0);
}

}  // namespace

Mailbox::Mailbox() : bell_{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)} {
    if (!bell_) throw std::system_error{errno, std::generic_category(), "eventfd"};
}

void Mailbox::post(std::function<void()> task) {
    const std::lock_guard lock{mutex_};
    posted_.push_back(std::move(task));
    if (posted_.size() == 1) ::eventfd_write(bell_.get(), 1);
}

void Mailbox::on_signal(int signal, std::function<void()> handler) {
    signal_handlers_[signal] = std::move(handler);
    signal_bell = bell_.get();
    set_action(signal, note_signal);
}

void Mailbox::deliver() {
    eventfd_t rings = 0;
    ::eventfd_read(bell_.get(), &rings);
    for (const auto& [signal, handler] : signal_handlers_) {
        // A copy, as a handler may replace itself.
        if (raised[signal].exchange(false)) std::function{handler}();
    }
    {
        const std::lock_guard lock{mutex_};
        running_.swap(posted_);
    }
    for (const auto& task : running_) task();
    running_.clear();
}

void Mailbox::shut() {
    for (const auto& entry : signal_handlers_) set_action(entry.first, SIG_DFL);
    signal_handlers_.clear();
    int own = bell_.get();
    signal_bell.compare_exchange_strong(own, -1);

    std::vector<std::function<void()>> dropped;
    const std::lock_guard lock{mutex_};
    dropped.swap(posted_);
}

}  // namespace pitside::transport
