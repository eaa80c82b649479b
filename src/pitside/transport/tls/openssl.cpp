#include "pitside/transport/tls/openssl.hpp"

#include <openssl/err.h>

#include <system_error>

namespace pitside::transport::openssl {

std::string take_error() {
    const unsigned long code = ERR_get_error();
    ERR_clear_error();
    if (ERR_SYSTEM_ERROR(code)) return std::generic_category().message(ERR_GET_REASON(code));
    if (ERR_GET_LIB(code) == ERR_LIB_SSL) {
        switch (ERR_GET_REASON(code)) {
        case SSL_R_WRONG_VERSION_NUMBER: return "the peer sent something that is not TLS";
        case SSL_R_HTTP_REQUEST: return "the peer sent plain HTTP to a TLS port";
        default: break;
        }
    }
    const char* reason = ERR_reason_error_string(code);
    return reason != nullptr ? reason : "OpenSSL gave no reason";
}

}  // namespace pitside::transport::openssl
