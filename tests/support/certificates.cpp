#include "tests/support/certificates.hpp"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <memory>
#include <stdexcept>

namespace pitside::test {
namespace {

using Key = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using Certificate = std::unique_ptr<X509, decltype(&X509_free)>;
using File = std::unique_ptr<BIO, decltype(&BIO_free)>;

void require(bool succeeded) {
    if (!succeeded) throw std::runtime_error{"OpenSSL could not make a test certificate"};
}

File open(const std::string& path, const char* mode) {
    File file{BIO_new_file(path.c_str(), mode), BIO_free};
    require(file != nullptr);
    return file;
}

Key new_key() { return {EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free}; }

Certificate draft(const Key& key, const std::string& subject, int serial, std::chrono::seconds lifetime) {
    Certificate certificate{X509_new(), X509_free};
    X509* x509 = certificate.get();
    X509_set_version(x509, X509_VERSION_3);
    ASN1_INTEGER_set(X509_get_serialNumber(x509), serial);
    X509_gmtime_adj(X509_getm_notBefore(x509), -std::chrono::seconds{std::chrono::days{30}}.count());
    X509_gmtime_adj(X509_getm_notAfter(x509), lifetime.count());
    X509_NAME_add_entry_by_txt(X509_get_subject_name(x509), "CN", MBSTRING_ASC,
                               reinterpret_cast<const unsigned char*>(subject.c_str()), -1, -1, 0);
    require(X509_set_pubkey(x509, key.get()) == 1);
    return certificate;
}

void extend(const Certificate& certificate, int name, const char* value) {
    X509_EXTENSION* extension = X509V3_EXT_conf_nid(nullptr, nullptr, name, value);
    require(extension != nullptr);
    X509_add_ext(certificate.get(), extension, -1);
    X509_EXTENSION_free(extension);
}

void sign(const Certificate& certificate, const Certificate& issuer, const Key& issuer_key) {
    X509_set_issuer_name(certificate.get(), X509_get_subject_name(issuer.get()));
    require(X509_sign(certificate.get(), issuer_key.get(), EVP_sha256()) > 0);
}

void save(const CertificateFiles& files, const Certificate& certificate, const Key& key) {
    require(PEM_write_bio_X509(open(files.certificate, "w").get(), certificate.get()) == 1);
    require(PEM_write_bio_PrivateKey(open(files.key, "w").get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr) ==
            1);
}

}  // namespace

CertificateAuthority::CertificateAuthority(std::filesystem::path directory)
    : directory_{std::move(directory)}, root_{next_files()} {
    std::filesystem::create_directories(directory_);
    const Key key = new_key();
    const Certificate root = draft(key, "Pitside test root", serial_, std::chrono::days{2});
    extend(root, NID_basic_constraints, "critical,CA:TRUE");
    extend(root, NID_key_usage, "critical,keyCertSign");
    sign(root, root, key);
    save(root_, root, key);
}

CertificateFiles CertificateAuthority::issue(const std::string& names, std::chrono::hours lifetime) {
    const Certificate root{PEM_read_bio_X509(open(root_.certificate, "r").get(), nullptr, nullptr, nullptr), X509_free};
    const Key root_key{PEM_read_bio_PrivateKey(open(root_.key, "r").get(), nullptr, nullptr, nullptr), EVP_PKEY_free};
    CertificateFiles files = next_files();
    const Key key = new_key();
    const Certificate leaf = draft(key, "Pitside test", serial_, lifetime);
    extend(leaf, NID_subject_alt_name, names.c_str());
    sign(leaf, root, root_key);
    save(files, leaf, key);
    return files;
}

CertificateFiles CertificateAuthority::next_files() {
    const std::string stem = directory_ / std::to_string(++serial_);
    return {stem + ".crt", stem + ".key"};
}

}  // namespace pitside::test
