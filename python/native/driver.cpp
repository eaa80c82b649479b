#include "python/native/driver.hpp"

#include <atomic>

#include "python/native/errors.hpp"

namespace pitside::python {
namespace {

std::atomic<int> runs_going = 0;
std::atomic<bool> interpreter_is_ending = false;

enum class Callback : std::uint8_t { start, book, trade, order, fill, timer, connection, parameters, stop };

constexpr std::array callback_names{"on_start", "on_book",       "on_trade",      "on_order", "on_fill",
                                    "on_timer", "on_connection", "on_parameters", "on_stop"};

void throw_if_ending() {
    if (!interpreter_is_ending) return;
    PyErr_SetNone(PyExc_SystemExit);
    throw nb::python_error{};
}

}  // namespace

class Driver::Callbacks final : public trader::Strategy {
public:
    explicit Callbacks(std::shared_ptr<Driver> driver) noexcept : driver_{std::move(driver)} {}

    void on_start(trader::Desk& desk) override { call(Callback::start, desk); }
    void on_book(trader::Desk& desk, const trader::BookView& book) override {
        call(Callback::book, desk, [&] { return BookHandle{driver_, book.instrument(), driver_->turn()}; });
    }
    void on_trade(trader::Desk& desk, const trader::MarketTrade& trade) override { tell(Callback::trade, desk, trade); }
    void on_order(trader::Desk& desk, const trader::OwnOrder& order) override { tell(Callback::order, desk, order); }
    void on_fill(trader::Desk& desk, const trader::OwnFill& fill) override { tell(Callback::fill, desk, fill); }
    void on_timer(trader::Desk& desk, trader::TimerId timer) override {
        call(Callback::timer, desk, [&] { return timer; });
    }
    void on_connection(trader::Desk& desk) override { call(Callback::connection, desk); }
    void on_parameters(trader::Desk& desk) override { call(Callback::parameters, desk); }
    void on_stop(trader::Desk& desk) override { call(Callback::stop, desk); }

private:
    void tell(Callback which, trader::Desk& desk, const auto& news) {
        call(which, desk, [&] { return driver_->record(news.instrument, news); });
    }

    void call(Callback which, trader::Desk& desk, auto... make_arguments) {
        const nb::object& callback = driver_->callbacks_[static_cast<std::size_t>(which)];
        if (!callback.is_valid()) return;
        const nb::gil_scoped_acquire held;
        try {
            driver_->lend(&desk);
            callback(driver_->python_desk_, make_arguments()...);
        } catch (const std::exception&) {
            driver_->keep_failure();
            desk.halt("it raised an exception");
        }
        driver_->lend(nullptr);
    }

    std::shared_ptr<Driver> driver_;
};

trader::Registry::Entry Driver::strategy(std::string name, const nb::dict& callbacks) {
    for (const char* const each : callback_names)
        callbacks_.push_back(callbacks.contains(each) ? nb::object{callbacks[each]} : nb::object{});
    python_desk_ = nb::cast(DeskHandle{shared_from_this()});
    return {std::move(name), "In Python", [self = shared_from_this()] { return std::make_unique<Callbacks>(self); }};
}

void Driver::run_loop(nb::handle function, trader::Desk& desk, Step step) {
    try {
        step_ = std::move(step);
        lend(&desk);
        function(python_desk_);
    } catch (const std::exception&) {
        // What the loop let through is the same as any that `elapse` kept, or else it has dealt with that.
        failure_ = std::current_exception();
    }
    lend(nullptr);
    step_ = nullptr;
}

void Driver::close() noexcept {
    desk_ = nullptr;
    failure_ = nullptr;
    callbacks_.clear();
    python_desk_.reset();
}

void Driver::check_interrupts() {
    {
        const nb::gil_scoped_release others_turn;
    }
    if (PyErr_CheckSignals() != 0) throw nb::python_error{};
    throw_if_ending();
}

void Driver::end_runs() {
    using namespace std::chrono_literals;
    // A live run may take ten seconds to have its cancels confirmed.
    const auto deadline = std::chrono::steady_clock::now() + 15s;
    interpreter_is_ending = true;
    const nb::gil_scoped_release released;
    while (runs_going > 0 && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(10ms);
}

void Driver::keep_failure() noexcept {
    if (!failure_) failure_ = std::current_exception();
}

void Driver::rethrow_failure() const {
    if (!failure_) return;
    try {
        std::rethrow_exception(failure_);
    } catch (const nb::python_error& error) {
        // Raising one in Python empties it.
        throw nb::python_error{error};
    }
}

trader::Desk& Driver::desk() const {
    if (std::this_thread::get_id() != thread_)
        throw OutOfScope{"a desk and its books belong to the thread of their run"};
    if (desk_ == nullptr)
        throw OutOfScope{"a desk and its books can be used only within a callback, or the loop, of their run"};
    return *desk_;
}

trader::Desk& Driver::desk(std::uint64_t turn) const {
    trader::Desk& lent = desk();
    if (turn != turn_) throw OutOfScope{"this book is from an earlier callback or elapse: ask desk.book() again"};
    return lent;
}

bool Driver::elapse(Duration length) {
    trader::Desk& lent = desk();
    if (!step_) throw OutOfScope{"elapse is for a loop: a callback returns, or starts a timer"};
    if (length <= Duration{}) throw BadInput{"elapse needs a duration above zero"};
    throw_if_ending();
    const bool had_failed = failure_ != nullptr;
    bool goes_on = false;
    lend(nullptr);
    try {
        goes_on = !had_failed && step_(length);
    } catch (const std::exception&) {
        keep_failure();
    }
    lend(&lent);
    if (!had_failed) rethrow_failure();
    return goes_on;
}

void Driver::lend(trader::Desk* desk) {
    desk_ = desk;
    ++turn_;
    if (desk == nullptr || !terms_.empty()) return;
    for (const trader::Instrument& instrument : desk->instruments()) {
        quoters_.emplace_back(static_cast<trader::InstrumentId>(terms_.size()));
        terms_.push_back(std::make_shared<trader::Instrument>(instrument));
    }
}

Driver::Running::Running() {
    throw_if_ending();
    ++runs_going;
}

Driver::Running::~Running() {
    driver_->close();
    --runs_going;
}

}  // namespace pitside::python
