#include "common/input.h"

#include <errno.h>
#include <fcntl.h>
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

static const InputFile *find_input(const Inputs *inputs, const struct stat *status) {
    const InputFile *file = inputs->first;
    while (file && (file->inode != status->st_ino || file->device != status->st_dev))
        file = file->next;
    return file;
}

bool is_input(const Inputs *inputs, const struct stat *file) {
    return inputs && S_ISREG(file->st_mode) && find_input(inputs, file);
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
    const InputFile *known = find_input(inputs, &status);
    if (known)
        return known;
    Buffer text = {0};
    if (!read_all(descriptor, &status, &text)) {
        release_source(text.data);
        return NULL;
    }
    InputFile *file = must(malloc(sizeof *file));
    *file = (InputFile){NULL, must(strdup(name)), text, status.st_dev, status.st_ino};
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

/* Whether the search is over: the file was read, or it is there and cannot be. */
static bool look_in(Inputs *inputs, const char *folder, size_t length, const char *name, const InputFile **file) {
    Buffer path = {0};
    buffer_append(&path, folder, length);
    buffer_string(&path, length && folder[length - 1] != '/' ? "/" : "");
    buffer_string(&path, name);
    for (char *next = path.data + length; (next = strchr(next, '\\'));)
        *next = '/';
    *file = read_path(inputs, path.data);
    buffer_free(&path);
    return *file || (errno != ENOENT && errno != ENOTDIR && errno != EISDIR);
}

static bool look_beside(Inputs *inputs, const char *neighbour, const char *name, const InputFile **file) {
    return look_in(inputs, neighbour, (size_t)(base_name(neighbour) - neighbour), name, file);
}

static bool search(Inputs *inputs, const char *name, bool angled, const char *includer, const InputFile **file) {
    if (name[0] == '/')
        return look_in(inputs, "", 0, name, file);
    if (!angled && look_beside(inputs, includer, name, file))
        return true;
    for (const InputFile *other = inputs->first; other && !angled && inputs->search_all_includers; other = other->next)
        if (look_beside(inputs, other->name, name, file))
            return true;
    for (size_t i = 0; i < inputs->folder_count; i++)
        if (look_in(inputs, inputs->folders[i], strlen(inputs->folders[i]), name, file))
            return true;
    return false;
}

bool find_include(void *user, const char *requested, bool angled, const char *includer, unsigned depth,
                  swz_include *found) {
    (void)depth;
    const InputFile *file = NULL;
    const char *reason =
        angled ? "it is in no folder that -I names" : "it is neither beside this file nor in a folder that -I names";
    if (search(user, requested, angled, includer, &file) && !file)
        reason = strerror(errno);
    *found = file ? (swz_include){file->name, file->text.data, file->text.size}
                  : (swz_include){NULL, reason, strlen(reason)};
    return file;
}

void free_inputs(Inputs *inputs) {
    inputs->last = NULL;
    while (inputs->first) {
        InputFile *file = inputs->first;
        inputs->first = file->next;
        release_source(file->text.data);
        free(file->name);
        free(file);
    }
}
