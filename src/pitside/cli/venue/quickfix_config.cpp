#include "pitside/cli/venue/quickfix_config.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "pitside/protocol/fix/dictionary.hpp"

namespace pitside::cli {
namespace {

void write_text_file(const std::filesystem::path& path, std::string_view text) {
    std::ofstream file{path};
    if (!(file << text).flush()) throw std::runtime_error{"cannot write " + path.string()};
}

}  // namespace

QuickfixConfig QuickfixConfig::write(const sandbox::PracticeVenue& practice) {
    namespace fs = std::filesystem;
    const fs::path folder = fs::absolute(practice.directory().data().path("fix"));
    const fs::path dictionary = folder / "pitside-fix44.xml";
    const transport::Address address = practice.node().local_fix_address().value_or(transport::Address{});
    const auto keys = practice.credentials(Rights::trade);

    QuickfixConfig config{.address = to_string(address), .path = folder / "quickfix.cfg"};
    std::string host = config.address.substr(0, config.address.rfind(':'));
    std::erase_if(host, [](char character) { return character == '[' || character == ']'; });
    config.text = fmt::format(R"([DEFAULT]
ConnectionType=initiator
BeginString=FIX.4.4
SenderCompID=CLIENT
SocketConnectHost={0}
SocketConnectPort={1}{2}
HeartBtInt=30
ReconnectInterval=1
StartTime=00:00:00
EndTime=00:00:00
NonStopSession=Y
DataDictionary={3}
FileStorePath={4}
Username={5}
Password={6}
LogonTag=553={5}
LogonTag1=554={6}
[SESSION]
TargetCompID=PITSIDE
[SESSION]
TargetCompID=PITSIDE-DC
[SESSION]
TargetCompID=PITSIDE-MD
ResetOnLogon=Y
)",
                              host, address.port, practice.node().url().starts_with("https") ? "\nSocketUseSSL=Y" : "",
                              dictionary.string(), (folder / "store").string(), keys.api_key, keys.secret);
    fs::create_directories(folder);
    fs::permissions(folder, fs::perms::owner_all);
    write_text_file(dictionary, fix::venue_dictionary_xml());
    write_text_file(config.path, config.text);
    return config;
}

}  // namespace pitside::cli
