#include "pitside/protocol/binance/signature.hpp"

// Only the older SHA-256 functions can go on from a copied state with no allocation.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>

#include "pitside/base/hex.hpp"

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

/// HMAC-SHA256 (RFC 2104), with the two blocks that depend only on the secret hashed ahead.
class Hmac {
public:
    using Hex = std::array<char, std::size_t{2} * SHA256_DIGEST_LENGTH>;

    explicit Hmac(std::string_view secret) noexcept {
        std::array<unsigned char, SHA256_CBLOCK> block{};
        if (secret.size() > block.size()) {
            SHA256(octets(secret), secret.size(), block.data());
        } else {
            std::ranges::copy(secret, block.begin());
        }
        for (const auto& [state, pad] : {std::pair{&inner_, 0x36}, std::pair{&outer_, 0x5c}}) {
            auto padded_block = block;
            for (unsigned char& byte : padded_block) byte = static_cast<unsigned char>(byte ^ pad);
            SHA256_Init(state);
            SHA256_Update(state, padded_block.data(), padded_block.size());
        }
    }

    [[nodiscard]] Hex of(std::string_view payload) const noexcept {
        const Digest inner = finish(inner_, payload.data(), payload.size());
        const Digest digest = finish(outer_, inner.data(), inner.size());
        Hex hex{};
        write_hex(hex.data(), std::as_bytes(std::span{digest}));
        return hex;
    }

private:
    using Digest = std::array<unsigned char, SHA256_DIGEST_LENGTH>;

    static Digest finish(SHA256_CTX state, const void* data, std::size_t size) noexcept {
        Digest digest{};
        SHA256_Update(&state, data, size);
        SHA256_Final(digest.data(), &state);
        return digest;
    }

    SHA256_CTX inner_{};
    SHA256_CTX outer_{};
};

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
    std::optional<Hmac> mac;
    AsymmetricKey key;
};

SigningKey::SigningKey(std::unique_ptr<State> state) noexcept : state_{std::move(state)} {}
SigningKey::SigningKey(SigningKey&&) noexcept = default;
SigningKey& SigningKey::operator=(SigningKey&&) noexcept = default;
SigningKey::~SigningKey() = default;

SigningKey SigningKey::hmac(std::string_view secret) {
    auto state = std::make_unique<State>();
    state->mac.emplace(secret);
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
    std::string signature;
    append_signature(signature, payload);
    return signature;
}

void SigningKey::append_signature(std::string& out, std::string_view payload) {
    if (state_->mac) {
        const Hmac::Hex hex = state_->mac->of(payload);
        out.append(hex.data(), hex.size());
    } else {
        out += sign_with(*state_->key, payload);
    }
}

bool SigningKey::verify(std::string_view payload, std::string_view signature) {
    if (!state_->mac) return state_->key && verify_with(*state_->key, payload, signature);
    Hmac::Hex given{};
    if (signature.size() != given.size()) return false;
    std::ranges::transform(signature, given.begin(),
                           [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
    return CRYPTO_memcmp(given.data(), state_->mac->of(payload).data(), given.size()) == 0;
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
