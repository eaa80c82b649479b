#include "pitside/transport/tls/record_cipher.hpp"

#include <openssl/core_names.h>
#include <openssl/kdf.h>
#ifdef PITSIDE_HAS_IPSEC_MB
#include <intel-ipsec-mb.h>
#endif

#include <algorithm>
#include <string_view>

namespace pitside::transport {
namespace {

using openssl::raw;
using tls_record::header_size;
using tls_record::tag_size;

constexpr std::size_t iv_size = 12;
constexpr std::size_t sha256_size = 32;
constexpr std::size_t sha384_size = 48;

MutableBytes body_of(MutableBytes record) noexcept {
    return record.subspan(header_size, record.size() - header_size - tag_size);
}

OSSL_PARAM octets(const char* name, Bytes bytes) noexcept {
    return OSSL_PARAM_construct_octet_string(name, const_cast<std::byte*>(bytes.data()), bytes.size());
}

/// HKDF-Expand-Label with no context (RFC 8446, 7.1). `out` may be `secret`, which OpenSSL copies first.
void expand_label(Bytes secret, std::string_view label, MutableBytes out) noexcept {
    static EVP_KDF* const kdf = EVP_KDF_fetch(nullptr, OSSL_KDF_NAME_TLS1_3_KDF, nullptr);
    int mode = EVP_KDF_HKDF_MODE_EXPAND_ONLY;
    const char* digest = secret.size() == sha256_size ? "SHA256" : "SHA384";
    const std::array parameters{OSSL_PARAM_construct_int(OSSL_KDF_PARAM_MODE, &mode),
                                OSSL_PARAM_construct_utf8_string(OSSL_KDF_PARAM_DIGEST, const_cast<char*>(digest), 0),
                                octets(OSSL_KDF_PARAM_KEY, secret),
                                octets(OSSL_KDF_PARAM_PREFIX, as_bytes("tls13 ")),
                                octets(OSSL_KDF_PARAM_LABEL, as_bytes(label)),
                                OSSL_PARAM_construct_end()};
    EVP_KDF_CTX* context = EVP_KDF_CTX_new(kdf);
    const bool derived = EVP_KDF_derive(context, raw(out.data()), out.size(), parameters.data()) == 1;
    EVP_KDF_CTX_free(context);
    // The handshake has just used the same function, so only a lack of memory can fail it.
    PITSIDE_INVARIANT(derived);
}

#ifdef PITSIDE_HAS_IPSEC_MB

/// The library's table of routines for this CPU, or null. Those for AES-GCM keep no state in it.
const IMB_MGR* ipsec_routines() noexcept {
    static const IMB_MGR* const routines = []() -> const IMB_MGR* {
        if ((imb_get_feature_flags() & IMB_CPUFLAGS_SSE) != IMB_CPUFLAGS_SSE) return nullptr;
        IMB_MGR* manager = alloc_mb_mgr(0);
        if (manager == nullptr) return nullptr;
        init_mb_mgr_auto(manager, nullptr);
        if (imb_get_errno(manager) == 0) return manager;
        free_mb_mgr(manager);
        return nullptr;
    }();
    return routines;
}

#endif

}  // namespace

#ifdef PITSIDE_HAS_IPSEC_MB

struct RecordCipher::IpsecKey {
    static bool available() noexcept { return ipsec_routines() != nullptr; }

    void set(Bytes key) noexcept {
        const IMB_MGR& routines = *ipsec_routines();
        const bool is_short = key.size() == IMB_GCM_128_KEY_LEN;
        (is_short ? routines.gcm128_pre : routines.gcm256_pre)(key.data(), &expanded);
        decrypt = is_short ? routines.gcm128_dec : routines.gcm256_dec;
        encrypt = is_short ? routines.gcm128_enc : routines.gcm256_enc;
    }

    void run(MutableBytes record, const std::byte* nonce, std::byte* tag, bool sealing) noexcept {
        const MutableBytes body = body_of(record);
        (sealing ? encrypt : decrypt)(&expanded, &scratch, raw(body.data()), raw(body.data()), body.size(), raw(nonce),
                                      raw(record.data()), header_size, raw(tag), tag_size);
    }

    alignas(64) gcm_key_data expanded;
    gcm_context_data scratch;
    aes_gcm_enc_dec_t decrypt;
    aes_gcm_enc_dec_t encrypt;
};

#else

struct RecordCipher::IpsecKey {
    static bool available() noexcept { return false; }
    void set(Bytes) noexcept {}
    void run(MutableBytes, const std::byte*, std::byte*, bool) noexcept { PITSIDE_INVARIANT(available()); }
};

#endif

bool RecordCipher::has_ipsec_mb() noexcept { return IpsecKey::available(); }

RecordCipher::RecordCipher(TlsEngine engine, Bytes secret) : secret_size_{secret.size()} {
    PITSIDE_INVARIANT(secret.size() == sha256_size || secret.size() == sha384_size);
    if (engine == TlsEngine::ipsec_mb) {
        PITSIDE_INVARIANT(has_ipsec_mb());
        ipsec_ = std::make_unique<IpsecKey>();
    } else {
        evp_.reset(EVP_CIPHER_CTX_new());
    }
    std::ranges::copy(secret, secret_.begin());
    derive_key();
}

RecordCipher::~RecordCipher() {
    if (ipsec_) OPENSSL_cleanse(ipsec_.get(), sizeof(IpsecKey));
    OPENSSL_cleanse(secret_.data(), secret_.size());
}

bool RecordCipher::open(MutableBytes record) noexcept {
    bool authentic = false;
    if (ipsec_) [[likely]] {
        std::array<std::byte, tag_size> tag;
        ipsec_->run(record, nonce_.data(), tag.data(), false);
        authentic = CRYPTO_memcmp(tag.data(), record.last(tag_size).data(), tag_size) == 0;
    } else {
        authentic = run_evp(record, false);
    }
    ++number_;
    prepare_nonce();
    return authentic;
}

void RecordCipher::seal(MutableBytes record) noexcept {
    if (ipsec_) {
        ipsec_->run(record, nonce_.data(), record.last(tag_size).data(), true);
    } else {
        const bool sealed = run_evp(record, true);
        PITSIDE_INVARIANT(sealed);
    }
    ++number_;
    prepare_nonce();
}

void RecordCipher::update_key() noexcept {
    const MutableBytes secret{secret_.data(), secret_size_};
    expand_label(secret, "traffic upd", secret);
    derive_key();
}

void RecordCipher::derive_key() noexcept {
    const Bytes secret{secret_.data(), secret_size_};
    const bool is_short = secret_size_ == sha256_size;
    std::array<std::byte, 32> storage;
    const MutableBytes key{storage.data(), is_short ? 16U : 32U};
    expand_label(secret, "key", key);
    expand_label(secret, "iv", {iv_.data(), iv_size});
    if (ipsec_) {
        ipsec_->set(key);
    } else {
        const EVP_CIPHER* cipher = is_short ? EVP_aes_128_gcm() : EVP_aes_256_gcm();
        const bool keyed = EVP_CipherInit_ex2(evp_.get(), cipher, raw(key.data()), nullptr, 0, nullptr) == 1;
        PITSIDE_INVARIANT(keyed);
    }
    OPENSSL_cleanse(storage.data(), storage.size());
    nonce_ = iv_;
    number_ = 0;
}

// Done a record ahead, so that the cipher's first load does not wait for this store.
void RecordCipher::prepare_nonce() noexcept {
    constexpr std::size_t at = iv_size - sizeof number_;
    store(&nonce_[at], load<std::uint64_t>(&iv_[at]) ^ __builtin_bswap64(number_));
}

bool RecordCipher::run_evp(MutableBytes record, bool sealing) noexcept {
    EVP_CIPHER_CTX* cipher = evp_.get();
    const MutableBytes body = body_of(record);
    std::array tag{octets(OSSL_CIPHER_PARAM_AEAD_TAG, record.last(tag_size)), OSSL_PARAM_construct_end()};
    int written = 0;
    return EVP_CipherInit_ex2(cipher, nullptr, nullptr, raw(nonce_.data()), sealing, sealing ? nullptr : tag.data()) ==
               1 &&
           EVP_CipherUpdate(cipher, nullptr, &written, raw(record.data()), header_size) == 1 &&
           EVP_CipherUpdate(cipher, raw(body.data()), &written, raw(body.data()), static_cast<int>(body.size())) == 1 &&
           EVP_CipherFinal_ex(cipher, raw(body.data()), &written) == 1 &&
           (!sealing || EVP_CIPHER_CTX_get_params(cipher, tag.data()) == 1);
}

}  // namespace pitside::transport
