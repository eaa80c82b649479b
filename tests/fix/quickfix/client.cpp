// Unmodified QuickFIX, driven by lines on standard input: `send TARGET FIELDS`, `logout TARGET`, `logon TARGET`, and
// `book`, which prints the book that it has built from the subscription `book`. It prints what its sessions hear and
// say.
#include <quickfix/Application.h>
#include <quickfix/FileStore.h>
#include <quickfix/Session.h>
#include <quickfix/SocketInitiator.h>

#include <algorithm>
#include <iostream>
#include <map>
#include <mutex>

namespace {

std::string replaced(std::string text, char from, char to) {
    std::replace(text.begin(), text.end(), from, to);
    return text;
}

/// By order. It throws at a change that does not fit what it holds.
class Book {
public:
    void take(const FIX::Message& message, bool is_snapshot) {
        if (is_snapshot) orders_.clear();
        const auto count = static_cast<int>(message.groupCount(FIX::FIELD::NoMDEntries));
        for (int index = 1; index <= count; ++index) {
            const FIX::FieldMap& entry = message.getGroupRef(index, FIX::FIELD::NoMDEntries);
            take(entry, is_snapshot ? "0" : entry.getField(FIX::FIELD::MDUpdateAction));
        }
    }

    /// Bids and then offers, each best first and in queue order.
    std::string text() const {
        std::map<std::tuple<std::string, double, std::uint64_t>, std::string> sorted;
        for (const auto& entry : orders_) {
            const Order& order = entry.second;
            sorted[std::make_tuple(order.side, std::stod(order.price) * (order.side == "0" ? -1 : 1), order.arrival)] =
                order.side + ',' + order.price + ',' + order.size + ',' + entry.first;
        }
        std::string line;
        for (const auto& entry : sorted) line += entry.second + '|';
        return line;
    }

private:
    struct Order {
        std::string side;
        std::string price;
        std::string size;
        std::uint64_t arrival;
    };

    void take(const FIX::FieldMap& entry, const std::string& action) {
        const std::string& id = entry.getField(FIX::FIELD::MDEntryID);
        // NOLINTNEXTLINE(readability-container-contains): this is C++14
        if ((orders_.count(id) == 0) != (action == "0")) throw std::runtime_error{"action " + action + " for " + id};
        if (action == "0") {
            orders_[id] = {entry.getField(FIX::FIELD::MDEntryType), entry.getField(FIX::FIELD::MDEntryPx),
                           entry.getField(FIX::FIELD::MDEntrySize), ++arrivals_};
        } else if (action == "1") {
            orders_[id].size = entry.getField(FIX::FIELD::MDEntrySize);
        } else {
            orders_.erase(id);
        }
    }

    std::map<std::string, Order> orders_;
    std::uint64_t arrivals_ = 0;
};

class Client final : public FIX::NullApplication {
public:
    explicit Client(const FIX::SessionSettings& settings) : settings_{settings} {}

    void obey(const std::string& verb, const std::string& target, const std::string& fields) {
        if (verb == "book") {
            const std::lock_guard<std::recursive_mutex> lock{mutex_};
            return print("book", target, book_.text());
        }
        const FIX::SessionID id{"FIX.4.4", settings_.get().getString(FIX::SENDERCOMPID), target};
        FIX::Session& session = *FIX::Session::lookupSession(id);
        if (verb == "logout") return session.logout();
        if (verb == "logon") return session.logon();
        const FIX::DataDictionary& dictionary =
            session.getDataDictionaryProvider().getSessionDataDictionary(id.getBeginString());
        FIX::Message message{replaced("8=FIX.4.4|9=0|" + fields + "10=000|", '|', '\x01'), dictionary, false};
        session.send(message);
    }

private:
    void onLogon(const FIX::SessionID& id) override { print("logon", id.getTargetCompID(), ""); }
    void onLogout(const FIX::SessionID& id) override { print("logout", id.getTargetCompID(), ""); }

    void toAdmin(FIX::Message& message, const FIX::SessionID& id) override {
        if (message.getHeader().getField(FIX::FIELD::MsgType) == "A") {
            message.setField(FIX::Username{settings_.get(id).getString("Username")});
            message.setField(FIX::Password{settings_.get(id).getString("Password")});
        }
        print("said", id.getTargetCompID(), message.toString());
    }

    void fromAdmin(const FIX::Message& message, const FIX::SessionID& id) noexcept override {
        print("admin", id.getTargetCompID(), message.toString());
    }

    void fromApp(const FIX::Message& message, const FIX::SessionID& id) noexcept override {
        const std::lock_guard<std::recursive_mutex> lock{mutex_};
        try {
            if (!message.isSetField(FIX::FIELD::MDReqID) || message.getField(FIX::FIELD::MDReqID) != "book")
                return print("app", id.getTargetCompID(), message.toString());
            book_.take(message, message.getHeader().getField(FIX::FIELD::MsgType) == "W");
        } catch (const std::exception& error) {
            print("error", id.getTargetCompID(), error.what());
        }
    }

    void print(const std::string& kind, const std::string& target, const std::string& text) {
        const std::lock_guard<std::recursive_mutex> lock{mutex_};
        std::cout << kind << ' ' << target << ' ' << replaced(text, '\x01', '|') << '\n' << std::flush;
    }

    const FIX::SessionSettings& settings_;
    std::recursive_mutex mutex_;
    Book book_;
};

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 2) throw std::runtime_error{"usage: quickfix_client CONFIGURATION"};
    const FIX::SessionSettings settings{argv[1]};
    Client client{settings};
    FIX::FileStoreFactory stores{settings};
    FIX::SocketInitiator initiator{client, stores, settings};
    initiator.start();
    std::cin.tie(nullptr);
    for (std::string verb, target, fields; std::cin >> verb >> target && std::getline(std::cin, fields);)
        client.obey(verb, target, fields.empty() ? fields : fields.substr(1));
    initiator.stop();
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
