#include <unistd.h>

#include "swizzle/command.h"

swz_style diagnostic_style(const Command *command) {
    const char *no_color = getenv("NO_COLOR"), *terminal = getenv("TERM");
    bool has_color = isatty(STDERR_FILENO) && !(no_color && *no_color) && !(terminal && equal(terminal, "dumb"));
    return command->json_diagnostics ? SWZ_STYLE_JSON : has_color ? SWZ_STYLE_COLOR : SWZ_STYLE_PLAIN;
}

int main(int count, char **words) {
    Command command = {0};
    if (count < 2)
        fail_call(&command, "no command was given; see 'swizzle --help'");
    if (word_index(words[1], "--help|-h|help") >= 0)
        print_help();
    if (equal(words[1], "--version"))
        print_version();
    parse_command(&command, count - 1, words + 1);
    switch (command.verb) {
    case VERB_BUILD: return run_manifest(&command, count - 1, words + 1);
    case VERB_DISASM: return run_disasm(&command);
#ifdef HAS_RENDER
    case VERB_RENDER: return run_render(&command);
#else
    case VERB_RENDER: fail_call(&command, "'render' needs libpng, and this build was made without it");
#endif
    default: return run_commands(&command, 1);
    }
}
