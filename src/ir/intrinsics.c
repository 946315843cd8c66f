#include "ir/intrinsics.h"

static const struct {
    const char *name;
    uint16_t traits;
} intrinsics[INTRINSIC_COUNT] = {
#define INTRINSIC(id, name, traits) {name, traits},
#include "ir/intrinsics.def"
#undef INTRINSIC
};

const char *intrinsic_name(Intrinsic intrinsic) {
    return intrinsics[intrinsic].name;
}

unsigned intrinsic_traits(Intrinsic intrinsic) {
    return intrinsics[intrinsic].traits;
}
