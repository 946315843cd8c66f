/* The scheduler's view of a run of nodes between markers: what must come before what. */
#ifndef BACK_R600_SCHEDULE_BLOCK_H
#define BACK_R600_SCHEDULE_BLOCK_H

#include "back/r600/schedule/schedule.h"

/* One entry of a list, in Block.links; 0 ends the list. */
typedef struct Link {
    NodeId node;
    uint32_t next;
} Link;

typedef struct Task {
    uint32_t dependants;  /* they need its result, so they go in a later group or clause */
    uint32_t overwriters; /* they write what it reads, so they may share its group */
    uint32_t waits;       /* how many it is still waiting for */
    uint32_t height;      /* the longest chain from here to the end of the block */
    uint16_t fetch_level; /* how many fetches stand in a chain above it */
    uint16_t feeds_level; /* the lowest level of a fetch that it leads to; UINT16_MAX for none */
    bool is_done;
} Task;

/* The block's last write of a temporary, and the reads since. */
typedef struct Access {
    NodeId writer;
    uint32_t readers;
} Access;

typedef struct Block {
    const Code *code;
    NodeId start, end;
    Task *tasks;      /* by node */
    Access *accesses; /* by temporary; entries from before `start` are stale */
    Array(Link) links;
} Block;

#define FOR_EACH_LINK(link, block, list)                                                                               \
    for (const Link *link = (block)->links.items + (list); link != (block)->links.items;                               \
         link = (block)->links.items + link->next)

void r600_block_prepare(Block *block, const Code *code);

/* Fills the tasks of the nodes from `start` up to `end`. */
void r600_block_analyse(Block *block, NodeId start, NodeId end);

/* ---- clauses.c ---- */

typedef struct Scheduler Scheduler;

Scheduler *r600_scheduler_new(Code *code, Schedule *schedule);

/* Adds the clauses for the nodes from `start` up to `end`. If the last is an IF or a BREAK, it ends an ALU clause. */
void r600_schedule_block(Scheduler *scheduler, NodeId start, NodeId end);

#endif
