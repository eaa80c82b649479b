#include <algorithm>

#include "pitside/cli/outline.hpp"
#include "pitside/cli/streams.hpp"
#include "pitside/cli/subcommands.hpp"
#include "pitside/transport/http/message.hpp"

namespace pitside::cli {
namespace {

/// Prints each word that may follow `words` and begins with `begun`, with a tab before its help.
void print_completions(const Outline& root, const std::vector<std::string_view>& words, std::string_view begun) {
    const auto offer = [&](std::string_view word, const std::string& help) {
        if (word.starts_with(begun)) print_line(std::string{word} + '\t' + help);
    };
    const Outline* command = &root;
    const Outline::Option* awaiting_value = nullptr;
    for (const std::string_view word : words) {
        if (std::exchange(awaiting_value, nullptr) != nullptr) continue;
        const auto option = std::ranges::find(command->options, word, &Outline::Option::name);
        if (option != command->options.end() && !option->placeholder.empty()) awaiting_value = &*option;
        const auto below = std::ranges::find(command->subcommands, word, &Outline::name);
        if (below != command->subcommands.end()) command = &*below;
    }

    if (awaiting_value != nullptr) {
        // In "sqlite|off" or "NAME|FILE", only lower case stands for itself.
        for (const std::string_view choice : transport::split_items(awaiting_value->placeholder, '|')) {
            if (choice.front() >= 'a' && choice.front() <= 'z') offer(choice, "");
        }
    } else if (begun.starts_with('-')) {
        offer("--help", "Describe this command");
        for (const Outline::Option& option : command->options) offer(option.name, option.help);
    } else {
        for (const Outline& below : command->subcommands) offer(below.name, below.summary);
    }
}

}  // namespace

void declare_complete(CommandLine root) {
    const auto line = std::make_shared<std::string>();
    root.subcommand("complete", "List the ways to go on with a command line, for a shell's Tab key",
                    "pitside complete 'pitside serve --io '")
        .argument("LINE", line.get(), "The command line, up to the cursor")
        .runs([root, line] {
            const std::string_view text = *line;
            const std::size_t last_word = text.rfind(' ') + 1;
            print_completions(root.outline(), transport::split_items(text.substr(0, last_word), ' '),
                              text.substr(last_word));
            flush_output();
            return Exit::success;
        });
}

}  // namespace pitside::cli
