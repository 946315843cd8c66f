/* A command line of `swizzle`, understood. */
#ifndef TOOLS_SWIZZLE_COMMAND_H
#define TOOLS_SWIZZLE_COMMAND_H

#include "common/input.h"

typedef enum Verb { VERB_CHECK, VERB_COMPILE, VERB_LINK, VERB_REFLECT, VERB_BUILD, VERB_DISASM, VERB_RENDER } Verb;

typedef struct Command {
    Verb verb;
    swz_options options;
    bool has_target; /* --target was given */
    const char **files, **include_folders;
    size_t file_count, include_folder_count;
    const char *output;
    swz_stage stage; /* SWZ_STAGE_COUNT unless given */
    bool preprocess_only, stats, json_diagnostics;
    bool write_depfile;
    const char *depfile, *depfile_target;
    bool c_array;
    const char *c_array_name;
    uint32_t width, height; /* of the picture; 0 unless given */
    const swz_macro *uniforms, *textures;
    size_t uniform_count, texture_count;
    unsigned thread_count; /* 0 for all cores */
    const char *origin;    /* "manifest:line", for one that comes from a manifest */
} Command;

/* Prints "swizzle: error: ..." and exits with EXIT_CALL_FAULT. */
_Noreturn void fail_call(const Command *command, const char *format, ...) PRINTF_LIKE(2);

swz_style diagnostic_style(const Command *command);

/* The first word is the verb. The command points into the words, but not to their array. */
void parse_command(Command *command, int count, char **words);
_Noreturn void print_help(void);
_Noreturn void print_version(void);

/* The stage that a file's name gives, or else --stage. Fails the call if neither does. */
swz_stage stage_of_file(const Command *command, const char *path);

/* Each gives the exit status. */
int run_commands(const Command *commands, size_t count); /* batch.c: check, compile, link and reflect */
int run_manifest(const Command *command, int count, char **words);
int run_disasm(const Command *command);
int run_render(const Command *command);

#endif
