/* What the fuzz targets share. An input is a line of options, and then sources that each begin "@STAGE":
 *
 *     tgsi -O0 from-opengl
 *     @vert
 *     void main() { gl_Position = gl_Vertex; }
 */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <swizzle.h>

enum { MOST_SOURCES = 6 };

typedef struct Case {
    swz_options options;
    swz_source sources[MOST_SOURCES];
    size_t source_count;
    char words[128]; /* the first line, which options point into */
    const char *captures[4];
} Case;

void read_case(Case *parsed, const uint8_t *data, size_t size);

swz_context *fuzz_context(void);

/* Aborts unless the result is a refusal with a proper error, or holds valid output. Frees it. The options are those of
 * a Case, or NULL where the output is not code. */
void check_result(const swz_result *result, const swz_options *options);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
