#pragma once

#include <chrono>
#include <filesystem>
#include <string>

namespace pitside::test {

struct CertificateFiles {
    std::string certificate;
    std::string key;
};

/// A new root certificate, and certificates that it signs, as PEM files in a directory.
class CertificateAuthority {
public:
    /// Makes `directory` if it is not there.
    explicit CertificateAuthority(std::filesystem::path directory);

    /// What a client must trust.
    [[nodiscard]] const std::string& ca_file() const noexcept { return root_.certificate; }

    /// `names` is a subjectAltName in OpenSSL's notation. With a negative `lifetime` it has already expired.
    [[nodiscard]] CertificateFiles issue(const std::string& names = "DNS:localhost,IP:127.0.0.1,IP:::1",
                                         std::chrono::hours lifetime = std::chrono::hours{24});

private:
    CertificateFiles next_files();

    std::filesystem::path directory_;
    int serial_ = 0;
    CertificateFiles root_;
};

}  // namespace pitside::test
