/* Reading sources, and finding the files that they include. */
#ifndef TOOLS_COMMON_INPUT_H
#define TOOLS_COMMON_INPUT_H

#include <sys/stat.h>

#include "common/support.h"

#define STANDARD_INPUT_NAME "<stdin>"

typedef struct FileId {
    dev_t device;
    ino_t inode;
} FileId;

static inline FileId file_id(const struct stat *status) {
    return (FileId){status->st_dev, status->st_ino};
}

static inline int compare_file_ids(FileId a, FileId b) {
    return a.device != b.device ? (a.device > b.device) - (a.device < b.device)
                                : (a.inode > b.inode) - (a.inode < b.inode);
}

typedef struct InputFile {
    struct InputFile *next;
    char *name;
    Buffer text;
    FileId id;
} InputFile;

typedef struct Includer Includer;

/* The files that one compile has read. Start one with only its folders. */
typedef struct Inputs {
    const char *const *folders; /* as -I gives them */
    size_t folder_count;
    bool search_all_includers; /* "file" is sought beside each open file, from the inside out, as glslang does */
    InputFile *first, *last;
    Includer *innermost;
} Inputs;

/* "-" is standard input. NULL, with errno set, on failure. */
const InputFile *read_input(Inputs *inputs, const char *path);

/* A swz_include_callback, whose `user` is an Inputs. */
bool find_include(void *user, const char *requested, bool angled, const char *includer, unsigned depth,
                  swz_include *found);

void free_inputs(Inputs *inputs);

typedef struct Reading {
    const struct Reading *earlier;
    FileId file;
} Reading;

/* Every file that this process has read, on any thread, so that no output takes the place of one. */
const Reading *latest_reading(void);

/* The part after the last slash. */
const char *base_name(const char *path);

/* The last dot of that part and what follows it, or else the empty end of the path. */
const char *ending_of(const char *path);

#endif
