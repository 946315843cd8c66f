/* The input is a .gsh file, and is read as raw machine code too. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    check_result(swz_gx2_load(fuzz_context(), data, size), NULL);
    for (swz_target target = SWZ_TARGET_R600; target <= SWZ_TARGET_GX2; target++)
        check_result(swz_disassemble(fuzz_context(), target, data, size), NULL);
    return 0;
}
