#pragma once

#include <span>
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
    /// Only an admin may give it.
    bool for_operator = false;
    std::string_view summary;
    Instruction (*read)(Object& object) = nullptr;

    /// All but `op` itself.
    [[nodiscard]] std::vector<Field> fields() const;
};

[[nodiscard]] std::span<const Op> ops() noexcept;

/// Takes any letter case.
[[nodiscard]] Result<const Op*> find_op(std::string_view name);

}  // namespace pitside::script
