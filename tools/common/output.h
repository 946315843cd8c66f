/* Writing files whole or not at all. Each is first staged under another name, and takes its place only on commit. */
#ifndef TOOLS_COMMON_OUTPUT_H
#define TOOLS_COMMON_OUTPUT_H

#include "common/input.h"

typedef struct StagedFile StagedFile;

/* Start one with only its settings. After a failure, `error` says what went wrong. */
typedef struct Staging {
    const Inputs *inputs; /* files that must not be overwritten, or NULL */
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

/* Each leaves nothing staged. */
bool commit_files(Staging *staging);
void discard_files(Staging *staging);

/* One file, or standard output for "-", in one step. Prints the error, if any. */
bool write_output(const char *path, const void *data, size_t size, const Inputs *inputs);

void write_error_text(const char *text, size_t size);

#endif
