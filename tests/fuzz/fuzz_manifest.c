/* The input is a manifest. The command's reader runs on it, and nothing is compiled or written. */
#include <setjmp.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"
#include "swizzle/command.h"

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

void fail_call(const Command *command, const char *format, ...) {
    (void)command;
    Buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    buffer_free(&message);
    end_run(EXIT_CALL_FAULT);
}

int run_commands(const Command *commands, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!commands[i].file_count || !commands[i].files[commands[i].file_count - 1])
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
