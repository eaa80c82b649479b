#include "pitside/transport/tls/context.hpp"

#include <fmt/core.h>
#include <openssl/err.h>

#include <algorithm>
#include <array>

#include "pitside/base/text.hpp"
#include "pitside/transport/tls/context_state.hpp"
#include "pitside/transport/tls/record_cipher.hpp"

namespace pitside::transport {
namespace {

using Context = openssl::Owned<SSL_CTX>;

constexpr std::array<std::string_view, 4> engine_names{"auto", "ipsec-mb", "evp", "openssl"};

Error file_error(std::string_view what, const std::string& path, std::string_view expected) {
    const bool unreadable = ERR_SYSTEM_ERROR(ERR_peek_error());
    const std::string cause = openssl::take_error();
    return {fmt::format("TLS {} \"{}\": {}", what, printable(path),
                        unreadable ? cause : fmt::format("expected {} ({})", expected, cause))};
}

int protocol_of(TlsVersion version) noexcept { return version == TlsVersion::v1_2 ? TLS1_2_VERSION : TLS1_3_VERSION; }

Result<Context> make_context(const SSL_METHOD* method, const TlsPolicy& policy) {
    if (policy.min_version > policy.max_version) return Error{"TLS min_version is above max_version"};
    for (const std::string& protocol : policy.alpn) {
        if (protocol.empty() || protocol.size() > 255) {
            return Error{fmt::format("ALPN protocol {} must be 1 to 255 bytes long", quote(protocol))};
        }
    }
    ERR_clear_error();
    Context context{SSL_CTX_new(method)};
    if (!context) return Error{"TLS cannot start: " + openssl::take_error()};
    SSL_CTX_set_min_proto_version(context.get(), protocol_of(policy.min_version));
    SSL_CTX_set_max_proto_version(context.get(), protocol_of(policy.max_version));
    SSL_CTX_set_options(context.get(), SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_COMPRESSION);
    // Data that was held back is written again from another buffer.
    SSL_CTX_set_mode(context.get(), SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    // OpenSSL would otherwise stop to ask for a passphrase at the terminal.
    SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return -1; });
    if (policy.cipher_suites.empty() || SSL_CTX_set_ciphersuites(context.get(), policy.cipher_suites.c_str()) != 1) {
        ERR_clear_error();
        return Error{fmt::format("{} names no TLS 1.3 cipher suite; one is TLS_AES_128_GCM_SHA256",
                                 quote(policy.cipher_suites))};
    }
    return context;
}

Status load_identity(SSL_CTX* context, const std::string& certificate_file, const std::string& key_file) {
    if (certificate_file.empty() || key_file.empty()) return Error{"TLS needs both a certificate file and a key file"};
    // The key goes first: a certificate that does not match it then evicts it, which the last check reports.
    if (SSL_CTX_use_PrivateKey_file(context, key_file.c_str(), SSL_FILETYPE_PEM) != 1) {
        return file_error("key", key_file, "a PEM private key with no passphrase");
    }
    if (SSL_CTX_use_certificate_chain_file(context, certificate_file.c_str()) != 1) {
        return file_error("certificate", certificate_file, "a PEM certificate chain");
    }
    if (SSL_CTX_check_private_key(context) != 1) {
        ERR_clear_error();
        return Error{fmt::format(R"(TLS key "{}" does not belong to the certificate "{}")", printable(key_file),
                                 printable(certificate_file))};
    }
    return {};
}

Status load_trust(SSL_CTX* context, const std::string& ca_file) {
    if (ca_file.empty()) {
        if (SSL_CTX_set_default_verify_paths(context) == 1) return {};
        return Error{"the system's trusted certificates cannot be read: " + openssl::take_error()};
    }
    if (SSL_CTX_load_verify_file(context, ca_file.c_str()) != 1) {
        return file_error("CA file", ca_file, "PEM certificates");
    }
    // Whatever the user named is trusted, even if it is not a root.
    X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context), X509_V_FLAG_PARTIAL_CHAIN);
    return {};
}

void offer_protocols(SSL_CTX* context, const std::vector<std::string>& protocols) {
    std::vector<unsigned char> list;
    for (const std::string& protocol : protocols) {
        list.push_back(static_cast<unsigned char>(protocol.size()));
        list.insert(list.end(), protocol.begin(), protocol.end());
    }
    SSL_CTX_set_alpn_protos(context, list.data(), static_cast<unsigned>(list.size()));
}

/// OpenSSL has already checked that `offered` is a well-formed list of length-prefixed names.
int select_protocol(SSL*, const unsigned char** chosen, unsigned char* chosen_size, const unsigned char* offered,
                    unsigned offered_size, void* policy) {
    for (const std::string& protocol : static_cast<const TlsPolicy*>(policy)->alpn) {
        for (unsigned at = 0; at < offered_size; at += 1U + offered[at]) {
            if (protocol != std::string_view{reinterpret_cast<const char*>(offered + at + 1), offered[at]}) continue;
            *chosen = offered + at + 1;
            *chosen_size = offered[at];
            return SSL_TLSEXT_ERR_OK;
        }
    }
    return SSL_TLSEXT_ERR_ALERT_FATAL;
}

ClientListener& listener_of(const SSL* ssl) { return *static_cast<ClientListener*>(SSL_get_app_data(ssl)); }

/// The context keeps a pointer into `settings`.
Result<Context> make_server_context(TlsServerSettings& settings) {
    auto made = make_context(TLS_server_method(), settings.policy);
    if (!made) return made;
    SSL_CTX* context = made->get();
    if (auto loaded = load_identity(context, settings.certificate_file, settings.key_file); !loaded) {
        return loaded.error();
    }
    if (!settings.client_ca_file.empty()) {
        if (auto loaded = load_trust(context, settings.client_ca_file); !loaded) return loaded.error();
        SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
    }
    SSL_CTX_set_cipher_list(context, "ECDHE+AES128+AESGCM:ECDHE+AESGCM:ECDHE+CHACHA20");
    // Resumption is by ticket alone, so a client cannot make the server remember anything.
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    constexpr std::array<unsigned char, 7> application{'p', 'i', 't', 's', 'i', 'd', 'e'};
    SSL_CTX_set_session_id_context(context, application.data(), application.size());
    if (!settings.policy.alpn.empty()) SSL_CTX_set_alpn_select_cb(context, select_protocol, &settings.policy);
    return made;
}

}  // namespace

std::string_view name_of(TlsEngine engine) noexcept { return engine_names[static_cast<std::size_t>(engine)]; }

bool is_available(TlsEngine engine) noexcept { return engine != TlsEngine::ipsec_mb || RecordCipher::has_ipsec_mb(); }

Result<TlsEngine> parse_tls_engine(std::string_view name) {
    const auto* found = std::ranges::find(engine_names, name);
    if (found != engine_names.end()) return static_cast<TlsEngine>(found - engine_names.begin());
    return Error{fmt::format("no TLS engine {}; there are auto, ipsec-mb, evp and openssl", quote(name))};
}

Result<TlsClientContext> TlsClientContext::create(const TlsClientSettings& settings) {
    TlsEngine engine = settings.engine;
    if (engine == TlsEngine::automatic)
        engine = is_available(TlsEngine::ipsec_mb) ? TlsEngine::ipsec_mb : TlsEngine::evp;
    if (!is_available(engine)) return Error{"the TLS engine ipsec-mb is not in this build, or this CPU lacks AES-NI"};

    auto made = make_context(TLS_client_method(), settings.policy);
    if (!made) return made.error();
    SSL_CTX* context = made->get();
    if (settings.verify) {
        if (auto loaded = load_trust(context, settings.ca_file); !loaded) return loaded.error();
        SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
    }
    if (!settings.certificate_file.empty() || !settings.key_file.empty()) {
        if (auto loaded = load_identity(context, settings.certificate_file, settings.key_file); !loaded) {
            return loaded.error();
        }
    }
    offer_protocols(context, settings.policy.alpn);
    if (settings.cached_sessions > 0) {
        SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_CLIENT | SSL_SESS_CACHE_NO_INTERNAL);
        SSL_CTX_sess_set_new_cb(context, [](SSL* ssl, SSL_SESSION* session) {
            listener_of(ssl).on_ticket(*session);
            return 0;
        });
    }
    if (engine != TlsEngine::openssl) {
        SSL_CTX_set_keylog_callback(context,
                                    [](const SSL* ssl, const char* line) { listener_of(ssl).on_key_log(line); });
    }
    return TlsClientContext{std::shared_ptr<State>{
        new State{std::move(*made), engine, settings.policy.alpn, TicketCache{settings.cached_sessions}}}};
}

Result<TlsServerContext> TlsServerContext::create(const TlsServerSettings& settings) {
    TlsServerContext server{std::make_shared<State>()};
    server.state_->settings = settings;
    if (auto loaded = server.reload(); !loaded) return loaded.error();
    return server;
}

Status TlsServerContext::reload() {
    auto made = make_server_context(state_->settings);
    if (!made) return made.error();
    const std::lock_guard lock{state_->mutex};
    state_->context = std::move(*made);
    return {};
}

}  // namespace pitside::transport
