// Any bytes may come to a FIX session. All that it writes is sound, and any request is read or refused with a sound
// answer.
#include "pitside/protocol/fix/message_store.hpp"
#include "pitside/protocol/fix/securities.hpp"

#include "tests/fuzz/target.hpp"
#include "tests/protocol/fix/text.hpp"

namespace pitside::fuzz {
namespace {

constexpr std::size_t max_size = 2048;
constexpr AccountId account{2};
constexpr Timestamp noon = std::chrono::sys_days{std::chrono::year{2031} / 4 / 9} + std::chrono::hours{12};

Catalog small_catalog() {
    Catalog catalog;
    catalog.put(Asset{AssetId{1}, Symbol{"X"}, 8});
    catalog.put(Asset{AssetId{2}, Symbol{"USD"}, 8});
    catalog.put(Market{MarketId{1}, Symbol{"XUSD"}, AssetId{1}, AssetId{2}, {5, 2}, {1, 3}});
    catalog.put(Account{account, Name{"a"}});
    return catalog;
}

class Acceptor final : fix::Session::Handler {
public:
    void receive(std::string_view input) {
        for (fix::Message message; !input.empty();) {
            session_.set_time(now_ += std::chrono::milliseconds{700}, noon);
            session_.check_timers();
            const fix::Frame frame = message.parse(input, max_size);
            if (frame.kind == fix::Frame::Kind::incomplete) break;
            PITSIDE_INVARIANT(frame.size > 0 && frame.size <= input.size());
            PITSIDE_INVARIANT(frame.kind != fix::Frame::Kind::message || session_.receive(message));
            input.remove_prefix(frame.size);
        }
        fix::Message sent;
        for (std::string_view left = output_.text(); !left.empty(); left.remove_prefix(sent.text().size()))
            PITSIDE_INVARIANT(sent.parse(left, left.size()).kind == fix::Frame::Kind::message);
    }

private:
    bool on_message(const fix::Message& message) override {
        const std::string_view type = message.type();
        Action action;
        fix::RequestReader::Fault fault;
        if (type == fix::type::new_order_single) fault = reader_.read_order(message, action);
        if (type == fix::type::new_order_list) fault = reader_.read_list(message, action);
        if (type == fix::type::order_cancel_request) fault = reader_.read_cancel(message, action);
        if (type == fix::type::order_cancel_replace_request) fault = reader_.read_replace(message, Order{}, action);
        if (type == fix::type::order_mass_cancel_request) fault = reader_.read_mass_cancel(message, action);
        if (type == fix::type::security_list_request) send(fix::security_list(message, catalog_).front());
        if (fault) check_message(fault->text);
        send(fault ? fix::refuse(message, *fault, {}, {})
                   : fix::ReportWriter{catalog_}.answer({.action = action}, Reason::bad_price, {}));
        return true;
    }

    void on_resend_request(std::uint64_t first, std::uint64_t last) override {
        store_.resend(session_, output_, first, last);
    }
    void on_ended(std::string_view /*cause*/) override {}
    void send(const fix::Reply& reply) { store_.send(session_, reply.type, reply.fields, noon); }

    Catalog catalog_ = small_catalog();
    fix::RequestReader reader_{catalog_, account};
    fix::Output output_;
    fix::Session session_{{"S", "C"}, fix::venue_dictionary(), *this, output_};
    fix::MessageStore store_;
    Instant now_;
};

/// A line is a type and then fields. Chance seldom keeps a length or a checksum right, so this gives each line its own.
std::string framed(std::string_view lines) {
    std::string messages;
    for (int number = 1; !lines.empty(); ++number) {
        const std::string_view line = lines.substr(0, lines.find('\n'));
        lines.remove_prefix(std::min(line.size() + 1, lines.size()));
        const std::size_t type_end = std::min(line.find('|'), line.size());
        messages += test::fix_message(fmt::format("35={}|34={}|49=C|52=20310409-12:00:00|56=S{}|",
                                                  line.substr(0, type_end), number, line.substr(type_end)));
    }
    return messages;
}

}  // namespace

std::vector<std::string> seeds() {
    std::vector<std::string> inputs;
    for (const char* const lines :
         {"D|11=a|55=XUSD|54=1|40=2|38=1.5|44=100.05|59=6|126=20310410-00:00:00.5|18=6 "
          "E|111=0.1\nF|41=a|11=b|37=1|55=XUSD\n2|7=1|16=0",
          "D|11=a|1=a|55=XUSD|54=2|40=3|152=10|99=5|9001=0.01|1109=U|2964=D|9002=L|9003=Y|9004=M\nG|41=a|11=b|55=XUSD|"
          "54=1|40=2|38=1|44=1",
          "E|66=l|1385=2|73=2|11=a|55=XUSD|54=1|40=2|38=1|44=1|11=b|55=XUSD|54=2|40=4|38=1|44=1|99=2\nq|11=c|530=1|55="
          "XUSD\nx|320=1|559=4",
          "1|112=x\n4|123=Y|36=4\n0|43=Y|122=20310409-11:00:00\n0|95=1|96=|\nA|98=0|108=5|141=Y\n5|58=bye"}) {
        inputs.push_back(std::string{"A|98=0|108=1\n"} + lines);
        inputs.push_back(framed(inputs.back()));
    }
    return inputs;
}

void run(std::string_view input) {
    Acceptor{}.receive(input);
    Acceptor{}.receive(framed(input));
}

}  // namespace pitside::fuzz
