// QuickFIX's acceptance scripts for a FIX 4.4 acceptor, against the session layer on a simulated clock.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <regex>
#include <set>
#include <sstream>

#include "pitside/protocol/fix/message_store.hpp"
#include "pitside/protocol/fix/reports.hpp"

#include "tests/protocol/fix/text.hpp"

namespace pitside::test {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

struct World {
    const fix::Dictionary& dictionary;
    Instant now{};
    Timestamp wall_time = std::chrono::sys_days{std::chrono::year{2031} / 4 / 9} + 14h;
    int logged_on = 0;
};

/// One connection to the application that the scripts assume. It echoes orders and security definitions, with their
/// fields in the order of their tags.
class EchoConnection final : fix::Session::Handler {
public:
    explicit EchoConnection(World& world) : world_{world} {}
    EchoConnection(const EchoConnection&) = delete;
    EchoConnection& operator=(const EchoConnection&) = delete;
    ~EchoConnection() { close(); }

    void receive(const std::string& bytes) {
        // One identity has one connection.
        if (!is_logged_on_ && world_.logged_on > 0) return close();
        session_.set_time(world_.now, world_.wall_time);
        input_ += bytes;
        for (fix::Message message; !input_.empty() && !is_closed;) {
            const fix::Frame frame = message.parse(input_, max_size);
            if (frame.kind == fix::Frame::Kind::incomplete) return;
            if (frame.kind == fix::Frame::Kind::message) {
                ASSERT_TRUE(session_.receive(message));
            } else {
                session_.receive_garbled();
            }
            input_.erase(0, frame.size);
        }
    }

    /// Lets time pass until the session sends something, or closes. Empty if it has sent nothing.
    std::string wait() {
        for (const Instant deadline = world_.now + 20s;
             read_ == output_.size() && !is_closed && world_.now < deadline;) {
            session_.set_time(world_.now += 100ms, world_.wall_time += 100ms);
            session_.check_timers();
        }
        const std::string_view unread = output_.text().substr(read_);
        const std::string_view next = unread.substr(0, unread.find("\00110=") + 8);
        read_ += next.size();
        return std::string{next};
    }

    bool is_closed = false;

private:
    void on_logon(const fix::Message& /*logon*/) override {
        if (!std::exchange(is_logged_on_, true)) ++world_.logged_on;
        store_.clear();
    }

    bool on_message(const fix::Message& message) override {
        if (message.type() == fix::type::reject) return true;
        if (message.type() != "D" && message.type() != "d") {
            const auto reply =
                fix::business_reject(message, fix::BusinessReason::unsupported_type, "Unsupported Message Type");
            store_.send(session_, reply.type, reply.fields, world_.wall_time);
            return true;
        }
        const bool is_resend = message[fix::tag::poss_resend] == "Y";
        if (!order_ids_.emplace(message[fix::tag::cl_ord_id]).second && is_resend) return true;
        std::map<std::int32_t, std::string_view> body;
        for (const fix::Field& field : message.all()) body[field.tag] = field.value();
        for (const int of_header : {34, 35, 43, 49, 52, 56, 97, 122}) body.erase(of_header);
        std::string fields = is_resend ? "97=Y\x01" : "";
        for (const auto& [tag, value] : body) fields += fmt::format("{}={}\x01", tag, value);
        store_.send(session_, message.type(), fields, world_.wall_time);
        return true;
    }

    void on_resend_request(std::uint64_t first, std::uint64_t last) override {
        store_.resend(session_, output_, first, last);
    }
    void on_ended(std::string_view /*cause*/) override { close(); }

    void close() {
        is_closed = true;
        if (std::exchange(is_logged_on_, false)) --world_.logged_on;
    }

    World& world_;
    fix::Output output_;
    fix::Session session_{{.sender = "ISLD", .target = "TW44"}, world_.dictionary, *this, output_};
    fix::MessageStore store_;
    std::string input_;
    std::size_t read_ = 0;
    std::set<std::string, std::less<>> order_ids_;
    bool is_logged_on_ = false;
};

/// `<TIME>` and `<TIME+10>` become the time in whole seconds.
std::string with_times(std::string line, Timestamp now) {
    for (std::size_t at = 0; (at = line.find("<TIME", at)) != std::string::npos;) {
        const std::size_t end = line.find('>', at);
        const std::chrono::seconds shift{end == at + 5 ? 0 : std::stoi(line.substr(at + 5))};
        line.replace(at, end + 1 - at, fix::TimeText{now + shift}.view().substr(0, 17));
    }
    return line;
}

/// As QuickFIX's own runner compares: every field in its place, but times and the checksum only by their form.
std::string comparable(const std::string& message) {
    static const std::regex time{"\x01(52|60|122)=\\d{8}-\\d\\d:\\d\\d:\\d\\d(\\.\\d{3})?"};
    std::string text = std::regex_replace(message.substr(0, message.rfind("\00110=")), time, "\x01$1=TIME");
    std::ranges::replace(text, '\x01', '|');
    return text;
}

void run_step(World& world, std::map<char, EchoConnection>& connections, std::string line) {
    const char verb = line.front();
    const char name = line[2] == ',' ? line[1] : '1';
    line = with_times(line.substr(line[2] == ',' ? 3 : 1), world.wall_time);
    if (verb == 'i') {
        connections.erase(name);
        if (line == "CONNECT") connections.try_emplace(name, world);
        return;
    }
    EchoConnection& connection = connections.at(name);
    if (verb == 'I') return connection.receive(completed(line));
    const std::string sent = connection.wait();
    if (verb == 'e') {
        ASSERT_EQ(comparable(sent), "");
        ASSERT_TRUE(connection.is_closed);
        return;
    }
    ASSERT_EQ(comparable(sent), comparable(completed(line)));
    ASSERT_EQ(sent, completed(sent.substr(0, sent.size() - 7)));
}

void run_script(const fs::path& script, const fix::Dictionary& dictionary) {
    World world{dictionary};
    std::map<char, EchoConnection> connections;
    std::ifstream file{script};
    int number = 1;
    for (std::string line; std::getline(file, line); ++number) {
        line.erase(line.find_last_not_of(" \r") + 1);
        if (line.empty() || line.starts_with('#')) continue;
        SCOPED_TRACE(fmt::format("{}:{}", script.filename().string(), number));
        ASSERT_NO_FATAL_FAILURE(run_step(world, connections, line));
    }
}

TEST(FixAcceptance, EachOfQuickfixsScriptsPasses) {
    const char* const shared = std::getenv("PITSIDE_SHARED_DIR");
    const fs::path folder = fs::path{shared != nullptr ? shared : "../shared"} / "data/quickfix";
    if (!fs::exists(folder) && std::getenv("CI") == nullptr) GTEST_SKIP() << folder << " is missing";
    std::ostringstream xml;
    xml << std::ifstream{folder / "FIX44.xml"}.rdbuf();
    const fix::Dictionary dictionary = fix::Dictionary::read(xml.str()).or_throw();
    int scripts = 0;
    for (const fs::directory_entry& script : fs::directory_iterator{folder / "fix44"}) {
        run_script(script, dictionary);
        ++scripts;
    }
    EXPECT_EQ(scripts, 59);
}

}  // namespace
}  // namespace pitside::test
