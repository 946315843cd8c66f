#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Case parsed;
    read_case(&parsed, data, size);
    if (parsed.source_count)
        check_result(swz_preprocess(fuzz_context(), parsed.sources, &parsed.options), NULL);
    return 0;
}
