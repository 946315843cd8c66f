/* Gives a phi the channel of each value that it is copied from, where the two are never needed at once; the copy then
 * does nothing. Two values clash if one is live where the other is defined. The structure answers that without any
 * sets: look for a use further on in the arm, then after its if, and so on outwards. */
#include "back/vec4/program.h"

/* Bounds on the work for one copy. Past them it stays, which is always right. */
enum { MOST_SCOPES_SEARCHED = 24, MOST_VALUES_IN_COMPONENT = 48 };

/* The whole program, an arm of an if, or a loop. */
typedef struct Scope {
    uint32_t first, last; /* instructions: its markers */
    uint32_t after;       /* the marker that ends its whole construct */
    uint32_t parent;
    bool is_loop, breaks; /* an arm that ends in BRK */
} Scope;

typedef struct Coalescer {
    Vec4Program *program;
    Array(Scope) scopes;
    uint32_t *scope_of;  /* by instruction: the scope of the code just after it */
    uint32_t *born;      /* by scalar: its instruction or, for a phi, the marker that its copies lead to */
    uint32_t *first_use; /* by scalar, into `uses`, with one more at the end */
    uint32_t *uses;      /* instructions, in order */
    uint32_t *next;      /* by scalar: a ring of those in its component */
    uint32_t *size;      /* by component */
} Coalescer;

static uint32_t open_scope(Coalescer *coalescer, uint32_t parent, uint32_t marker, bool is_loop) {
    array_push(coalescer->program->module->job->scratch, &coalescer->scopes, (Scope){marker, 0, 0, parent, is_loop});
    return coalescer->scopes.count - 1;
}

static void find_scopes(Coalescer *coalescer) {
    const Code *code = &coalescer->program->code;
    uint32_t current = open_scope(coalescer, 0, 0, false);
    coalescer->scopes.items[0].last = code->count;
    FOR_RANGE (index, code->count) {
        Opcode opcode = code->items[index].opcode;
        Scope *scope = &coalescer->scopes.items[current];
        if (opcode == VEC4_BRK && !scope->is_loop)
            scope->breaks = true;
        if (opcode == VEC4_ENDIF)
            coalescer->scopes.items[coalescer->scope_of[scope->first - 1]].after = index;
        if (opcode == VEC4_ELSE || opcode == VEC4_ENDIF || opcode == VEC4_ENDLOOP) {
            scope->last = scope->after = index;
            current = scope->parent;
        }
        if (opcode == VEC4_UIF || opcode == VEC4_ELSE || opcode == VEC4_BGNLOOP)
            current = open_scope(coalescer, current, index, opcode == VEC4_BGNLOOP);
        coalescer->scope_of[index] = current;
    }
}

static void find_uses(Coalescer *coalescer) {
    const Vec4Program *program = coalescer->program;
    uint32_t total = 0;
    FOR_RANGE (scalar, program->scalars.count) {
        coalescer->first_use[scalar] = total += program->scalars.items[scalar].uses;
        coalescer->born[scalar] = program->scalars.items[scalar].definition;
        coalescer->next[scalar] = scalar;
        coalescer->size[scalar] = 1;
    }
    coalescer->first_use[program->scalars.count] = total;
    coalescer->uses = NEW_UNINITIALIZED(program->module->job->scratch, uint32_t, total);

    /* Backwards, so that a phi is left with the marker of its first edge, which for a loop is the way in. */
    uint32_t destination = 0;
    WordArray loop_ends = {0};
    for (uint32_t index = program->code.count; index--;) {
        const Instruction *instruction = &program->code.items[index];
        if (instruction->opcode == VEC4_ENDLOOP)
            array_push(program->module->job->scratch, &loop_ends, index);
        if (instruction->opcode == VEC4_BGNLOOP)
            loop_ends.count--;
        if (instruction->opcode == VEC4_BRK)
            destination = *array_last(&loop_ends);
        else if (instruction->opcode == VEC4_ELSE)
            destination = coalescer->scopes.items[coalescer->scope_of[index]].after;
        else if (info_of(instruction)->shape == SHAPE_CONTROL)
            destination = index;
        FOR_EACH_READ (lane, instruction) {
            if (lane->file == FILE_TEMPORARY)
                coalescer->uses[--coalescer->first_use[lane->index]] = index;
        }
        if (instruction->opcode == VEC4_COPY) {
            FOR_EACH_LANE (lane, &instruction->result)
                coalescer->born[lane->index] = destination;
        }
    }
}

static bool is_used_within(const Coalescer *coalescer, uint32_t scalar, uint32_t after, uint32_t last) {
    uint32_t low = coalescer->first_use[scalar], end = coalescer->first_use[scalar + 1];
    for (uint32_t high = end; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (coalescer->uses[middle] > after)
            high = middle;
        else
            low = middle + 1;
    }
    return low < end && coalescer->uses[low] <= last;
}

/* Just after an instruction. A value is only ever used in the scope that defines it. */
static bool is_live(const Coalescer *coalescer, uint32_t scalar, uint32_t point) {
    const Scope *scopes = coalescer->scopes.items, *home = &scopes[coalescer->scope_of[coalescer->born[scalar]]];
    if (point < coalescer->born[scalar] || point >= home->last)
        return false;
    const Scope *scope = &scopes[coalescer->scope_of[point]];
    bool leaving = false; /* on the way out of a loop */
    FOR_RANGE (step, MOST_SCOPES_SEARCHED) {
        bool repeats = scope->is_loop && scope != home;
        if (!leaving && is_used_within(coalescer, scalar, repeats ? scope->first : point, scope->last))
            return true;
        if (scope == home)
            return false;
        leaving = !scope->is_loop && (leaving || scope->breaks);
        point = scope->after;
        scope = &scopes[scope->parent];
    }
    return true;
}

static bool components_clash(const Coalescer *coalescer, uint32_t first, uint32_t second) {
    if (coalescer->size[first] + coalescer->size[second] > MOST_VALUES_IN_COMPONENT)
        return true;
    uint32_t a = first, b = second;
    do {
        do {
            if (is_live(coalescer, a, coalescer->born[b]) || is_live(coalescer, b, coalescer->born[a]))
                return true;
            b = coalescer->next[b];
        } while (b != second);
        a = coalescer->next[a];
    } while (a != first);
    return false;
}

static bool is_paired(const ComponentPair *pairs, unsigned count, uint32_t component) {
    FOR_RANGE (index, count) {
        if (pairs[index].first == component || pairs[index].second == component)
            return true;
    }
    return false;
}

/* Two groups of four fit one register only if all their lanes pair off at once. */
static void coalesce_lanes(Coalescer *coalescer, const Instruction *copy, Lane like) {
    Vec4Program *program = coalescer->program;
    ComponentPair pairs[4];
    unsigned count = 0;
    FOR_EACH_LANE (lane, &copy->sources[0]) {
        if (!share_register(program, *lane, like))
            continue;
        ComponentPair pair = {component_of(program, copy->result.lanes[lane - copy->sources[0].lanes].index),
                              component_of(program, lane->index)};
        if (pair.first != pair.second && !is_paired(pairs, count, pair.first) &&
            !is_paired(pairs, count, pair.second) && !components_clash(coalescer, pair.first, pair.second))
            pairs[count++] = pair;
    }
    if (!count || !unite_groups(program, pairs[0].first, pairs[0].second, pairs, count))
        return;
    FOR_RANGE (index, count) {
        uint32_t first = pairs[index].first, second = pairs[index].second, after_first = coalescer->next[first];
        coalescer->next[first] = coalescer->next[second];
        coalescer->next[second] = after_first;
        coalescer->size[first] += coalescer->size[second];
    }
}

void coalesce_phis(Vec4Program *program) {
    Arena *scratch = program->module->job->scratch;
    uint32_t count = program->scalars.count;
    Coalescer coalescer = {program, .scope_of = NEW_UNINITIALIZED(scratch, uint32_t, program->code.count)};
    find_scopes(&coalescer);
    if (coalescer.scopes.count == 1)
        return;
    coalescer.born = NEW_UNINITIALIZED(scratch, uint32_t, count);
    coalescer.first_use = NEW_UNINITIALIZED(scratch, uint32_t, count + 1);
    coalescer.next = NEW_UNINITIALIZED(scratch, uint32_t, count);
    coalescer.size = NEW_UNINITIALIZED(scratch, uint32_t, count);
    find_uses(&coalescer);
    FOR_EACH (Instruction, instruction, &program->code) {
        if (instruction->opcode != VEC4_COPY)
            continue;
        FOR_EACH_LANE (lane, &instruction->sources[0]) {
            if (lane->file == FILE_TEMPORARY && !lane->modifiers)
                coalesce_lanes(&coalescer, instruction, *lane);
        }
    }
}
