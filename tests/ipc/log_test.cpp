#include "pitside/ipc/log.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <fstream>

#include "tests/ipc/rig.hpp"
#include "tests/support/environment.hpp"

namespace pitside::ipc {
namespace {

class MappedLog : public testing::Test {
protected:
    static constexpr LogOptions tiny_pages{256};
    static constexpr std::size_t longest = 256 - 48;

    /// Checks that the log is records 0 to n - 1, and returns n.
    static std::uint64_t count_records(const std::string& directory) {
        auto reader = LogReader::open(directory).or_throw();
        std::uint64_t count = 0;
        while (const auto record = reader.next().or_throw()) EXPECT_TRUE(is_record(*record, count++, longest));
        return count;
    }

    static void append(LogWriter& writer, std::uint64_t from, std::uint64_t to) {
        for (std::uint64_t n = from; n < to; ++n) writer.append(record_of(n, longest)).or_throw();
    }

    void overwrite(std::streamoff offset, char byte) const {
        std::fstream{path + "/00000000000000000000.page", std::ios::in | std::ios::out}.seekp(offset).put(byte);
    }

    test::TemporaryDirectory home;
    std::string path = home.path() / "log";
};

TEST_F(MappedLog, ReadersOfAnySpeedGetEveryRecordAcrossTinyPages) {
    constexpr std::uint64_t count = 400;
    auto writer = LogWriter::open(path, tiny_pages).or_throw();
    std::vector<std::jthread> threads;
    for (const int pause : {0, 200}) {
        threads.emplace_back([&, pause] {
            auto reader = LogReader::open(path).or_throw();
            for (std::uint64_t n = 0; n < count; ++n) {
                ASSERT_TRUE(is_record(*await([&] { return reader.next().or_throw(); }), n, longest));
                std::this_thread::sleep_for(std::chrono::microseconds{pause});
            }
        });
    }
    append(writer, 0, count / 2);
    EXPECT_TRUE(writer.prepare());
    append(writer, count / 2, count);
    EXPECT_THAT(writer.claim(longest + 1).error().message, testing::HasSubstr("209 bytes"));
}

TEST_F(MappedLog, AClaimThatIsDroppedOrCutShortLeavesNoTrace) {
    auto writer = LogWriter::open(path).or_throw();
    std::ranges::fill(writer.claim(500).or_throw(), std::byte{0x11});
    EXPECT_EQ(count_records(path), 0U);
    append(writer, 0, 1);
    EXPECT_TRUE(writer.sync());
    EXPECT_EQ(count_records(path), 1U);
}

TEST_F(MappedLog, AWriterKilledAtAnyMomentIsFollowedByTheNext) {
    ASSERT_TRUE(LogWriter::open(path, tiny_pages));
    auto follower = LogReader::open(path).or_throw();
    std::uint64_t followed = 0;
    for (int round = 0; round < 12; ++round) {
        const std::uint64_t written = count_records(path);
        Child child{[&] {
            auto writer = LogWriter::open(path, tiny_pages).or_throw();
            append(writer, written, written + 150);
            std::ranges::fill(writer.claim(64).or_throw(), std::byte{0x22});
            ::pause();
        }};
        for (; followed < written + 1 + round * round; ++followed) {
            ASSERT_TRUE(is_record(*await([&] { return follower.next().or_throw(); }), followed, longest));
        }
        EXPECT_TRUE(follower.writer_alive());
        EXPECT_THAT(LogWriter::open(path).error().message, testing::HasSubstr("has a writer already"));
        child.kill();
        EXPECT_FALSE(follower.writer_alive());
    }
}

TEST_F(MappedLog, DamageIsNamedToAReaderAndATornTailIsCutByTheNextWriter) {
    {
        auto writer = LogWriter::open(path).or_throw();
        append(writer, 0, 2);
    }
    overwrite(60, 'x');
    auto reader = LogReader::open(path).or_throw();
    EXPECT_TRUE(reader.next());
    EXPECT_THAT(reader.next().error().message, testing::EndsWith("00000000000000000000.page is damaged at byte 48"));
    auto writer = LogWriter::open(path).or_throw();
    append(writer, 1, 3);
    EXPECT_EQ(count_records(path), 3U);
    overwrite(8, 9);
    EXPECT_THAT(LogReader::open(path)->next().error().message, testing::HasSubstr("has version 9"));
}

TEST_F(MappedLog, AReaderLearnsThatItsPagesWereDropped) {
    auto writer = LogWriter::open(path, tiny_pages).or_throw();
    auto reader = LogReader::open(path).or_throw();
    append(writer, 0, 20);
    ASSERT_TRUE(writer.drop_before(writer.page()));
    EXPECT_THAT(reader.next().error().message, testing::HasSubstr("deleted before it was read"));
    EXPECT_TRUE(LogReader::open(path)->next().or_throw());
}

TEST_F(MappedLog, Version1StillOpens) {
    std::filesystem::copy("tests/ipc/fixtures/log-1", path);
    auto writer = LogWriter::open(path, tiny_pages).or_throw();
    EXPECT_EQ(count_records(path), 5U);
    append(writer, 5, 9);
    EXPECT_EQ(count_records(path), 9U);
}

}  // namespace
}  // namespace pitside::ipc
