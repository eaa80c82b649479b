#include "pitside/venue/node/credentials.hpp"

#include <fmt/core.h>

#include <array>
#include <cerrno>

#include "pitside/venue/journal/atomic_file.hpp"

namespace pitside::venue {
namespace {

constexpr std::string_view secret_file = "secret";
constexpr std::string_view address_file = "address";

IoResult<std::string> read_line(const DataDirectory& data, std::string_view name) {
    auto file = data.disk().open(data.path(name), {});
    if (!file) return file.error();
    std::array<std::byte, 256> buffer{};
    const auto size = (*file)->read_at(0, buffer);
    if (!size) return size.error();
    const std::string_view text = as_text(Bytes{buffer}.first(*size));
    return std::string{text.substr(0, text.find('\n'))};
}

Status write_text(const DataDirectory& data, std::string_view name, std::string_view text, unsigned mode) {
    AtomicFile file{data, data.path(name), {.mode = mode}};
    file.append(as_bytes(text));
    const auto written = file.commit();
    return written ? Status{} : Error{written.error().message};
}

}  // namespace

Result<auth::MasterSecret> read_secret(const DataDirectory& data) {
    const auto text = read_line(data, secret_file);
    if (!text) return Error{text.error().message};
    auto secret = auth::MasterSecret::from_text(*text);
    if (!secret) return Error{fmt::format("cannot use {}: {}", data.path(secret_file), secret.error().message)};
    return secret;
}

Result<auth::MasterSecret> read_or_make_secret(const DataDirectory& data, transport::Loop& loop) {
    if (const auto text = read_line(data, secret_file); text || text.error().code != ENOENT) return read_secret(data);
    auth::MasterSecret::Entropy entropy{};
    loop.random_bytes(entropy);
    const auth::MasterSecret secret{entropy};
    if (const Status written = write_secret(data, secret); !written) return written.error();
    return secret;
}

Status write_secret(const DataDirectory& data, const auth::MasterSecret& secret) {
    return write_text(data, secret_file, secret.to_text(), 0600);
}

Result<std::string> read_address(const DataDirectory& data) {
    auto url = read_line(data, address_file);
    if (url) return *std::move(url);
    if (url.error().code != ENOENT) return Error{url.error().message};
    return Error{
        fmt::format("no venue is running on {}: start one with `pitside serve`, or give --data or --url", data.root())};
}

Status write_address(const DataDirectory& data, const std::string& url) {
    return write_text(data, address_file, url + '\n', 0644);
}

void remove_address(const DataDirectory& data) { (void)data.disk().remove(data.path(address_file)); }

}  // namespace pitside::venue
