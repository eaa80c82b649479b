#pragma once

#include <memory>
#include <string>

// QuickFIX's headers need C++14, so nothing of it or of Pitside shows here.
namespace peers {

/// Does with QuickFIX what a venue must for a new order, with its messages and buffers used again.
class QuickfixCodec {
public:
    explicit QuickfixCodec(const std::string& dictionary_xml);
    ~QuickfixCodec();

    /// Parses the order, validates it and reads its terms. Returns the report of its acceptance, until the next call.
    const std::string& answer(const std::string& order);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace peers
