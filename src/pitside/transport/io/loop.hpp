#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pitside/base/function_ref.hpp"
#include "pitside/transport/io/address.hpp"
#include "pitside/transport/io/disk.hpp"
#include "pitside/transport/io/loop_settings.hpp"
#include "pitside/transport/io/socket.hpp"

namespace pitside {
class MetricsPage;
}

namespace pitside::transport {

class Timer;
class TurnEnd;

using WorkId = Handle<struct WorkTag>;

enum class Wait : std::uint8_t {
    block,  ///< Sleep until something happens.
    none,   ///< Handle what has happened already.
    spin,   ///< As `block`, but keep the core busy instead of sleeping.
};

enum class Sync : bool { no, yes };

struct LoopCounters {
    std::uint64_t turns = 0;
    std::uint64_t completions = 0;
    std::uint64_t bytes_received = 0;
    std::uint64_t bytes_sent = 0;
    /// Receives that had to be submitted again.
    std::uint64_t rearms = 0;
    /// Receives that found no free buffer, and waited for one.
    std::uint64_t buffer_exhaustions = 0;
    /// Mostly for want of descriptors. The listener rests for a moment, and goes on.
    std::uint64_t accept_failures = 0;
};

/// The clock, the network, the disk and chance, for one thread. Code that reaches the world only through a loop runs
/// unchanged on any back end, a simulated one included.
///
/// A turn hands the kernel all that was queued and waits, in one system call; then it calls back for completions, for
/// timers, and last for each requested `TurnEnd`. Callbacks run only within `poll`, and must not poll or throw.
/// The loop must outlive all that was made with it, and only `post` may be called from another thread.
class Loop {
public:
    Loop(const Loop&) = delete;
    Loop& operator=(const Loop&) = delete;
    virtual ~Loop() = default;

    /// One turn, which waits no longer than `timeout`. Returns whether anything happened.
    bool poll(Wait wait = Wait::block, Duration timeout = Duration::max());

    /// Turns until `stop` is called.
    void run(Wait wait = Wait::block);
    void stop() noexcept { stopping_ = true; }

    /// Turns until `done`, or until the time is up. Returns `done()`.
    bool run_until(FunctionRef<bool()> done, Duration timeout = Duration::max(), Wait wait = Wait::block);

    /// Hands the kernel what is queued now, not at the start of the next turn, at the price of a system call.
    virtual void flush() = 0;

    [[nodiscard]] virtual Instant now() const noexcept = 0;
    [[nodiscard]] virtual Timestamp wall_time() const noexcept = 0;

    /// Fit for keys and masks.
    virtual void random_bytes(MutableBytes into) = 0;

    /// Runs `task` on the loop's thread, waking it. Any thread may call this.
    virtual void post(std::function<void()> task) = 0;

    /// Runs blocking `work` on a helper thread, then `done` in a turn.
    virtual WorkId offload(std::function<void()> work, std::function<void()> done) = 0;

    /// For a destructor: drops the work if it has not begun, else blocks until it ends; and drops its `done`.
    virtual void abandon(WorkId work) = 0;

    /// Calls `handler` in a turn whenever the process gets `signal`. One loop in a process may handle signals.
    virtual void on_signal(int signal, std::function<void()> handler) = 0;

    [[nodiscard]] virtual Disk& disk() noexcept = 0;

    /// Writes all of `bytes` to a file of `disk()`, then syncs the file if asked, then calls `done`. The file and the
    /// bytes must last until then, or until `abandon_writes`. Writes in flight together complete in any order.
    virtual void write(File& file, std::uint64_t offset, Bytes bytes, Sync sync,
                       std::function<void(IoResult<>)> done) = 0;

    /// For a destructor: blocks until no write to `file` is in flight, and drops their callbacks.
    virtual void abandon_writes(File& file) = 0;

    /// Looks a name up without blocking the loop. On success there is at least one address.
    using Resolved = std::function<void(IoResult<std::vector<Address>>)>;
    virtual void resolve(const std::string& host, std::uint16_t port, Resolved done) = 0;

    /// Is given each new socket, and returns its handler, or null to have it closed.
    using Acceptor = std::function<SocketHandler*(SocketId socket, const Address& peer)>;
    struct Listening {
        ListenerId id;
        /// With the port that was picked, if 0 was asked for.
        Address address;
    };
    virtual IoResult<Listening> listen(const Address& address, const SocketOptions& options, Acceptor acceptor) = 0;
    virtual void stop_listening(ListenerId listener) = 0;

    /// The outcome comes later, as `on_connected` or `on_end`. Bytes may be queued at once.
    virtual SocketId connect(const Address& to, const std::optional<Address>& from, const SocketOptions& options,
                             SocketHandler& handler) = 0;

    /// Adds `size` bytes to the end of the socket's queue, for the caller to fill before it next calls the loop. They
    /// leave at the start of the next turn. Empty if the socket is closed or broken. It is for the caller to bound the
    /// queue, by `queued_bytes`. A `size` of zero only asks for `on_sending`.
    [[nodiscard]] virtual MutableBytes append(SocketId socket, std::size_t size) = 0;
    void send(SocketId socket, Bytes bytes);
    [[nodiscard]] virtual std::size_t queued_bytes(SocketId socket) const noexcept = 0;

    /// While paused, a socket delivers neither data nor the peer's close, and TCP soon pushes back.
    virtual void pause(SocketId socket) = 0;
    virtual void resume(SocketId socket) = 0;

    /// The handle is dead at once, and the handler is never called again. What is queued has `linger` to get out.
    virtual void close(SocketId socket, Duration linger) = 0;

    /// Within `on_data`: when the kernel received the chunk, if `SocketOptions::arrival_times` is set and it knows.
    [[nodiscard]] virtual std::optional<Timestamp> arrival_time() const noexcept { return std::nullopt; }

    /// Whether this turn has time for one more step of a TLS handshake.
    [[nodiscard]] virtual bool claim_handshake_step() noexcept { return true; }

    /// "io_uring" or "epoll".
    [[nodiscard]] virtual std::string_view backend_name() const noexcept = 0;
    [[nodiscard]] const LoopCounters& counters() const noexcept { return counters_; }
    void report(MetricsPage& page) const;

protected:
    Loop() = default;

    /// A back end's part of a turn: submits, waits until something completes or until `deadline`, and calls back.
    /// `Instant::min()` means no wait, and `Instant::max()` no limit. Returns whether anything happened.
    virtual bool exchange(Instant deadline) = 0;

    /// When a turn is next needed if nothing completes: `Instant::min()` for at once, and `Instant::max()` for never.
    [[nodiscard]] Instant next_deadline() const noexcept;

    LoopCounters counters_;

private:
    friend Timer;
    friend TurnEnd;

    bool turn(Instant deadline);
    bool run_timers();
    bool run_turn_ends();
    void add_timer(Timer& timer);
    void remove_timer(Timer& timer) noexcept;
    void settle_timer(Timer& timer, std::size_t position) noexcept;

    std::vector<Timer*> timers_;  // a heap, earliest first
    std::uint64_t timers_started_ = 0;
    Instant timers_ran_at_ = Instant::min();
    std::vector<TurnEnd*> turn_ends_;
    bool stopping_ = false;
    bool in_turn_ = false;
};

/// A loop over the real world, to be used by the thread that makes it.
[[nodiscard]] Result<std::unique_ptr<Loop>> make_loop(const LoopSettings& settings = {});

/// Calls back once, at a deadline. Destroying it cancels it. Timers with equal deadlines fire in the order started.
class Timer {
public:
    Timer(Loop& loop, std::function<void()> callback) : loop_{loop}, callback_{std::move(callback)} {}
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;
    ~Timer() { cancel(); }

    /// Replaces any earlier deadline. One that has passed fires in the next turn at the latest.
    void start_at(Instant deadline);
    void start_after(Duration delay);
    void cancel() noexcept;

    [[nodiscard]] bool running() const noexcept { return position_ != idle; }
    [[nodiscard]] Instant deadline() const noexcept { return deadline_; }

private:
    friend Loop;
    static constexpr std::size_t idle = SIZE_MAX;

    Loop& loop_;
    std::function<void()> callback_;
    Instant deadline_;
    Instant due_;
    std::uint64_t order_ = 0;
    std::size_t position_ = idle;
};

/// Calls back at the end of a turn, before anything is submitted: the place to flush what the turn has gathered.
/// Destroying it cancels it.
class TurnEnd {
public:
    TurnEnd(Loop& loop, std::function<void()> callback) : loop_{loop}, callback_{std::move(callback)} {}
    TurnEnd(const TurnEnd&) = delete;
    TurnEnd& operator=(const TurnEnd&) = delete;
    ~TurnEnd() { cancel(); }

    /// Any number of requests give one call, in this turn, even if made by another `TurnEnd`. If it has run in this
    /// turn already it runs in the next, and the loop does not sleep in between.
    void request() {
        if (!requested_) enlist();
    }
    void cancel() noexcept;

private:
    friend Loop;
    void enlist();

    Loop& loop_;
    std::function<void()> callback_;
    std::uint64_t last_turn_ = 0;
    std::size_t position_ = 0;
    bool requested_ = false;
};

}  // namespace pitside::transport
