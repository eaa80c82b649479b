#pragma once

#include <map>
#include <string>

#include "pitside/protocol/fix/session.hpp"

namespace pitside::fix {

/// Keeps sent application messages in memory, for a session whose owner cannot make them again.
class MessageStore {
public:
    /// Sends it as the session's next message.
    void send(Session& session, std::string_view type, std::string_view fields, Timestamp now) {
        sent_[session.next_out()] = {std::string{type}, std::string{fields}, now};
        session.send(type, fields);
    }

    /// Answers `Handler::on_resend_request`. What it does not hold is covered by gap fills.
    void resend(const Session& session, Output& output, std::uint64_t first, std::uint64_t last) const {
        const Framer& framer = session.framer();
        for (auto entry = sent_.lower_bound(first); entry != sent_.end() && entry->first <= last; ++entry) {
            const auto& [number, message] = *entry;
            if (first < number) framer.fill_gap(output, first, number);
            Framer::finish(framer.begin(output, message.type, number, message.time).raw(message.fields));
            first = number + 1;
        }
        if (first <= last) framer.fill_gap(output, first, last + 1);
    }

    /// For when the numbers are reset.
    void clear() noexcept { sent_.clear(); }

private:
    struct Sent {
        std::string type;
        std::string fields;
        Timestamp time;
    };

    std::map<std::uint64_t, Sent> sent_;
};

}  // namespace pitside::fix
