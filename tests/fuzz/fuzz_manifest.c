/* The input is a manifest. The command reads it and plans its tasks, and nothing is compiled or written. */
#include <setjmp.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"
#include "swizzle/plan.h"

static jmp_buf ending;
static void **kept;
static size_t kept_count;

/* The build puts these in the place of exit(), and of the calloc() whose memory the command keeps until it exits. */
_Noreturn void end_run(int status);
void *calloc_for_run(size_t count, size_t size);

void end_run(int status) {
    longjmp(ending, status + 1);
}

void *calloc_for_run(size_t count, size_t size) {
    kept = must(realloc(kept, (kept_count + 1) * sizeof *kept));
    return kept[kept_count++] = calloc(count, size);
}

int run_commands(const Command *commands, size_t count) {
    Plan plan = plan_tasks(commands, count);
    for (const Task *task = plan.tasks; task < plan.tasks + plan.count; task++)
        if (task->file_count != 1 || !task->files[0] || (task->output && !*task->output))
            abort();
    return EXIT_SUCCESS;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int file = memfd_create("manifest", 0);
    if (write(file, data, size) != (ssize_t)size)
        abort();
    char *words[] = {"build", keep_printf("/proc/self/fd/%d", file), NULL};
    if (!setjmp(ending)) {
        Command command = {0};
        parse_command(&command, 2, words);
        run_manifest(&command, 2, words);
    }
    close(file);
    while (kept_count)
        free(kept[--kept_count]);
    return 0;
}
