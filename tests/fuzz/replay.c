/* Runs a fuzz target on the files named, with no fuzzer. */
#include <stdio.h>

#include "common/input.h"
#include "fuzz.h"

int main(int count, char **names) {
    for (int i = 1; i < count; i++) {
        Inputs inputs = {0};
        const InputFile *file = read_input(&inputs, names[i]);
        fprintf(stderr, "%s\n", names[i]);
        if (!file)
            return EXIT_FAILURE;
        LLVMFuzzerTestOneInput((const uint8_t *)file->text.data, file->text.size);
        free_inputs(&inputs);
    }
    return EXIT_SUCCESS;
}
