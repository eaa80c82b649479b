#include "pitside/protocol/binance/signature.hpp"

#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/pem.h>

#include <algorithm>
#include <array>
#include <cctype>

namespace pitside::binance {
namespace {

template <auto Free>
struct Freed {
    void operator()(auto* object) const noexcept { Free(object); }
};

using AsymmetricKey = std::unique_ptr<EVP_PKEY, Freed<EVP_PKEY_free>>;
using DigestContext = std::unique_ptr<EVP_MD_CTX, Freed<EVP_MD_CTX_free>>;

constexpr std::size_t ed25519_size = 64;
constexpr std::size_t ed25519_base64_size = 88;
constexpr std::size_t max_pem_size = 16384;

const unsigned char* octets(std::string_view text) noexcept {
    return reinterpret_cast<const unsigned char*>(text.data());
}

/// Null unless it is an Ed25519 key. OpenSSL would ask at the terminal for a password, so it is told that there is
/// none.
AsymmetricKey read_pem(std::string_view pem, decltype(&PEM_read_bio_PUBKEY) read) {
    if (pem.empty() || pem.size() > max_pem_size) return nullptr;
    const std::unique_ptr<BIO, Freed<BIO_free>> source{BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size()))};
    AsymmetricKey key{read(source.get(), nullptr, [](char*, int, int, void*) { return -1; }, nullptr)};
    ERR_clear_error();
    if (key && EVP_PKEY_get_id(key.get()) != EVP_PKEY_ED25519) return nullptr;
    return key;
}

std::string sign_with(EVP_MAC_CTX& mac, std::string_view payload) {
    std::array<unsigned char, 32> digest{};
    std::size_t size = 0;
    // With no new key, a start reuses the one that is prepared.
    PITSIDE_INVARIANT(EVP_MAC_init(&mac, nullptr, 0, nullptr) == 1 &&
                      EVP_MAC_update(&mac, octets(payload), payload.size()) == 1 &&
                      EVP_MAC_final(&mac, digest.data(), &size, digest.size()) == 1);
    constexpr std::string_view digits = "0123456789abcdef";
    std::string hex(2 * digest.size(), '0');
    for (std::size_t index = 0; index < digest.size(); ++index) {
        hex[2 * index] = digits[digest[index] >> 4];
        hex[2 * index + 1] = digits[digest[index] & 15];
    }
    return hex;
}

std::string sign_with(EVP_PKEY& key, std::string_view payload) {
    std::array<unsigned char, ed25519_size> raw{};
    std::size_t size = raw.size();
    const DigestContext context{EVP_MD_CTX_new()};
    PITSIDE_INVARIANT(EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, &key) == 1 &&
                      EVP_DigestSign(context.get(), raw.data(), &size, octets(payload), payload.size()) == 1);
    std::array<unsigned char, ed25519_base64_size + 1> text{};
    EVP_EncodeBlock(text.data(), raw.data(), raw.size());
    return {text.begin(), text.end() - 1};
}

bool verify_with(EVP_PKEY& key, std::string_view payload, std::string_view signature) {
    std::array<unsigned char, ed25519_base64_size / 4 * 3> raw{};
    if (signature.size() != ed25519_base64_size || !signature.ends_with("==") ||
        EVP_DecodeBlock(raw.data(), octets(signature), ed25519_base64_size) < 0) {
        return false;
    }
    const DigestContext context{EVP_MD_CTX_new()};
    const bool valid = EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr, &key) == 1 &&
                       EVP_DigestVerify(context.get(), raw.data(), ed25519_size, octets(payload), payload.size()) == 1;
    ERR_clear_error();
    return valid;
}

}  // namespace

/// It has one or the other.
struct SigningKey::State {
    std::unique_ptr<EVP_MAC_CTX, Freed<EVP_MAC_CTX_free>> mac;
    AsymmetricKey key;
};

SigningKey::SigningKey(std::unique_ptr<State> state) noexcept : state_{std::move(state)} {}
SigningKey::SigningKey(SigningKey&&) noexcept = default;
SigningKey& SigningKey::operator=(SigningKey&&) noexcept = default;
SigningKey::~SigningKey() = default;

SigningKey SigningKey::hmac(std::string_view secret) {
    const std::unique_ptr<EVP_MAC, Freed<EVP_MAC_free>> algorithm{EVP_MAC_fetch(nullptr, "HMAC", nullptr)};
    auto state = std::make_unique<State>();
    state->mac.reset(EVP_MAC_CTX_new(algorithm.get()));
    std::string digest = "SHA256";
    const std::array settings{OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, digest.data(), 0),
                              OSSL_PARAM_construct_end()};
    PITSIDE_INVARIANT(EVP_MAC_init(state->mac.get(), octets(secret), secret.size(), settings.data()) == 1);
    return SigningKey{std::move(state)};
}

SigningKey SigningKey::ed25519(const PublicKey& key) {
    auto state = std::make_unique<State>();
    state->key.reset(EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr, octets(key.view()), key.size()));
    return SigningKey{std::move(state)};
}

Result<SigningKey> SigningKey::from_secret(std::string_view secret) {
    if (secret.empty()) return Error{"the secret is empty"};
    if (secret.find("-----BEGIN") == std::string_view::npos) return hmac(secret);
    auto state = std::make_unique<State>();
    state->key = read_pem(secret, PEM_read_bio_PrivateKey);
    if (!state->key) return Error{"the secret is PEM, but no Ed25519 private key without a password"};
    return SigningKey{std::move(state)};
}

std::string SigningKey::sign(std::string_view payload) {
    return state_->mac ? sign_with(*state_->mac, payload) : sign_with(*state_->key, payload);
}

bool SigningKey::verify(std::string_view payload, std::string_view signature) {
    if (!state_->mac) return state_->key && verify_with(*state_->key, payload, signature);
    const std::string expected = sign(payload);
    if (signature.size() != expected.size()) return false;
    std::string given{signature};
    std::ranges::transform(given, given.begin(), [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
    return CRYPTO_memcmp(given.data(), expected.data(), expected.size()) == 0;
}

Result<PublicKey> read_public_key(std::string_view pem) {
    if (pem.find("PRIVATE KEY") != std::string_view::npos) {
        return Error{"this is a private key; `openssl pkey -pubout` writes its public half"};
    }
    const AsymmetricKey key = read_pem(pem, PEM_read_bio_PUBKEY);
    std::array<char, PublicKey::capacity> raw{};
    std::size_t size = raw.size();
    if (!key || EVP_PKEY_get_raw_public_key(key.get(), reinterpret_cast<unsigned char*>(raw.data()), &size) != 1) {
        return Error{"this is no Ed25519 public key in PEM, which starts with -----BEGIN PUBLIC KEY-----"};
    }
    return PublicKey{{raw.data(), size}};
}

}  // namespace pitside::binance
