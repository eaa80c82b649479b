#pragma once

#include <memory>
#include <vector>

#include "pitside/venue/journal/atomic_file.hpp"

struct ZSTD_CCtx_s;  // NOLINT(readability-identifier-naming): zstd's own
struct ZSTD_DCtx_s;  // NOLINT(readability-identifier-naming)

namespace pitside::venue {

/// Writes one zstd frame with a checksum, which the `zstd` program can also unpack.
class Compressor {
public:
    explicit Compressor(AtomicFile& out);

    [[nodiscard]] IoResult<> append(Bytes bytes) { return compress(bytes, false); }
    [[nodiscard]] IoResult<> finish() { return compress({}, true); }

private:
    [[nodiscard]] IoResult<> compress(Bytes bytes, bool last);

    AtomicFile& out_;
    std::unique_ptr<ZSTD_CCtx_s, std::size_t (*)(ZSTD_CCtx_s*)> context_;
    std::vector<std::byte> buffer_;
};

/// Reads what a `Compressor` wrote, from front to back.
class Decompressor {
public:
    explicit Decompressor(transport::File& in);

    /// Returns how much it read, which is less than asked only at the end.
    [[nodiscard]] IoResult<std::size_t> read(MutableBytes into);

private:
    transport::File& in_;
    std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s*)> context_;
    std::vector<std::byte> buffer_;
    Bytes unread_;
    std::uint64_t offset_ = 0;
    bool ended_ = false;
};

}  // namespace pitside::venue
