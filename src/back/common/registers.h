/* Live ranges over structured code, and allocation of four-channel registers by component. */
#ifndef BACK_COMMON_REGISTERS_H
#define BACK_COMMON_REGISTERS_H

#include "base/job.h"

/* In the target's own time, which counts from 1. A channel may be written at the time when it is last read. */
typedef struct LiveRange {
    uint32_t start, end;
} LiveRange;

typedef struct LoopSpan {
    uint32_t start, end;
} LoopSpan;

/* Walk the code once, in order, and name each component that is read or written. A component that carries a value round
 * a loop must be touched above that loop, as a phi's is by its first copy. */
typedef struct Liveness {
    Arena *arena;
    LiveRange *ranges; /* by component; all zero for one that is never touched */
    uint32_t *loop_of; /* by component: 1 + the last loop that it must outlast */
    uint32_t count;
    Array(LoopSpan) loops;
    WordArray open_loops;
} Liveness;

void liveness_start(Liveness *liveness, Arena *arena, uint32_t component_count);
void liveness_enter_loop(Liveness *liveness, uint32_t time);
void liveness_leave_loop(Liveness *liveness, uint32_t time);
void liveness_touch(Liveness *liveness, uint32_t component, uint32_t time);
LiveRange *liveness_finish(Liveness *liveness);

enum { ALL_CHANNELS = 15 };

/* One to four components that must share a register, or `length` registers in a row that all use the same channels. */
typedef struct RegisterRequest {
    LiveRange ranges[4];
    uint8_t allowed[4]; /* a mask of the channels that each may take */
    uint8_t count;
    bool fixed; /* it must be in `index`, as an input is; such requests start before all others */
    uint32_t length;
    /* The answer. */
    uint32_t index;
    uint8_t channels[4];
} RegisterRequest;

/* Answers every request, and gives the number of registers used. The caller holds that to its limit. */
uint32_t allocate_registers(Arena *scratch, RegisterRequest *requests, uint32_t count);

#endif
