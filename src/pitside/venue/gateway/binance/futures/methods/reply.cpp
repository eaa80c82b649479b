#include "pitside/venue/gateway/binance/futures/methods/reply.hpp"

namespace pitside::venue::binance_gateway::futures {

std::vector<Reply> Reply::for_batch(std::size_t orders) {
    const auto batch = std::make_shared<Batch>(Batch{std::vector<std::string>(orders), orders});
    std::vector<Reply> replies(orders);
    for (std::size_t place = 0; Reply & reply : replies) {
        reply.batch_ = batch;
        reply.place_ = place++;
    }
    return replies;
}

void Reply::fail(Call& call, const Failure& failure) const {
    batch_ ? keep(call, [&](JsonWriter& json) { failure.write(json); }) : call.fail(failure);
}

void Reply::keep(Call& call, WriteJson write) const {
    batch_->answers[place_] = to_json(write);
    if (--batch_->unanswered != 0) return;
    call.answer([&](JsonWriter& json) {
        json.begin_array();
        for (const std::string& answer : batch_->answers) json.literal(answer);
        json.end_array();
    });
}

std::optional<JsonDocument> read_batch(Call& call, std::string_view name, std::size_t most, const Failure& too_many) {
    Parameters& parameters = call.parameters;
    auto items = JsonDocument::parse(parameters.text(parameters.required(name)).value_or(""));
    if (!items || items->root().kind() != Json::Kind::array || items->root().size() == 0) {
        parameters.refuse(failures::invalid(name));
    } else if (items->root().size() > most) {
        parameters.refuse(too_many);
    }
    if (!call.parameters_are_sound()) return std::nullopt;
    return *std::move(items);
}

}  // namespace pitside::venue::binance_gateway::futures
