/* Each job is a command line. Its time is the command's, and what it costs to start it and wait for it. */
#include "timer.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

struct Engine {
    posix_spawn_file_actions_t silence;
};

const bool engine_wants_files = false;

Engine *engine_open(char **arguments) {
    (void)arguments;
    Engine *engine = malloc(sizeof *engine);
    int nowhere = open("/dev/null", O_WRONLY);
    posix_spawn_file_actions_init(&engine->silence);
    posix_spawn_file_actions_adddup2(&engine->silence, nowhere, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&engine->silence, nowhere, STDERR_FILENO);
    return engine;
}

static double seconds(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

Outcome engine_run(Engine *engine, const Job *job) {
    pid_t child;
    if (posix_spawn(&child, job->words[0], &engine->silence, NULL, job->words, environ) != 0)
        return (Outcome){.bytes = -1};
    int status;
    struct rusage usage;
    wait4(child, &status, 0, &usage);
    return (Outcome){status == 0 ? 0 : -1, seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_maxrss};
}
