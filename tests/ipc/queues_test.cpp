#include <gmock/gmock.h>

#include <algorithm>
#include <fstream>

#include "pitside/ipc/broadcast_ring.hpp"
#include "pitside/ipc/latest.hpp"
#include "pitside/ipc/spsc_byte_ring.hpp"
#include "pitside/ipc/spsc_ring.hpp"

#include "tests/ipc/rig.hpp"

namespace pitside::ipc {
namespace {

using testing::HasSubstr;

/// Several cache lines that all hold one number, so that a torn copy shows.
struct Wide {
    std::array<std::uint64_t, 25> words{};

    Wide() = default;
    explicit Wide(std::uint64_t number) { words.fill(number); }
    [[nodiscard]] bool is(std::uint64_t number) const { return words == Wide{number}.words; }
};

TEST(SpscRing, RefusesWhenFullAndShowsOnlyWhatIsCommitted) {
    auto writer = SpscWriter<int>::create({}, 3).or_throw();
    auto reader = writer.reader();
    *writer.claim() = 7;
    EXPECT_EQ(reader.front(), nullptr);
    for (int i = 0; i < 4; ++i) EXPECT_TRUE(writer.push(i));
    EXPECT_EQ(writer.claim(), nullptr);
    EXPECT_EQ(*reader.front(), 0);
    reader.pop();
    EXPECT_TRUE(writer.push(4));
}

TEST(SpscRing, CarriesEveryItemInOrderBetweenThreads) {
    constexpr std::uint64_t count = 20'000;
    auto writer = SpscWriter<Wide>::create({}, 64).or_throw();
    auto reader = writer.reader();
    const std::jthread thread{[&] {
        for (std::uint64_t n = 0; n < count; ++n) await([&] { return writer.push(Wide{n}); });
    }};
    std::uint64_t right = 0;
    for (std::uint64_t n = 0; n < count; ++n, reader.pop())
        right += await([&] { return reader.front(); })->is(n) ? 1 : 0;
    EXPECT_EQ(right, count);
}

TEST(SpscRing, HasOneReaderAtATimeAndTheNextGoesOnFromThere) {
    const std::string name = unique_name();
    auto writer = SpscWriter<int>::create({name}, 4).or_throw();
    ASSERT_TRUE(writer.push(1) && writer.push(2));
    {
        auto first = SpscReader<int>::open({name}).or_throw();
        EXPECT_THAT(SpscReader<int>::open({name}).error().message, HasSubstr("its one reader"));
        first.pop();
    }
    EXPECT_EQ(*SpscReader<int>::open({name}).or_throw().front(), 2);
}

TEST(SpscByteRing, CarriesRecordsOfEverySizeRoundATinyRing) {
    constexpr std::uint64_t count = 5'000;
    auto writer = SpscByteWriter::create({}, 512).or_throw();
    auto reader = writer.reader();
    const std::size_t longest = writer.max_record_size();
    EXPECT_FALSE(writer.claim(longest + 1));
    const std::jthread thread{[&] {
        for (std::uint64_t n = 0; n < count; ++n) {
            const auto record = record_of(n, longest);
            std::ranges::copy(record, await([&] { return writer.claim(longest); })->begin());
            writer.commit(record.size());
        }
    }};
    std::uint64_t right = 0;
    for (std::uint64_t n = 0; n < count; ++n, reader.pop()) {
        right += is_record(*await([&] { return reader.front(); }), n, longest) ? 1 : 0;
    }
    EXPECT_EQ(right, count);
}

TEST(SpscByteRing, AWriterKilledInARecordLeavesTheOnesBefore) {
    const std::string name = unique_name();
    Child child{[&] {
        auto writer = SpscByteWriter::create({name}, 4096).or_throw();
        (void)writer.push(as_bytes("whole"));
        std::ranges::fill(*writer.claim(100), std::byte{0xff});
        (void)::raise(SIGKILL);
    }};
    auto reader = *await([&] { return SpscByteReader::open({name}); });
    await([&] { return !reader.writer_alive(); });
    EXPECT_EQ(as_text(reader.front().value()), "whole");
    reader.pop();
    EXPECT_FALSE(reader.front());
    EXPECT_TRUE(SpscByteWriter::create({name}, 4096)) << "a dead writer's name is free";
}

TEST(BroadcastRing, AnOverrunReaderGetsTheNewestRecordAndTheCountThatItMissed) {
    auto writer = BroadcastWriter::create({}, 1024).or_throw();
    writer.write(as_bytes("before the readers"));
    auto slow = writer.reader();
    auto prompt = writer.reader();
    for (std::uint64_t n = 1; n <= 100; ++n) {
        ASSERT_TRUE(writer.write(record_of(n, 100)));
        const auto record = prompt.next().value();
        EXPECT_TRUE(record.missed == 0 && is_record(record.bytes, n, 100));
    }
    const auto record = slow.next().value();
    EXPECT_TRUE(is_record(record.bytes, 100, 100));
    EXPECT_EQ(record.missed, 99U);
    EXPECT_FALSE(slow.next());
    EXPECT_FALSE(writer.write(std::vector<std::byte>(writer.max_record_size() + 1)));
}

TEST(BroadcastRing, OldBytesNeverPassForANewRecord) {
    auto writer = BroadcastWriter::create({}, 1024).or_throw();
    auto reader = writer.reader();
    for (std::uint64_t n = 1; n <= 2000; ++n) {
        // Full of the numbers that records will have when the ring comes round.
        const std::vector<std::uint64_t> words(1 + n * n % 14, n + 8 + n % 7);
        writer.write(std::as_bytes(std::span{words}));
        ASSERT_EQ(reader.next().value().bytes.size(), words.size() * 8);
        ASSERT_FALSE(reader.next()) << n;
    }
}

/// Reads up to record `last`, and returns whether each was whole and each miss was counted.
bool follow(BroadcastReader& reader, std::uint64_t last, bool lagging) {
    for (std::uint64_t number = 0; number < last;) {
        const auto record = *await([&] { return reader.next(); });
        number += record.missed + 1;
        if (!is_record(record.bytes, number, 200)) return false;
        if (lagging) std::this_thread::sleep_for(std::chrono::microseconds{100});
    }
    return true;
}

TEST(BroadcastRing, ReadersOfAnySpeedNeverSeeATornRecord) {
    constexpr std::uint64_t count = 50'000;
    auto writer = BroadcastWriter::create({}, 2048).or_throw();
    std::vector<std::jthread> threads;
    for (const bool lagging : {false, true, false}) {
        threads.emplace_back(
            [lagging, reader = writer.reader()]() mutable { EXPECT_TRUE(follow(reader, count, lagging)); });
    }
    for (std::uint64_t n = 1; n <= count; ++n) writer.write(record_of(n, 200));
}

TEST(BroadcastRing, AWriterKilledAtAnyMomentIsNoticedAndLeavesOnlyWholeRecords) {
    const std::string name = unique_name();
    for (int round = 0; round < 10; ++round) {
        Child child{[&] {
            auto writer = BroadcastWriter::create({name}, 1 << 16).or_throw();
            for (Wide wide{1};; wide = Wide{wide.words[0] + 1}) writer.write(std::as_bytes(std::span{wide.words}));
        }};
        auto reader = *await([&] {
            auto opened = BroadcastReader::open({name});
            return opened && opened->writer_alive() ? std::optional{*std::move(opened)} : std::nullopt;
        });
        auto record = await([&] { return reader.next(); });
        child.kill();
        EXPECT_FALSE(reader.writer_alive());
        for (; record; record = reader.next()) {
            ASSERT_TRUE(load<Wide>(record->bytes.data()).is(load<std::uint64_t>(record->bytes.data())));
        }
    }
    EXPECT_TRUE(BroadcastWriter::create({name}, 1024));
}

TEST(Latest, NeverReadsTornAndCountsItsVersions) {
    constexpr std::uint64_t count = 100'000;
    auto writer = LatestWriter<Wide>::create({}, 2).or_throw();
    const auto reader = writer.reader();
    EXPECT_FALSE(reader.read(1));
    const std::jthread thread{[&] {
        for (std::uint64_t n = 1; n <= count; ++n) writer.write(1, Wide{n});
    }};
    for (std::uint64_t seen = 0; seen < count;) {
        const auto reading = *await([&] { return reader.read(1, seen); });
        ASSERT_TRUE(reading.version > seen && reading.value.is(reading.version));
        seen = reading.version;
    }
    EXPECT_FALSE(reader.read(0));
}

TEST(Latest, AWriterKilledInAValueHoldsNoReaderUp) {
    const std::string name = unique_name();
    for (int round = 0; round < 10; ++round) {
        Child child{[&] {
            auto writer = LatestWriter<Wide>::create({name}).or_throw();
            for (std::uint64_t n = 1;; ++n) writer.write(0, Wide{n});
        }};
        const auto reader = *await([&] {
            auto opened = LatestReader<Wide>::open({name});
            return opened && opened->writer_alive() && opened->read(0) ? std::optional{*std::move(opened)}
                                                                       : std::nullopt;
        });
        child.kill();
        const auto reading = reader.read(0).value();
        EXPECT_TRUE(reading.value.is(reading.version));
    }
    EXPECT_TRUE(LatestWriter<Wide>::create({name}));
}

TEST(Segment, RefusesWhatIsNotTheQueueThatWasAskedFor) {
    const std::string name = unique_name();
    EXPECT_THAT(LatestReader<int>::open({name}).error().message, HasSubstr("No such file"));
    const auto writer = LatestWriter<int>::create({name, 3}).or_throw();
    EXPECT_THAT(LatestWriter<int>::create({name}).error().message, HasSubstr("has a writer already"));
    EXPECT_THAT(LatestReader<int>::open({name, 4}).error().message, HasSubstr("schema is 3, not 4"));
    EXPECT_THAT(LatestReader<char>::open({name, 3}).error().message, HasSubstr("4 bytes, not 1"));
    EXPECT_THAT(BroadcastReader::open({name, 3}).error().message, HasSubstr("another kind"));
    std::fstream{"/dev/shm/pitside." + name, std::ios::in | std::ios::out}.seekp(8).put(2);
    EXPECT_THAT(LatestReader<int>::open({name, 3}).error().message, HasSubstr("version 2"));
    EXPECT_THAT(LatestWriter<int>::create({"../up"}).error().message, HasSubstr("no name for shared memory"));
    EXPECT_THAT(SpscWriter<int>::create({}, 0).error().message, HasSubstr("out of range"));
    EXPECT_THAT(BroadcastWriter::create({}, std::size_t{1} << 40).error().message, HasSubstr("out of range"));
}

TEST(Segment, AWriterThatEndsIsNoticedAndGivesUpItsName) {
    const std::string name = unique_name();
    std::optional writer{LatestWriter<int>::create({name}).or_throw()};
    const auto by_name = LatestReader<int>::open({name}).or_throw();
    const auto by_thread = writer->reader();
    writer->write(0, 5);
    EXPECT_TRUE(by_name.writer_alive() && by_thread.writer_alive());
    writer.reset();
    EXPECT_FALSE(by_name.writer_alive() || by_thread.writer_alive());
    EXPECT_EQ(by_name.read(0).value().value, 5);
    EXPECT_FALSE(LatestReader<int>::open({name}));
}

}  // namespace
}  // namespace pitside::ipc
