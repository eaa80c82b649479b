#include "bench/binance/keys.hpp"

#include <openssl/evp.h>
#include <openssl/pem.h>

#include "pitside/base/json_writer.hpp"
#include "pitside/protocol/json/json.hpp"
#include "pitside/transport/http/client.hpp"

namespace pitside::bench {
namespace {

BotKey add_key(transport::Loop& loop, const ServedVenue& served, std::string_view account,
               std::string_view public_pem) {
    std::string body;
    JsonWriter json{body};
    json.begin_object().field("account", account);
    if (!public_pem.empty()) json.field("ed25519", public_pem);
    json.end_object();
    const JsonDocument key = JsonDocument::parse(post_as_admin(loop, served, "key", body)).or_throw();
    return {transport::Url::parse(served.as_admin().url).or_throw(), std::string{key["api_key"].text()},
            std::string{key["secret"].text()}};
}

std::string pem_of(const auto& write) {
    const std::unique_ptr<BIO, decltype(&BIO_free)> memory{BIO_new(BIO_s_mem()), BIO_free};
    write(memory.get());
    std::string text(BIO_ctrl_pending(memory.get()), '\0');
    BIO_read(memory.get(), text.data(), static_cast<int>(text.size()));
    return text;
}

}  // namespace

std::string post_as_admin(transport::Loop& loop, const ServedVenue& served, const std::string& route,
                          std::string body) {
    const loadgen::Connection::Options admin = served.as_admin();
    const transport::HttpRequest request{
        "POST", "/admin/v1/" + route, {{"Authorization", "Bearer " + admin.token()}}, std::move(body)};
    const transport::HttpResponse response =
        transport::HttpClient{loop, transport::Url::parse(admin.url).or_throw()}.fetch(request).or_throw();
    if (response.status != 200) throw std::runtime_error{"the venue refused a " + route + ": " + response.body};
    return response.body;
}

BotKey BotKey::hmac(transport::Loop& loop, const ServedVenue& served, std::string_view account) {
    return add_key(loop, served, account, {});
}

BotKey BotKey::ed25519(transport::Loop& loop, const ServedVenue& served) {
    const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> pair{EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"),
                                                                   EVP_PKEY_free};
    BotKey key = add_key(loop, served, "buyer", pem_of([&](BIO* to) { PEM_write_bio_PUBKEY(to, pair.get()); }));
    key.secret =
        pem_of([&](BIO* to) { PEM_write_bio_PrivateKey(to, pair.get(), nullptr, nullptr, 0, nullptr, nullptr); });
    return key;
}

}  // namespace pitside::bench
