#pragma once

#include "pitside/base/descriptor.hpp"
#include "pitside/transport/io/disk.hpp"

namespace pitside::transport {

/// A file of `system_disk()`.
class SystemFile final : public File {
public:
    SystemFile(Descriptor descriptor, std::string path) noexcept
        : descriptor_{std::move(descriptor)}, path_{std::move(path)} {}

    [[nodiscard]] const std::string& path() const noexcept override { return path_; }
    IoResult<std::uint64_t> size() override;
    IoResult<std::size_t> read_at(std::uint64_t offset, MutableBytes into) override;
    IoResult<> write_at(std::uint64_t offset, Bytes bytes) override;
    IoResult<> sync() override;
    IoResult<> lock() override;

    [[nodiscard]] int descriptor() const noexcept { return descriptor_.get(); }

private:
    Descriptor descriptor_;
    std::string path_;
};

}  // namespace pitside::transport
