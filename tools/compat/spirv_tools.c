#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compat/compat.h"

enum { STREAM_COUNT = 3 };

static bool read_back(int descriptor, ToolOutput *output) {
    off_t size = lseek(descriptor, 0, SEEK_END);
    output->data = size < 0 ? NULL : calloc((size_t)size + 1, 1);
    output->size = (size_t)size;
    return output->data && pread(descriptor, output->data, output->size, 0) == size;
}

/* Gives an error number, or 0 and the program's status. */
static int spawn_and_wait(char *const *words, const int *streams, int *status) {
    posix_spawn_file_actions_t actions;
    pid_t child;
    int error = posix_spawn_file_actions_init(&actions);
    for (int i = 0; !error && i < STREAM_COUNT; i++)
        error = posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    error = error ? error : posix_spawnp(&child, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    while (!error && waitpid(child, status, 0) < 0)
        error = errno == EINTR ? 0 : errno;
    return error;
}

static void name_environment(char *name, size_t size, SpirvTool tool, const swz_options *options) {
    if (tool == SPIRV_ASSEMBLER && options->spirv_version)
        snprintf(name, size, "spv1.%u", options->spirv_version / 10 % 10);
    else if (options->target == SWZ_TARGET_OPENGL)
        snprintf(name, size, "opengl4.5");
    else
        snprintf(name, size, "vulkan1.%u", options->target_version / 10 % 10);
}

/* The streams are files in memory, so no pipe can fill. */
bool run_spirv_tool(SpirvTool tool, const swz_options *options, const void *input, size_t size, ToolOutput *output) {
    char environment[16];
    name_environment(environment, sizeof environment, tool, options);
    char *const commands[][7] = {
        [SPIRV_DISASSEMBLER] = {"spirv-dis", "-"},
        [SPIRV_ASSEMBLER] = {"spirv-as", "--target-env", environment, "-o", "-", "-"},
        [SPIRV_VALIDATOR] = {"spirv-val", "--target-env", environment, "--scalar-block-layout", "-"},
    };
    int streams[STREAM_COUNT], error = 0, status = 0;
    for (int i = 0; i < STREAM_COUNT; i++)
        if ((streams[i] = memfd_create("spirv", MFD_CLOEXEC)) < 0)
            error = errno;
    if (!error && pwrite(streams[STDIN_FILENO], input, size, 0) != (ssize_t)size)
        error = ENOSPC;
    error = error ? error : spawn_and_wait(commands[tool], streams, &status);

    bool done = !error && read_back(streams[status ? STDERR_FILENO : STDOUT_FILENO], output) && !status;
    if (error && asprintf(&output->data, "this needs %s, from SPIRV-Tools, which cannot be run: %s\n",
                          commands[tool][0], strerror(error)) < 0)
        output->data = NULL;
    for (int i = 0; i < STREAM_COUNT; i++)
        if (streams[i] >= 0)
            close(streams[i]);
    return done;
}
