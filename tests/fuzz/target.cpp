#include "tests/fuzz/target.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "pitside/base/invariant.hpp"

namespace pitside::fuzz {

std::string read_file(const std::string& path) {
    const std::ifstream file{path, std::ios::binary};
    PITSIDE_INVARIANT(file.is_open());
    std::ostringstream content;
    content << file.rdbuf();
    return content.str();
}

void write_file(const std::string& path, std::string_view content) { std::ofstream{path, std::ios::binary} << content; }

void check_message(std::string_view message) {
    PITSIDE_INVARIANT(!message.empty() && std::ranges::none_of(message, [](unsigned char c) { return c < ' '; }));
}

}  // namespace pitside::fuzz

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer's own
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
    const std::filesystem::path corpus = (*argv)[*argc - 1];
    if (!std::filesystem::is_directory(corpus)) return 0;
    for (int number = 0; const std::string& seed : pitside::fuzz::seeds()) {
        pitside::fuzz::write_file(corpus / ("seed-" + std::to_string(++number)), seed);
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    pitside::fuzz::run({reinterpret_cast<const char*>(data), size});
    return 0;
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
