#include "ir/intrinsics.h"

enum {
    READS = TRAIT_READS,
    WRITES = TRAIT_WRITES,
    CONVERGENT = TRAIT_CONVERGENT,
    CHANGES = READS | WRITES,
    SYNCHRONIZES = CHANGES | CONVERGENT,
    ACROSS = READS | CONVERGENT
};

static const struct Names {
#define INTRINSIC(id, name, traits) char id[sizeof(name)];
#include "ir/intrinsics.def"
#undef INTRINSIC
} names = {
#define INTRINSIC(id, name, traits) name,
#include "ir/intrinsics.def"
#undef INTRINSIC
};

static const struct {
    uint16_t name, traits;
} intrinsics[INTRINSIC_COUNT] = {
#define INTRINSIC(id, name, traits) {offsetof(struct Names, id), traits},
#include "ir/intrinsics.def"
#undef INTRINSIC
};

const char *intrinsic_name(Intrinsic intrinsic) {
    return (const char *)&names + intrinsics[intrinsic].name;
}

unsigned intrinsic_traits(Intrinsic intrinsic) {
    return intrinsics[intrinsic].traits;
}
