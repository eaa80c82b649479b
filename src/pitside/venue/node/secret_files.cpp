#include "pitside/venue/node/secret_files.hpp"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <vector>

#include "pitside/base/log.hpp"
#include "pitside/base/text.hpp"
#include "pitside/base/text_file.hpp"
#include "pitside/base/trim.hpp"
#include "pitside/venue/journal/atomic_file.hpp"

namespace pitside::venue {
namespace {

/// Those that are not blank. The file may be a pipe.
Result<std::vector<std::string>> read_secret_lines(const std::string& path) {
    auto text = read_text(path, max_secret_file_size);
    if (!text) return text.error();
    LineReader reader{path, *std::move(text)};
    for (std::vector<std::string> lines;;) {
        const auto line = reader.next();
        if (!line) return line.error();
        if (!*line) return lines;
        lines.emplace_back(**line);
    }
}

}  // namespace

Result<std::string> read_cluster_secret(const std::string& path) {
    const auto lines = read_secret_lines(path);
    if (!lines) return lines.error();
    std::string secret;
    for (const std::string& line : *lines) secret += trimmed(line);
    if (secret.size() >= min_cluster_secret_size) return secret;
    return Error{fmt::format("the secret in {} is too short: it needs {} characters or more", printable(path),
                             min_cluster_secret_size)};
}

Result<bool> make_cluster_secret(const std::string& path, transport::Loop& loop) {
    auto file = loop.disk().open(path, {.access = transport::OpenOptions::Access::create_new, .mode = 0600});
    if (!file) return file.error().code == EEXIST ? Result<bool>{false} : Error{file.error().message};
    std::array<std::uint8_t, 32> entropy{};
    loop.random_bytes(std::as_writable_bytes(std::span{entropy}));
    IoResult<> written = (*file)->write_at(0, as_bytes(fmt::format("{:02x}\n", fmt::join(entropy, ""))));
    if (written) written = (*file)->sync();
    if (written) written = loop.disk().sync_directory(folder_of(path));
    if (written) return true;
    (void)loop.disk().remove(path);
    return Error{written.error().message};
}

Result<std::string> read_password(const std::string& path) {
    const auto lines = read_secret_lines(path);
    if (!lines) return lines.error();
    if (lines->size() != 1) {
        return Error{fmt::format("{} has {} lines: it should hold the password alone", printable(path), lines->size())};
    }
    const std::string& password = lines->front();
    if (password.ends_with(' ') || password.ends_with('\t')) {
        log::warning(fmt::format("the password in {} ends with a space, which counts as part of it", printable(path)));
    }
    return password;
}

}  // namespace pitside::venue
