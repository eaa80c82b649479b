#include "pitside/venue/node/secret_keeper.hpp"

#include "pitside/base/log.hpp"
#include "pitside/venue/sequencer/membership.hpp"

namespace pitside::venue {
namespace {

/// Of those that are newer than the one in force: their commands are on their way, or were lost.
constexpr std::ptrdiff_t max_coming_generations = 64;

auth::MasterSecret open_secret(const DataDirectory& data, transport::Loop& loop) {
    const bool is_member = static_cast<bool>(data.open(data.path(member_file), {}));
    // A member may have no journal for the moment, and would hand a new secret to the whole cluster as soon as it led.
    const auto secret = is_member && !read_secret(data) ? read_secret(data) : read_or_make_secret(data, loop);
    if (secret) return *secret;
    if (is_member) throw BadInput{secret.error().message + "; copy that file from another node of the cluster"};
    if (data.list(live_segments).or_throw().empty()) throw std::runtime_error{secret.error().message};
    throw BadInput{secret.error().message +
                   ". The API keys work only with that secret: put it back from a backup, or give them up with "
                   "`pitside secret replace`"};
}

}  // namespace

SecretKeeper::SecretKeeper(const DataDirectory& data, transport::Loop& loop)
    : data_{data}, loop_{loop}, secrets_{open_secret(data, loop), read_generations(data).or_throw<BadInput>()} {}

Result<std::uint32_t> SecretKeeper::add(const SecretState& state) {
    auth::MasterSecrets::Generations next = secrets_.generations;
    next.try_emplace(state.generation, secrets_.current);
    // The number of a change that was lost is not used again, as its secret may have been copied since.
    const std::uint32_t generation = next.rbegin()->first + 1;
    std::erase_if(next,
                  [&](const auto& each) { return each.first < state.generation && each.first != state.previous; });
    const auto coming = next.upper_bound(state.generation);
    if (std::distance(coming, next.end()) >= max_coming_generations) next.erase(coming);
    next.emplace(generation, random_secret(loop_));
    if (const Status kept = keep(std::move(next)); !kept) return kept.error();
    return generation;
}

void SecretKeeper::put_in_force(std::uint32_t generation) {
    const Status kept = keep(secrets_.of(generation));
    if (!kept) log::error(kept.error().message + "; local commands need a token until this node is started again");
}

std::string SecretKeeper::to_text() const { return secrets_.current.to_text() + auth::to_text(secrets_.generations); }

Status SecretKeeper::adopt(std::string_view text, std::uint32_t in_force) {
    const std::string_view first_line = text.substr(0, text.find('\n'));
    const auto current = auth::MasterSecret::from_text(first_line);
    auto generations =
        current ? auth::parse_generations(text.substr(std::min(text.size(), first_line.size() + 1))) : current.error();
    if (!generations) return Error{"the primary's master secret cannot be read: " + generations.error().message};
    // This node's journal may end in a change that the primary never had, and that it would commit if it came to lead.
    const auto& own = secrets_.generations;
    const auto newer = own.upper_bound(generations->empty() ? in_force : generations->rbegin()->first);
    if (newer != own.end()) generations->try_emplace(in_force, *current);
    generations->insert(newer, own.end());

    const auth::MasterSecrets adopted{*current, *std::move(generations)};
    const Status kept = keep(adopted.generations);
    return kept ? keep(adopted.of(in_force)) : kept;
}

Status SecretKeeper::keep(auth::MasterSecrets::Generations generations) {
    if (auth::to_text(generations) == auth::to_text(secrets_.generations)) return {};
    Status written = write_generations(data_, generations);
    if (written) secrets_.generations = std::move(generations);
    return written;
}

Status SecretKeeper::keep(const auth::MasterSecret& current) {
    if (current.to_text() == secrets_.current.to_text()) return {};
    secrets_.current = current;
    return write_secret(data_, current);
}

}  // namespace pitside::venue
