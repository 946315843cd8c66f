/* Adds moves where a node reads more constants than a group can, or where the channels that a fetch or an export reads
 * are not in one register. */
#include "back/r600/code.h"

enum { CONSTANT_PORTS = 2 }; /* R700's, of two channels each; what fits them fits R600's */

/* A negative float is a negated positive one, so that it may be inline or share a literal. */
static Operand normalise_literal(Operand literal) {
    if (literal.value & SIGN_BIT && is_normal_float(literal.value))
        return (Operand){literal.value & ~SIGN_BIT, OPERAND_LITERAL, NEGATED};
    return literal;
}

static void legalise_constants(Code *code, const Node *node) {
    uint32_t ports[CONSTANT_PORTS], literals[R600_MAX_GROUP_LITERALS];
    uint8_t port_count = 0, literal_count = 0;
    unsigned count = node->count - node->has_index;
    bool takes_floats = !(r600_alu_info[node->op].flags & R600_INTEGER_SOURCES);
    /* An indexed constant must stay, so it gets a port before the others. */
    FOR_RANGE (i, count)
        if (node->sources[i].kind == OPERAND_UNIFORM && node->sources[i].modifiers & INDEXED)
            ports[port_count++] = UINT32_MAX;
    for (Operand *source = node->sources; source < node->sources + count; source++) {
        bool fits = true;
        if (source->kind == OPERAND_LITERAL) {
            *source = takes_floats ? normalise_literal(*source) : *source;
            fits = r600_literal_select(source->value) != R600_SOURCE_LITERAL ||
                   claim(literals, &literal_count, R600_MAX_GROUP_LITERALS, source->value) < R600_MAX_GROUP_LITERALS;
        } else if (source->kind == OPERAND_UNIFORM && !(source->modifiers & INDEXED)) {
            uint32_t pair = (uint32_t)source->bank << 24 | source->value / 2;
            fits = claim(ports, &port_count, CONSTANT_PORTS, pair) < CONSTANT_PORTS;
        }
        if (!fits)
            *source = r600_add_move(code, 0, *source);
    }
}

static bool is_selectable(Operand source) {
    return source.kind == OPERAND_UNDEFINED || is_literal(source, 0) || is_literal(source, 1);
}

static bool is_repeat(const Operand *sources, unsigned index) {
    FOR_RANGE (i, index)
        if (same_operand(sources[i], sources[index]))
            return true;
    return false;
}

static VectorId vector_of(const Code *code, Operand source) {
    return is_plain_temp(source) ? temp_at(code, source.value)->vector : 0;
}

/* The vector that already holds the most of the sources, and has room for the rest. */
static VectorId choose_vector(Code *code, const Operand *sources) {
    VectorId best = 0;
    unsigned fewest_missing = 4;
    FOR_RANGE (candidate, 4) {
        VectorId vector = vector_of(code, sources[candidate]);
        unsigned missing = 0;
        FOR_RANGE (i, 4)
            missing += !is_selectable(sources[i]) && !is_repeat(sources, i) && vector_of(code, sources[i]) != vector;
        if (vector && missing < fewest_missing && code->vectors.items[vector].count + missing <= 4) {
            best = vector;
            fewest_missing = missing;
        }
    }
    return best ? best : r600_new_vector(code);
}

static bool can_join(const Code *code, VectorId vector, Operand source) {
    if (!is_plain_temp(source))
        return false;
    const Temp *temp = temp_at(code, source.value);
    return !temp->vector &&
           (temp->channel == NO_CHANNEL || !(code->vectors.items[vector].channels >> temp->channel & 1));
}

static void gather(Code *code, Operand *sources) {
    VectorId vector = choose_vector(code, sources);
    FOR_RANGE (i, 4) {
        Operand source = sources[i];
        if (is_selectable(source) || vector_of(code, source) == vector)
            continue;
        if (!can_join(code, vector, source)) {
            Operand copy = r600_add_move(code, 0, source.kind == OPERAND_LITERAL ? normalise_literal(source) : source);
            for (unsigned later = i; later < 4; later++)
                if (same_operand(sources[later], source))
                    sources[later] = copy;
        }
        r600_join_vector(code, vector, sources[i].value);
    }
}

void r600_legalise(Code *code) {
    uint32_t count;
    const Node *nodes = r600_take_nodes(code, &count);
    for (const Node *node = nodes; node < nodes + count; node++) {
        if (node->kind == NODE_DEAD)
            continue;
        if (node->kind == NODE_FETCH || node->kind == NODE_EXPORT) {
            for (unsigned first = 0; first < node->count; first += 4)
                gather(code, node->sources + first);
        } else if (node->kind != NODE_EDGE) {
            legalise_constants(code, node);
        }
        if (node->kind == NODE_FETCH) {
            VectorId vector = r600_new_vector(code);
            FOR_RANGE (i, 4)
                if (node->results[i])
                    r600_join_vector(code, vector, node->results[i]);
        }
        array_push(code->arena, &code->nodes, *node);
    }
}
