#include "common/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

#include "common/memory.h"

enum { STREAM_STEP_BYTES = 16 << 10, LARGEST_INPUT_BYTES = 1 << 30 };

const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *ending_of(const char *path) {
    const char *dot = strrchr(base_name(path), '.');
    return dot ? dot : path + strlen(path);
}

static _Atomic(const Reading *) readings;

const Reading *latest_reading(void) {
    return readings;
}

static void note_reading(FileId file) {
    Reading *reading = must(malloc(sizeof *reading));
    *reading = (Reading){readings, file};
    while (!atomic_compare_exchange_weak(&readings, &reading->earlier, reading))
        continue;
}

static const InputFile *find_input(const Inputs *inputs, FileId id) {
    const InputFile *file = inputs->first;
    while (file && compare_file_ids(file->id, id) != 0)
        file = file->next;
    return file;
}

/* A file of known size takes one call. */
static bool read_all(int descriptor, const struct stat *status, Buffer *text) {
    size_t known_size = S_ISREG(status->st_mode) ? (size_t)status->st_size : 0;
    if (known_size && known_size <= LARGEST_INPUT_BYTES)
        *text = (Buffer){allocate_source(known_size + 1), 0, known_size + 1};
    for (ssize_t count = 1; count && (!known_size || text->size < known_size); text->size += (size_t)count) {
        if (known_size > LARGEST_INPUT_BYTES || text->size > LARGEST_INPUT_BYTES) {
            errno = EFBIG;
            return false;
        }
        buffer_reserve(text, known_size ? known_size - text->size : STREAM_STEP_BYTES);
        if ((count = read(descriptor, text->data + text->size, text->capacity - text->size - 1)) < 0)
            return false;
    }
    text->data[text->size] = '\0';
    return true;
}

/* A file that has been read keeps its first name, whatever path leads to it again: #pragma once goes by names. */
static const InputFile *read_open_file(Inputs *inputs, int descriptor, const char *name) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return NULL;
    const InputFile *known = find_input(inputs, file_id(&status));
    if (known)
        return known;
    Buffer text = {0};
    if (!read_all(descriptor, &status, &text)) {
        release_source(text.data);
        return NULL;
    }
    InputFile *file = must(malloc(sizeof *file));
    *file = (InputFile){NULL, must(strdup(name)), text, file_id(&status)};
    note_reading(file->id);
    *(inputs->last ? &inputs->last->next : &inputs->first) = file;
    return inputs->last = file;
}

static const InputFile *read_path(Inputs *inputs, const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    const InputFile *file = read_open_file(inputs, descriptor, path);
    int reason = errno;
    close(descriptor);
    errno = reason;
    return file;
}

const InputFile *read_input(Inputs *inputs, const char *path) {
    return equal(path, "-") ? read_open_file(inputs, STDIN_FILENO, STANDARD_INPUT_NAME) : read_path(inputs, path);
}

/* ---- Includes ---- */

/* A file that the preprocessor has open. It includes from beside the path that led to it this time, which need not be
 * its name: links put one file in several folders. */
struct Includer {
    Includer *outer;
    unsigned depth; /* of its #include lines */
    char *name, *path;
};

static void enter_file(Inputs *inputs, unsigned depth, const char *name, const char *path) {
    Includer *includer = must(calloc(1, sizeof *includer));
    *includer = (Includer){inputs->innermost, depth, must(strdup(name)), must(strdup(path))};
    inputs->innermost = includer;
}

static void leave_files_from(Inputs *inputs, unsigned depth) {
    while (inputs->innermost && inputs->innermost->depth >= depth) {
        Includer *includer = inputs->innermost;
        inputs->innermost = includer->outer;
        free(includer->name);
        free(includer->path);
        free(includer);
    }
}

/* The library does not say when a file ends or a source begins; the next #include shows it. */
static void return_to(Inputs *inputs, const char *name, unsigned depth) {
    leave_files_from(inputs, depth + 1);
    if (inputs->innermost && inputs->innermost->depth == depth && equal(inputs->innermost->name, name))
        return;
    leave_files_from(inputs, depth);
    enter_file(inputs, depth, name, name);
}

typedef struct Search {
    Inputs *inputs;
    const char *name;
    Buffer path; /* the last one tried */
    const InputFile *file;
} Search;

/* Whether the search is over: the file was read, or it is there and cannot be. */
static bool look_in(Search *search, const char *folder, size_t length) {
    search->path.size = 0;
    buffer_append(&search->path, folder, length);
    buffer_string(&search->path, length && folder[length - 1] != '/' ? "/" : "");
    buffer_string(&search->path, search->name);
    for (char *next = search->path.data + length; (next = strchr(next, '\\'));)
        *next = '/';
    search->file = read_path(search->inputs, search->path.data);
    return search->file || (errno != ENOENT && errno != ENOTDIR && errno != EISDIR);
}

static bool look_everywhere(Search *search, bool angled) {
    const Inputs *inputs = search->inputs;
    if (search->name[0] == '/')
        return look_in(search, "", 0);
    for (const Includer *includer = angled ? NULL : inputs->innermost; includer;
         includer = inputs->search_all_includers ? includer->outer : NULL)
        if (look_in(search, includer->path, (size_t)(base_name(includer->path) - includer->path)))
            return true;
    for (size_t i = 0; i < inputs->folder_count; i++)
        if (look_in(search, inputs->folders[i], strlen(inputs->folders[i])))
            return true;
    return false;
}

static const char *reason_for_absence(const char *requested, bool angled) {
    if (requested[0] == '/')
        return "it is not there";
    return angled ? "it is in no folder that -I names" : "it is neither beside this file nor in a folder that -I names";
}

bool find_include(void *user, const char *requested, bool angled, const char *includer, unsigned depth,
                  swz_include *found) {
    Search search = {user, requested};
    return_to(search.inputs, includer, depth);
    bool exists = look_everywhere(&search, angled);
    if (search.file) {
        enter_file(search.inputs, depth + 1, search.file->name, search.path.data);
        *found = (swz_include){search.file->name, search.file->text.data, search.file->text.size};
    } else {
        const char *reason = exists ? strerror(errno) : reason_for_absence(requested, angled);
        *found = (swz_include){NULL, reason, strlen(reason)};
    }
    buffer_free(&search.path);
    return search.file;
}

void free_inputs(Inputs *inputs) {
    leave_files_from(inputs, 0);
    inputs->last = NULL;
    while (inputs->first) {
        InputFile *file = inputs->first;
        inputs->first = file->next;
        release_source(file->text.data);
        free(file->name);
        free(file);
    }
}
