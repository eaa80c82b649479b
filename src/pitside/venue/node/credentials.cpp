#include "pitside/venue/node/credentials.hpp"

#include <fmt/core.h>

#include <cerrno>

#include "pitside/base/trim.hpp"
#include "pitside/venue/journal/atomic_file.hpp"
#include "pitside/venue/journal/journal_reader.hpp"
#include "pitside/venue/journal/snapshots/snapshot.hpp"

namespace pitside::venue {
namespace {

constexpr std::string_view address_file = "address";

IoResult<std::string> read_start(const DataDirectory& data, std::string_view name, std::size_t most) {
    auto file = data.disk().open(data.path(name), {});
    if (!file) return file.error();
    std::string text(most, '\0');
    const auto size = (*file)->read_at(0, std::as_writable_bytes(std::span{text}));
    if (!size) return size.error();
    return text.substr(0, *size);
}

IoResult<std::string> read_line(const DataDirectory& data, std::string_view name) {
    auto text = read_start(data, name, 256);
    return text ? text->substr(0, text->find('\n')) : text;
}

Status write_text(const DataDirectory& data, std::string_view name, std::string_view text, unsigned mode) {
    AtomicFile file{data, data.path(name), {.mode = mode}};
    file.append(as_bytes(text));
    const auto written = file.commit();
    return written ? Status{} : Error{written.error().message};
}

bool is_absent(const DataDirectory& data, std::string_view name) {
    const auto file = data.disk().open(data.path(name), {});
    return !file && file.error().code == ENOENT;
}

Status remove_durably(const DataDirectory& data, std::string_view name) {
    if (is_absent(data, name)) return {};
    IoResult<> removed = data.disk().remove(data.path(name));
    if (removed) removed = data.disk().sync_directory(data.root());
    return removed ? Status{} : Error{removed.error().message};
}

IoResult<bool> has_keys_with_secrets(const DataDirectory& data) {
    const auto segments = find_segments(data);
    if (!segments) return segments.error();
    if (segments->newest == 0) return false;
    auto core = restore_core(data, newest_seq, 0);
    if (!core) return core.error();
    auto journal = JournalReader::open(data, *core);
    if (!journal) return journal.error();
    if (auto read = journal->run({}, [](const Command&, Outcome, const Effects&) {}); !read) return read.error();
    bool found = false;
    core->visit_keys([&](const Key& key) { found = found || key.public_key.empty(); });
    return found;
}

/// No key has the id `none`, so this gives nothing away.
std::string check_of(const auth::MasterSecret& secret) {
    return "pitside-secret-check-1 " + secret.secret_of(KeyId::none).substr(0, 16);
}

/// A full disk must not keep a venue from starting, and the next start tries again.
void try_to_write_check(const DataDirectory& data, const auth::MasterSecret& secret) {
    (void)write_text(data, secret_check_file, check_of(secret) + '\n', 0600);
}

}  // namespace

Result<auth::MasterSecret> read_secret(const DataDirectory& data) {
    const auto text = read_line(data, secret_file);
    if (!text) return Error{text.error().message};
    auto secret = auth::MasterSecret::from_text(*text);
    if (!secret) return Error{fmt::format("cannot use {}: {}", data.path(secret_file), secret.error().message)};
    return secret;
}

Result<auth::MasterSecret> read_checked_secret(const DataDirectory& data) {
    auto secret = read_secret(data);
    if (!secret || is_absent(data, secret_check_file)) return secret;
    const auto check = read_line(data, secret_check_file);
    if (!check) return Error{check.error().message};
    if (trimmed(*check, " \t\r") == check_of(*secret)) return secret;
    return Error{fmt::format("{} is not the secret that this venue last had, as {} shows", data.path(secret_file),
                             data.path(secret_check_file))};
}

Result<auth::MasterSecret> read_or_make_secret(const DataDirectory& data, transport::Loop& loop) {
    if (is_absent(data, secret_file)) {
        const auto needed = has_keys_with_secrets(data);
        if (!needed) return Error{needed.error().message};
        if (!*needed) return make_secret(data, loop);
    }
    auto secret = read_checked_secret(data);
    if (secret && is_absent(data, secret_check_file)) try_to_write_check(data, *secret);
    return secret;
}

auth::MasterSecret random_secret(transport::Loop& loop) {
    auth::MasterSecret::Entropy entropy{};
    loop.random_bytes(entropy);
    return auth::MasterSecret{entropy};
}

Result<auth::MasterSecret> make_secret(const DataDirectory& data, transport::Loop& loop) {
    const auth::MasterSecret secret = random_secret(loop);
    if (const Status removed = write_generations(data, {}); !removed) return removed.error();
    if (const Status written = write_secret(data, secret); !written) return written.error();
    return secret;
}

Status write_secret(const DataDirectory& data, const auth::MasterSecret& secret) {
    // A crash must not leave the old check beside the new secret.
    if (Status removed = remove_durably(data, secret_check_file); !removed) return removed;
    Status written = write_text(data, secret_file, secret.to_text(), 0600);
    if (written) try_to_write_check(data, secret);
    return written;
}

Result<auth::MasterSecrets::Generations> read_generations(const DataDirectory& data) {
    const auto text = read_start(data, generations_file, auth::MasterSecrets::max_text_size);
    if (!text && text.error().code != ENOENT) return Error{text.error().message};
    auto generations = auth::parse_generations(text ? *text : "");
    if (generations) return generations;
    return Error{fmt::format("cannot use {}: {}", data.path(generations_file), generations.error().message)};
}

Status write_generations(const DataDirectory& data, const auth::MasterSecrets::Generations& generations) {
    return generations.empty() ? remove_durably(data, generations_file)
                               : write_text(data, generations_file, auth::to_text(generations), 0600);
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
