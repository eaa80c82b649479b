#include <gtest/gtest.h>

#include <cerrno>
#include <set>

#include "tests/sim/world/process.hpp"

namespace pitside::sim {
namespace {

using Access = transport::OpenOptions::Access;
using Outcomes = std::set<std::string>;

struct Site {
    explicit Site(std::uint64_t seed) : world{seed} {}

    std::unique_ptr<transport::File> open(const std::string& path) const {
        return process->disk().open(path, {.access = Access::create}).or_throw();
    }

    void cut_power() {
        machine.cut_power();
        process = &machine.start_process();
    }

    /// The first byte of each sector, with a dot for a zero.
    std::string sketch(const std::string& path) const {
        std::string text(8 * Contents::sector_size, '\0');
        text.resize(*open(path)->read_at(0, std::as_writable_bytes(std::span{text})));
        std::string sketch;
        for (std::size_t at = 0; at < text.size(); at += Contents::sector_size) sketch += text[at] ? text[at] : '.';
        return sketch;
    }

    World world;
    Network network{world, {.loss_percent = 5, .split_percent = 50, .window = 1000}};
    Machine machine{world, network, 1};
    Machine other{world, network, 2};
    Process* process = &machine.start_process();
};

/// All that comes of a trial over many seeds.
Outcomes outcomes_of(FunctionRef<std::string(Site&)> trial) {
    Outcomes outcomes;
    for (std::uint64_t seed = 0; seed < 300; ++seed) {
        Site site{seed};
        outcomes.insert(trial(site));
    }
    return outcomes;
}

void write_sectors(transport::File& file, std::size_t count, char filler) {
    file.write_at(0, as_bytes(std::string(count * Contents::sector_size, filler))).or_throw();
}

/// Two sectors of `a` that are durable, and two of `b` over them that are not.
std::unique_ptr<transport::File> overwritten_file(Site& site) {
    auto file = site.open("/f");
    write_sectors(*file, 2, 'a');
    file->sync().or_throw();
    site.process->disk().sync_directory("/").or_throw();
    write_sectors(*file, 2, 'b');
    return file;
}

TEST(SimulatedDisk, APowerCutLosesTearsOrReordersWhatWasNotSynced) {
    const auto trial = [](Site& site) {
        overwritten_file(site);
        site.cut_power();
        return site.sketch("/f");
    };
    EXPECT_EQ(outcomes_of(trial), (Outcomes{"aa", "ab", "ba", "bb"}));
}

TEST(SimulatedDisk, AKillLosesNothingAndFreesTheLocks) {
    Site site{1};
    const auto file = overwritten_file(site);
    ASSERT_TRUE(file->lock());
    EXPECT_EQ(site.open("/f")->lock().error().code, EWOULDBLOCK);
    site.process->kill();
    EXPECT_FALSE(file->write_at(0, as_bytes("late")));
    site.process = &site.machine.start_process();
    EXPECT_EQ(site.sketch("/f"), "bb");
    EXPECT_TRUE(site.open("/f")->lock());
}

TEST(SimulatedDisk, ARenameIsAtomicButDurableOnlyWithItsDirectory) {
    for (const bool synced : {false, true}) {
        const auto trial = [synced](Site& site) {
            overwritten_file(site);
            site.process->disk().rename("/f", "/g").or_throw();
            if (synced) site.process->disk().sync_directory("/").or_throw();
            site.cut_power();
            const auto names = site.process->disk().list("/").or_throw();
            return names.size() == 1 ? names.front() : "neither or both";
        };
        EXPECT_EQ(outcomes_of(trial), (synced ? Outcomes{"g"} : Outcomes{"f", "g"}));
    }
}

TEST(SimulatedDisk, ASyncThatSucceedsDoesNotMakeUpForOneThatFailed) {
    const auto trial = [](Site& site) {
        const auto file = overwritten_file(site);
        site.machine.volume().fail_sync(1);
        EXPECT_EQ(file->sync().error().code, EIO);
        EXPECT_TRUE(file->sync());
        EXPECT_EQ(site.sketch("/f"), "bb");
        site.cut_power();
        return site.sketch("/f");
    };
    EXPECT_TRUE(outcomes_of(trial).contains("aa"));
}

TEST(SimulatedDisk, AFullOneTakesWhatFits) {
    Site site{1};
    const auto file = overwritten_file(site);
    site.machine.volume().set_room(Contents::sector_size);
    EXPECT_EQ(file->write_at(0, as_bytes(std::string(4 * Contents::sector_size, 'c'))).error().code, ENOSPC);
    EXPECT_EQ(site.sketch("/f"), "ccc");
}

TEST(SimulatedLoop, AWriteWithASyncIsDurableWhenItCompletes) {
    const auto trial = [](Site& site) {
        const auto file = overwritten_file(site);
        bool written = false;
        site.process->write(*file, 0, as_bytes("c"), transport::Sync::yes,
                            [&](const IoResult<>& result) { written = static_cast<bool>(result); });
        EXPECT_TRUE(site.world.run_until([&] { return written; }, 1s));
        site.cut_power();
        return site.sketch("/f");
    };
    EXPECT_EQ(outcomes_of(trial), Outcomes{"cb"});
}

TEST(SimulatedLoop, AFuseEndsTheProcessInTheMiddleOfOffloadedWork) {
    Site site{1};
    bool done = false;
    site.process->set_fuse(2, [&] { site.process->kill(); });
    const auto work = [&] {
        for (const char* const path : {"/first", "/second"}) std::ignore = site.process->disk().make_directory(path, 0);
    };
    site.process->offload(work, [&] { done = true; });
    site.world.run_for(1s);
    EXPECT_FALSE(done);
    EXPECT_TRUE(site.machine.volume().find("/first"));
    EXPECT_FALSE(site.machine.volume().find("/second"));
}

struct Talker final : SocketHandler {
    void on_data(MutableBytes bytes) override {
        heard += as_text(bytes);
        ++pieces;
    }
    void on_end(int error) override { end = error; }

    SocketId socket;
    std::string heard;
    std::size_t pieces = 0;
    std::optional<int> end;
};

struct SimulatedNetwork : testing::Test, Site {
    SimulatedNetwork() : Site{7} {
        const auto accept = [this](SocketId socket, const Address& /*peer*/) {
            server.socket = socket;
            return &server;
        };
        process->listen({.port = 80}, {}, accept).or_throw();
        client.socket = caller.connect(machine.address(80), {}, {}, client);
        world.run_for(5s);
    }

    Process& caller = other.start_process();
    Talker client;
    Talker server;
};

TEST_F(SimulatedNetwork, HoldsASenderBackAndThenDeliversInOrderAndInPieces) {
    std::string text;
    for (int number = 0; number < 2000; ++number) text += std::to_string(number);
    process->pause(server.socket);
    caller.send(client.socket, as_bytes(text));
    world.run_for(5s);
    EXPECT_EQ(caller.queued_bytes(client.socket), text.size() - network.options().window);

    caller.close(client.socket, 1min);
    process->resume(server.socket);
    world.run_for(1min);
    EXPECT_EQ(server.heard, text);
    EXPECT_GT(server.pieces, text.size() / network.options().window + 1);
    EXPECT_EQ(server.end, 0);
}

TEST_F(SimulatedNetwork, APeerHearsOfAPowerCutOnlyBySendingOnceTheMachineIsBack) {
    machine.cut_power();
    caller.send(client.socket, as_bytes("hello"));
    world.run_for(1min);
    EXPECT_FALSE(client.end);
    process = &machine.start_process();
    world.run_for(5s);
    EXPECT_EQ(client.end, ECONNRESET);
}

TEST_F(SimulatedNetwork, AKilledProcessClosesItsSocketsAndItsPort) {
    process->kill();
    Talker late;
    caller.connect(machine.address(80), {}, {}, late);
    world.run_for(5s);
    EXPECT_EQ(client.end, 0);
    EXPECT_EQ(late.end, ECONNREFUSED);
}

}  // namespace
}  // namespace pitside::sim
