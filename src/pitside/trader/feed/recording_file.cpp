#include "pitside/trader/feed/recording_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <zstd.h>

#include <cerrno>
#include <cstring>

#include "pitside/base/text.hpp"
#include "pitside/trader/feed/options.hpp"

namespace pitside::feed::recording {
namespace {

/// Room for the largest message in hex.
constexpr std::size_t longest_line = 2 * max_message_size + 4096;

Error cannot(std::string_view verb, std::string_view path) {
    const int cause = errno;
    return {fmt::format("cannot {} {}: {}", verb, printable(path), std::strerror(cause))};
}

}  // namespace

struct FileReader::Input {
    Descriptor file;
    std::string buffer = std::string(1 << 16, '\0');
    std::string_view unread;
    bool begun = false;
    std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> zstd{nullptr, ZSTD_freeDCtx};
    bool in_frame = false;
    /// It ends the input.
    std::optional<std::string> fault;

    std::size_t read(std::span<char> room) {
        if (!std::exchange(begun, true)) look_at_start();
        if (fault) return 0;
        if (zstd) return decompress(room);
        if (unread.empty()) fill();
        const std::size_t size = unread.copy(room.data(), room.size());
        unread.remove_prefix(size);
        return size;
    }

    bool fill() {
        const ssize_t size = ::read(file.get(), buffer.data(), buffer.size());
        if (size < 0) fault = std::strerror(errno);
        unread = {buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
        return size > 0;
    }

    void look_at_start() {
        fill();
        if (unread.starts_with("\x28\xb5\x2f\xfd")) zstd.reset(ZSTD_createDCtx());
        if (unread.starts_with("\x1f\x8b")) fault = "the file is in gzip: unpack it, or use zstd";
    }

    std::size_t decompress(std::span<char> room) {
        ZSTD_outBuffer out{room.data(), room.size(), 0};
        for (bool more = true; out.pos == 0 && more;) {
            more = !unread.empty() || fill();
            if (!more && !in_frame) break;
            ZSTD_inBuffer in{unread.data(), unread.size(), 0};
            const std::size_t result = ZSTD_decompressStream(zstd.get(), &out, &in);
            if (ZSTD_isError(result) != 0) {
                fault = fmt::format("the zstd data is damaged: {}", ZSTD_getErrorName(result));
                return 0;
            }
            unread.remove_prefix(in.pos);
            in_frame = result != 0;
        }
        if (out.pos == 0 && in_frame && !fault) fault = "the zstd data is cut short";
        return out.pos;
    }
};

Result<std::unique_ptr<FileReader>> FileReader::open(const std::string& path) {
    Descriptor file{path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
    if (!file) return cannot("read", path);
    return std::unique_ptr<FileReader>{new FileReader{path == "-" ? "stdin" : path, std::move(file)}};
}

FileReader::FileReader(std::string name, Descriptor file)
    : input_{new Input{std::move(file)}},
      lines_{std::move(name), [this](std::span<char> room) { return input_->read(room); }, longest_line} {}

FileReader::~FileReader() = default;

Result<std::optional<std::string_view>> FileReader::next() {
    auto line = lines_.next();
    if (input_->fault) return error(*input_->fault);
    return line;
}

Result<FileWriter> FileWriter::create(const std::string& path) {
    Descriptor file{::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)};
    struct stat status{};
    if (!file || ::fstat(file.get(), &status) != 0) return cannot("write", path);
    if (S_ISREG(status.st_mode) && status.st_size > 0) {
        return Error{printable(path) + " exists already: give another name, or remove it"};
    }
    return FileWriter{path, std::move(file)};
}

Status FileWriter::append(std::string_view text) {
    std::string frame;
    if (path_.ends_with(".zst") && !text.empty()) {
        const std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> zstd{ZSTD_createCCtx(), ZSTD_freeCCtx};
        ZSTD_CCtx_setParameter(zstd.get(), ZSTD_c_checksumFlag, 1);
        frame.resize(ZSTD_compressBound(text.size()));
        const std::size_t size = ZSTD_compress2(zstd.get(), frame.data(), frame.size(), text.data(), text.size());
        if (ZSTD_isError(size) != 0) return Error{fmt::format("cannot compress: {}", ZSTD_getErrorName(size))};
        text = {frame.data(), size};
    }
    while (!text.empty()) {
        const ssize_t written = ::write(file_.get(), text.data(), text.size());
        if (written < 0) return cannot("write", path_);
        text.remove_prefix(written);
    }
    return {};
}

Status FileWriter::sync() {
    // A pipe or a terminal has nothing to sync.
    return ::fdatasync(file_.get()) == 0 || errno == EINVAL ? Status{} : cannot("sync", path_);
}

}  // namespace pitside::feed::recording
