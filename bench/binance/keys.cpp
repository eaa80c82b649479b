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
    const loadgen::Connection::Options admin = served.as_admin();
    const transport::Url url = transport::Url::parse(admin.url).or_throw();
    transport::HttpRequest request{"POST", "/admin/v1/key", {{"Authorization", "Bearer " + admin.token()}}};
    JsonWriter json{request.body};
    json.begin_object().field("account", account);
    if (!public_pem.empty()) json.field("ed25519", public_pem);
    json.end_object();

    const transport::HttpResponse response = transport::HttpClient{loop, url}.fetch(request).or_throw();
    if (response.status != 200) throw std::runtime_error{"the venue made no key: " + response.body};
    const JsonDocument key = JsonDocument::parse(response.body).or_throw();
    return {url, std::string{key["api_key"].text()}, std::string{key["secret"].text()}};
}

std::string pem_of(const auto& write) {
    const std::unique_ptr<BIO, decltype(&BIO_free)> memory{BIO_new(BIO_s_mem()), BIO_free};
    write(memory.get());
    std::string text(BIO_ctrl_pending(memory.get()), '\0');
    BIO_read(memory.get(), text.data(), static_cast<int>(text.size()));
    return text;
}

}  // namespace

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
