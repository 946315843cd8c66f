#include "common/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

struct StagedFile {
    StagedFile *previous;
    char *path;
    Buffer temporary;
    bool replaces;
};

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

bool stage_file(Staging *staging, const char *path, const void *data, size_t size) {
    struct stat status;
    bool exists = lstat(path, &status) == 0, is_link = exists && S_ISLNK(status.st_mode);
    if (!exists && errno != ENOENT)
        return refuse(staging, "cannot open output file", path);
    if (is_link)
        exists = stat(path, &status) == 0;
    if (exists && is_input(staging->inputs, &status)) {
        buffer_printf(&staging->error, "the output '%s' is also an input", path);
        return false;
    }
    bool names_descriptor = is_link && (after_prefix(path, "/dev/") || after_prefix(path, "/proc/"));
    if (exists && (!S_ISREG(status.st_mode) || names_descriptor))
        return write_and_close(staging, path, open(path, O_WRONLY | O_APPEND | O_CLOEXEC), data, size);

    StagedFile *file = must(malloc(sizeof *file));
    char *linked = is_link ? realpath(path, NULL) : NULL;
    *file = (StagedFile){staging->last, linked ? linked : must(strdup(path)), .replaces = exists};
    staging->last = file;
    return write_and_close(staging, path, create_temporary(file, staging->make_folders), data, size);
}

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

bool write_output(const char *path, const void *data, size_t size, const Inputs *inputs) {
    Staging staging = {.inputs = inputs};
    bool written;
    if (equal(path, "-")) {
        signal(SIGPIPE, SIG_IGN);
        written = write_all(STDOUT_FILENO, data, size) || refuse(&staging, "cannot write output file", "<stdout>");
    } else {
        hold_interrupts();
        written = finish_files(&staging, stage_file(&staging, path, data, size));
        allow_interrupts();
    }
    if (!written)
        fprintf(stderr, "%s: error: %s\n", program_invocation_short_name, staging.error.data);
    buffer_free(&staging.error);
    return written;
}
