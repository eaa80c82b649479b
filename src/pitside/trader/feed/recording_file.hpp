#pragma once

#include <memory>

#include "pitside/base/descriptor.hpp"
#include "pitside/base/line_reader.hpp"

// The files of a recording. Every call blocks.
namespace pitside::feed::recording {

/// Reads lines, whether they are compressed or not.
class FileReader {
public:
    /// "-" is standard input.
    [[nodiscard]] static Result<std::unique_ptr<FileReader>> open(const std::string& path);
    ~FileReader();

    /// Nothing at the end. The line lives until the next call.
    [[nodiscard]] Result<std::optional<std::string_view>> next();

    /// The cause, placed at the last line.
    [[nodiscard]] Error error(std::string_view cause) const { return lines_.error(cause); }

private:
    struct Input;
    FileReader(std::string name, Descriptor file);

    std::unique_ptr<Input> input_;
    LineReader lines_;
};

/// Each piece is a zstd frame of its own if the name ends in `.zst`, so a file is whole after any of them.
class FileWriter {
public:
    /// It never overwrites a file that holds anything.
    [[nodiscard]] static Result<FileWriter> create(const std::string& path);

    [[nodiscard]] Status append(std::string_view text);
    [[nodiscard]] Status sync();

private:
    FileWriter(std::string path, Descriptor file) noexcept : path_{std::move(path)}, file_{std::move(file)} {}

    std::string path_;
    Descriptor file_;
};

}  // namespace pitside::feed::recording
