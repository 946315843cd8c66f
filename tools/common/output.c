#include "common/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

struct StagedFile {
    StagedFile *previous;
    char *path; /* where it goes: past the link, if its name is one */
    Buffer temporary;
    bool replaces;
    FileId replaced;

    /* For check_staged_files(). */
    FileId folder;
    size_t order;
    bool is_input;
    const StagedFile *rival;
};

/* ---- Interrupts ---- */

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

static void mask_interrupts(int how) {
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(interrupts); i++)
        sigaddset(&set, interrupts[i]);
    /* These stay blocked, so that a write fails with an error instead. */
    if (how == SIG_BLOCK) {
        sigaddset(&set, SIGPIPE);
        sigaddset(&set, SIGXFSZ);
    }
    pthread_sigmask(how, &set, NULL);
}

void hold_interrupts(void) {
    mask_interrupts(SIG_BLOCK);
}

void allow_interrupts(void) {
    mask_interrupts(SIG_UNBLOCK);
}

bool is_interrupted(void) {
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(interrupts); i++) {
        struct sigaction action;
        if (sigismember(&pending, interrupts[i]) && sigaction(interrupts[i], NULL, &action) == 0 &&
            action.sa_handler != SIG_IGN)
            return true;
    }
    return false;
}

/* ---- Staging ---- */

static bool write_all(int descriptor, const char *data, size_t size) {
    for (ssize_t count; size; data += count, size -= (size_t)count)
        if ((count = write(descriptor, data, size)) < 0)
            return false;
    return true;
}

void write_error_text(const char *text, size_t size) {
    write_all(STDERR_FILENO, text, size);
}

static bool refuse(Staging *staging, const char *failure, const char *path) {
    if (!staging->error.size)
        buffer_printf(&staging->error, "%s: '%s': %s", failure, path, strerror(errno));
    return false;
}

static bool write_and_close(Staging *staging, const char *path, int descriptor, const void *data, size_t size) {
    if (descriptor < 0)
        return refuse(staging, "cannot open output file", path);
    bool written = write_all(descriptor, data, size);
    return (close(descriptor) == 0 && written) || refuse(staging, "cannot write output file", path);
}

static void make_folders_of(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0777); /* a failure shows when the file is made */
        *slash = '/';
    }
}

/* A hidden file in the same folder, under a name that nothing else has. */
static int create_temporary(StagedFile *file, bool make_folders) {
    static atomic_uint serial;
    for (;;) {
        char name[] = ".swizzle-0000000000000000";
        uint64_t number = (uint64_t)getpid() << 32 | serial++;
        for (char *digit = name + strlen(name); number; number /= 16)
            *--digit = "0123456789abcdef"[number % 16];
        file->temporary.size = 0;
        buffer_append(&file->temporary, file->path, (size_t)(base_name(file->path) - file->path));
        buffer_string(&file->temporary, name);
        int descriptor = open(file->temporary.data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor < 0 && errno == ENOENT && make_folders) {
            make_folders_of(file->temporary.data);
            make_folders = false;
        } else if (descriptor >= 0 || errno != EEXIST) {
            return descriptor;
        }
    }
}

static bool refuse_input(Staging *staging, const char *path) {
    if (!staging->error.size)
        buffer_printf(&staging->error, "the output '%s' is also an input", path);
    return false;
}

/* For what cannot be replaced: a device, a pipe, or a file that is named by its descriptor. */
static bool write_in_place(Staging *staging, const char *path, const struct stat *status, const void *data,
                           size_t size) {
    for (const Reading *reading = latest_reading(); reading && S_ISREG(status->st_mode); reading = reading->earlier)
        if (compare_file_ids(reading->file, file_id(status)) == 0)
            return refuse_input(staging, path);
    return write_and_close(staging, path, open(path, O_WRONLY | O_APPEND | O_CLOEXEC), data, size);
}

bool stage_file(Staging *staging, const char *path, const void *data, size_t size) {
    struct stat status;
    bool exists = lstat(path, &status) == 0, is_link = exists && S_ISLNK(status.st_mode);
    if (!exists && errno != ENOENT)
        return refuse(staging, "cannot open output file", path);
    if (is_link)
        exists = stat(path, &status) == 0;
    bool names_descriptor = is_link && (after_prefix(path, "/dev/") || after_prefix(path, "/proc/"));
    if (exists && (!S_ISREG(status.st_mode) || names_descriptor))
        return write_in_place(staging, path, &status, data, size);

    StagedFile *file = must(malloc(sizeof *file));
    char *linked = is_link ? realpath(path, NULL) : NULL;
    *file = (StagedFile){staging->last, linked ? linked : must(strdup(path)), .replaces = exists};
    if (exists)
        file->replaced = file_id(&status);
    staging->last = file;
    return write_and_close(staging, path, create_temporary(file, staging->make_folders), data, size);
}

/* ---- Clashes ---- */

static int by_replaced_file(const void *a, const void *b) {
    return compare_file_ids((*(StagedFile *const *)a)->replaced, (*(StagedFile *const *)b)->replaced);
}

static void find_inputs(StagedFile **files, size_t count) {
    qsort(files, count, sizeof(StagedFile *), by_replaced_file);
    for (const Reading *reading = latest_reading(); reading; reading = reading->earlier) {
        const StagedFile *wanted = &(StagedFile){.replaced = reading->file};
        StagedFile **found = bsearch(&wanted, files, count, sizeof(StagedFile *), by_replaced_file);
        if (found)
            (*found)->is_input = (*found)->replaces;
    }
}

/* A place is a name in a folder. Hard links are separate places, since each is replaced and none is written through. */
static int compare_places(const StagedFile *a, const StagedFile *b) {
    int order = compare_file_ids(a->folder, b->folder);
    return order ? order : strcmp(base_name(a->path), base_name(b->path));
}

static int by_place(const void *a, const void *b) {
    const StagedFile *first = *(StagedFile *const *)a, *second = *(StagedFile *const *)b;
    int order = compare_places(first, second);
    return order ? order : (first->order > second->order) - (first->order < second->order);
}

static void find_rivals(StagedFile **files, size_t count) {
    Buffer folder = {0};
    for (size_t i = 0; i < count; i++) {
        struct stat status;
        folder.size = 0;
        buffer_append(&folder, files[i]->path, (size_t)(base_name(files[i]->path) - files[i]->path));
        if (stat(folder.size ? folder.data : ".", &status) == 0) /* a failure shows when the file is committed */
            files[i]->folder = file_id(&status);
    }
    buffer_free(&folder);
    qsort(files, count, sizeof(StagedFile *), by_place);
    for (size_t i = 1; i < count; i++)
        if (compare_places(files[i - 1], files[i]) == 0)
            files[i]->rival = files[i - 1];
}

static bool refuse_clash(Staging *staging) {
    for (const StagedFile *file = staging->last; file; file = file->previous) {
        if (file->is_input)
            return refuse_input(staging, file->path);
        if (file->rival) {
            buffer_printf(&staging->error, "the outputs '%s' and '%s' are the same file", file->rival->path,
                          file->path);
            return false;
        }
    }
    return true;
}

bool check_staged_files(Staging *const *stagings, size_t count) {
    size_t file_count = 0;
    for (size_t i = 0; i < count; i++)
        for (const StagedFile *file = stagings[i]->last; file; file = file->previous)
            file_count++;
    StagedFile **files = keep(file_count, sizeof(StagedFile *));
    for (size_t i = count, order = file_count; i--;) {
        for (StagedFile *file = stagings[i]->last; file; file = file->previous) {
            file->order = --order;
            files[order] = file;
        }
    }
    find_inputs(files, file_count);
    if (file_count > 1)
        find_rivals(files, file_count);
    bool is_clear = true;
    for (size_t i = 0; i < count; i++)
        is_clear &= refuse_clash(stagings[i]);
    return is_clear;
}

/* ---- Committing ---- */

/* Renaming over a file makes ext4 start to write the new one to disk, which takes longer than compiling it. Swapping
 * the two is as atomic, and does not. */
static bool put_in_place(const StagedFile *file) {
    if (file->replaces && renameat2(AT_FDCWD, file->temporary.data, AT_FDCWD, file->path, RENAME_EXCHANGE) == 0)
        return unlink(file->temporary.data) == 0;
    return rename(file->temporary.data, file->path) == 0;
}

static bool finish_files(Staging *staging, bool commit) {
    while (staging->last) {
        StagedFile *file = staging->last;
        commit = commit && (put_in_place(file) || refuse(staging, "cannot replace output file", file->path));
        if (!commit)
            unlink(file->temporary.data);
        staging->last = file->previous;
        buffer_free(&file->temporary);
        free(file->path);
        free(file);
    }
    return commit;
}

bool commit_files(Staging *staging) {
    return finish_files(staging, true);
}

void discard_files(Staging *staging) {
    finish_files(staging, false);
}

bool stage_output(Staging *staging, const char *path, const void *data, size_t size) {
    if (equal(path, "-")) {
        signal(SIGPIPE, SIG_IGN);
        return write_all(STDOUT_FILENO, data, size) || refuse(staging, "cannot write output file", "<stdout>");
    }
    if (!staging->last)
        hold_interrupts();
    return stage_file(staging, path, data, size);
}

bool finish_outputs(Staging *staging, bool wanted) {
    bool written = finish_files(staging, wanted && !staging->error.size && check_staged_files(&staging, 1));
    allow_interrupts();
    if (staging->error.size)
        fprintf(stderr, "%s: error: %s\n", program_invocation_short_name, staging->error.data);
    buffer_free(&staging->error);
    return written;
}

bool write_output(const char *path, const void *data, size_t size) {
    Staging staging = {0};
    return finish_outputs(&staging, stage_output(&staging, path, data, size));
}
