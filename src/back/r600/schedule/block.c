#include "back/r600/schedule/block.h"

enum { FETCH_HEIGHT = 4 }; /* what leads to a fetch goes early, so that fetches gather into few clauses */

void r600_block_prepare(Block *block, const Code *code) {
    *block = (Block){
        .code = code,
        .tasks = NEW_ARRAY(code->arena, Task, code->nodes.count),
        .accesses = NEW_ARRAY(code->arena, Access, code->temps.count),
    };
    array_reserve(code->arena, &block->links, 4 * code->nodes.count);
    array_push(code->arena, &block->links, (Link){0});
}

static void add_link(Block *block, uint32_t *list, NodeId node) {
    array_push(block->code->arena, &block->links, (Link){node, *list});
    *list = block->links.count - 1;
}

static void follow_writer(Block *block, const Access *access, NodeId id) {
    if (access->writer < block->start)
        return;
    Task *writer = &block->tasks[access->writer], *task = &block->tasks[id];
    if (block->links.items[writer->dependants].node == id)
        return;
    add_link(block, &writer->dependants, id);
    task->waits++;
    unsigned level = writer->fetch_level + (block->code->nodes.items[access->writer].kind == NODE_FETCH);
    task->fetch_level = (uint16_t)MAX(task->fetch_level, MIN(level, UINT16_MAX - 1));
}

static void record_read(Block *block, TempId temp, NodeId id) {
    Access *access = &block->accesses[temp];
    follow_writer(block, access, id);
    add_link(block, &access->readers, id);
}

static void record_write(Block *block, TempId temp, NodeId id) {
    Access *access = &block->accesses[temp];
    follow_writer(block, access, id);
    for (uint32_t link = access->readers; block->links.items[link].node >= block->start;
         link = block->links.items[link].next) {
        NodeId reader = block->links.items[link].node;
        if (reader != id) {
            add_link(block, &block->tasks[reader].overwriters, id);
            block->tasks[id].waits++;
        }
    }
    *access = (Access){id};
}

static void record_accesses(Block *block, NodeId id) {
    const Node *node = &block->code->nodes.items[id];
    FOR_EACH_SOURCE (source, node) {
        if (source->kind != OPERAND_TEMP)
            continue;
        uint32_t count = 1;
        TempId first =
            source->modifiers & INDEXED ? first_reachable_cell(block->code, source->value, &count) : source->value;
        FOR_RANGE (i, count)
            record_read(block, first + i, id);
    }
    FOR_RANGE (result, 4) {
        if (!node->results[result])
            continue;
        uint32_t count = 1;
        TempId first =
            node->writes_indexed ? first_reachable_cell(block->code, node->results[0], &count) : node->results[result];
        FOR_RANGE (i, count)
            record_write(block, first + i, id);
    }
}

static void measure(Block *block, NodeId id) {
    const Node *nodes = block->code->nodes.items;
    Task *task = &block->tasks[id];
    uint32_t own_height = nodes[id].kind == NODE_FETCH ? FETCH_HEIGHT : 1;
    task->height = own_height;
    task->feeds_level = UINT16_MAX;
    FOR_EACH_LINK (link, block, task->dependants) {
        const Task *later = &block->tasks[link->node];
        uint16_t level = nodes[link->node].kind == NODE_FETCH ? later->fetch_level : later->feeds_level;
        task->height = MAX(task->height, later->height + own_height);
        task->feeds_level = MIN(task->feeds_level, level);
    }
    FOR_EACH_LINK (link, block, task->overwriters)
        task->height = MAX(task->height, block->tasks[link->node].height);
}

void r600_block_analyse(Block *block, NodeId start, NodeId end) {
    block->start = start;
    block->end = end;
    for (NodeId id = start; id < end; id++) {
        block->tasks[id].is_done = block->code->nodes.items[id].kind == NODE_DEAD;
        if (!block->tasks[id].is_done)
            record_accesses(block, id);
    }
    for (NodeId id = end; id-- > start;)
        measure(block, id);
}
