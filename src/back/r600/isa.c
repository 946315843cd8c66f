#include "back/r600/isa.h"

const uint8_t r600_vector_read_cycles[R600_VECTOR_BANK_SWIZZLES][3] = {
    {0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0},
};

const uint8_t r600_trans_read_cycles[R600_TRANS_BANK_SWIZZLES][3] = {{2, 1, 0}, {1, 2, 2}, {2, 1, 2}, {2, 2, 1}};

const R600AluInfo r600_alu_info[R600_ALU_OP_LIMIT] = {
#define X(name, code, sources, r600, r700, flags)                                                                      \
    [code] = {#name, sources, {R600_SLOTS_##r600, R600_SLOTS_##r700}, flags},
    R600_ALU_OPERATIONS(X)
#undef X
};

const R600FetchInfo r600_fetch_info[R600_FETCH_OP_LIMIT] = {
#define X(name, code, chip) [code] = {#name, R600_CHIP_##chip},
    R600_FETCH_OPERATIONS(X)
#undef X
};

const R600CfInfo r600_cf_info[R600_CF_OP_LIMIT] = {
#define X(name, code, form, chip) [code] = {#name, R600_FORM_##form, R600_CHIP_##chip},
    R600_CF_OPERATIONS(X)
#undef X
};
