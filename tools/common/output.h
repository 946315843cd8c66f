/* Writing files whole or not at all. Each is first staged under another name, and takes its place only on commit. */
#ifndef TOOLS_COMMON_OUTPUT_H
#define TOOLS_COMMON_OUTPUT_H

#include "common/input.h"

typedef struct StagedFile StagedFile;

/* Start one with only its settings. After a failure, `error` says what went wrong. */
typedef struct Staging {
    bool make_folders;
    StagedFile *last;
    Buffer error;
} Staging;

/* From here on, an interrupt waits, so that no staged file is left behind. Threads started later inherit this. */
void hold_interrupts(void);
bool is_interrupted(void);
void allow_interrupts(void);

/* A device or a pipe is written at once. */
bool stage_file(Staging *staging, const char *path, const void *data, size_t size);

/* For when all is read and staged. A staging gets an error if it would replace a file that this process has read, or
 * has a file that is staged already, by any path. False if one did. */
bool check_staged_files(Staging *const *stagings, size_t count);

/* Each leaves nothing staged. */
bool commit_files(Staging *staging);
void discard_files(Staging *staging);

/* For a command with one staging. The first holds interrupts and stages a file, or writes standard output for "-". The
 * second checks and commits the files if that is wanted and nothing has failed, and prints the error, if any. */
bool stage_output(Staging *staging, const char *path, const void *data, size_t size);
bool finish_outputs(Staging *staging, bool wanted);

/* Both, for one output. */
bool write_output(const char *path, const void *data, size_t size);

void write_error_text(const char *text, size_t size);

#endif
