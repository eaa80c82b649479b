#include "pitside/transport/tls/byte_bio.hpp"

#include <algorithm>

namespace pitside::transport {
namespace {

BioEnds& ends_of(BIO* bio) noexcept { return *static_cast<BioEnds*>(BIO_get_data(bio)); }

int read_input(BIO* bio, char* to, std::size_t wanted, std::size_t* taken) {
    BIO_clear_retry_flags(bio);
    MutableBytes* input = ends_of(bio).input;
    *taken = input != nullptr ? std::min(wanted, input->size()) : 0;
    if (*taken == 0) {
        BIO_set_retry_read(bio);
        return 0;
    }
    std::memcpy(to, input->data(), *taken);
    *input = input->subspan(*taken);
    return 1;
}

int write_wire(BIO* bio, const char* from, std::size_t size, std::size_t* written) {
    if (const auto* wire = ends_of(bio).wire) (*wire)(as_bytes({from, size}));
    *written = size;
    return 1;
}

const BIO_METHOD* method() noexcept {
    static const BIO_METHOD* const shared = [] {
        BIO_METHOD* made = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "pitside");
        PITSIDE_INVARIANT(made != nullptr);
        BIO_meth_set_read_ex(made, read_input);
        BIO_meth_set_write_ex(made, write_wire);
        BIO_meth_set_ctrl(made, [](BIO*, int command, long, void*) -> long { return command == BIO_CTRL_FLUSH; });
        return made;
    }();
    return shared;
}

}  // namespace

bool attach_bio(SSL& ssl, BioEnds& ends) noexcept {
    BIO* bio = BIO_new(method());
    if (bio == nullptr) return false;
    BIO_set_data(bio, &ends);
    BIO_set_init(bio, 1);
    SSL_set_bio(&ssl, bio, bio);
    return true;
}

}  // namespace pitside::transport
