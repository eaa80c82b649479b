#pragma once

#include <string_view>
#include <vector>

#include "pitside/base/result.hpp"
#include "pitside/protocol/script/instruction.hpp"

namespace pitside::script {

class Object;

struct Field {
    std::string_view name;
    bool required = false;
};

/// One kind of line.
struct Op {
    std::string_view name;
    std::string_view summary;
    Instruction (*read)(Object& object) = nullptr;

    /// All but `op` itself.
    [[nodiscard]] std::vector<Field> fields() const;
};

// The field `why`, of an operator's command. What cannot be undone needs one.
void read_why(Object& object, Why& why);
void read_required_why(Object& object, Why& why);

/// Takes any letter case.
[[nodiscard]] Result<const Op*> find_op(std::string_view name);

}  // namespace pitside::script
