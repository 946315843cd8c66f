/* Steps that are not written yet. Each definition is weak, and gives way to the real one. */
#include "front/front.h"

#define WEAK __attribute__((weak))

WEAK Module *front_compile(Job *job, const swz_source *source) {
    (void)source;
    fail_not_implemented(job, at(0), "the parser");
}
