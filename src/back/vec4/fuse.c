/* Folds instructions into their only users: MAD, dot products, saturation, TXP and relative reads. Each scalar still
 * has one definition, phis apart, so an operation may move down to its use. What is left unused goes afterwards. */
#include "back/vec4/program.h"

typedef struct Fuser {
    Vec4Program *program;
    uint32_t *sums; /* by scalar: how many of its uses are by additions */
} Fuser;

/* The one instruction that gives every lane of an operand, or NULL. */
static Instruction *definition_of(const Vec4Program *program, const Operand *source) {
    Instruction *found = NULL;
    FOR_EACH_LANE (lane, source) {
        if (lane->file != FILE_TEMPORARY)
            return NULL;
        Instruction *definition = &program->code.items[scalar_of(program, *lane)->definition];
        if (found && found != definition)
            return NULL;
        found = definition;
    }
    return found;
}

/* One that may be computed in another way. */
static Instruction *loose_definition(const Vec4Program *program, const Operand *source, Opcode opcode) {
    Instruction *found = definition_of(program, source);
    return found && found->opcode == opcode && !found->saturate && !found->precise && !found->pinned ? found : NULL;
}

static unsigned occurrences(const Operand *source, uint32_t scalar) {
    unsigned count = 0;
    FOR_EACH_LANE (lane, source)
        count += lane->file == FILE_TEMPORARY && lane->index == scalar;
    return count;
}

static bool is_only_use(const Vec4Program *program, const Operand *source) {
    FOR_EACH_LANE (lane, source) {
        if (scalar_of(program, *lane)->uses != occurrences(source, lane->index))
            return false;
    }
    return true;
}

static bool has_modifier(const Operand *source, unsigned modifiers) {
    FOR_EACH_LANE (lane, source) {
        if (lane->modifiers & modifiers)
            return true;
    }
    return false;
}

/* A source of the operand's definition, in the order of the operand's lanes. */
static Operand through(const Vec4Program *program, const Operand *source, const Operand *inner, bool with_modifiers) {
    Operand result = {0};
    FOR_EACH_LANE (lane, source) {
        Lane found = inner->lanes[scalar_of(program, *lane)->lane];
        result.lanes[lane - source->lanes] = with_modifiers ? modified_like(found, *lane) : found;
    }
    return result;
}

/* ---- Dot products ---- */

typedef struct Terms {
    Operand left, right;
    unsigned count, absorbed;
    unsigned least_depth; /* at which a definition was looked into */
} Terms;

/* Groups are still those of single results. */
static bool append_term(const Vec4Program *program, Terms *terms, Lane a, Lane b) {
    if (terms->count == 4)
        return false;
    FOR_RANGE (attempt, 4) {
        Lane left = attempt & 1 ? b : a, right = attempt & 1 ? a : b;
        if (attempt & 2)
            left = negated_lane(left), right = negated_lane(right);
        if (!terms->count || (share_register(program, left, terms->left.lanes[0]) &&
                              share_register(program, right, terms->right.lanes[0]))) {
            terms->left.lanes[terms->count] = left;
            terms->right.lanes[terms->count++] = right;
            return true;
        }
    }
    return false;
}

static bool collect_terms(const Vec4Program *program, Terms *terms, Lane lane, unsigned depth) {
    const ScalarInfo *scalar = lane.file == FILE_TEMPORARY ? scalar_of(program, lane) : NULL;
    const Instruction *definition = scalar ? &program->code.items[scalar->definition] : NULL;
    if (!depth || !scalar || scalar->uses != 1 || lane.modifiers & MODIFIER_ABSOLUTE || definition->saturate ||
        definition->precise)
        return append_term(program, terms, lane, float_lane(1));

    const Operand *sources = definition->sources;
    terms->least_depth = MIN(terms->least_depth, depth);
    Terms before = *terms;
    bool fits = true;
    if (info_of(definition)->shape == SHAPE_DOT) {
        FOR_RANGE (index, lane_count(&sources[0]))
            fits = fits &&
                   append_term(program, terms, modified_like(sources[0].lanes[index], lane), sources[1].lanes[index]);
    } else if (definition->opcode == VEC4_MUL || definition->opcode == VEC4_MAD) {
        fits = append_term(program, terms, modified_like(sources[0].lanes[scalar->lane], lane),
                           sources[1].lanes[scalar->lane]);
        if (definition->opcode == VEC4_MAD)
            fits =
                fits && collect_terms(program, terms, modified_like(sources[2].lanes[scalar->lane], lane), depth - 1);
    } else if (definition->opcode == VEC4_ADD && lane_count(&definition->result) == 1) {
        FOR_RANGE (index, 2)
            fits = fits &&
                   collect_terms(program, terms, modified_like(sources[index].lanes[scalar->lane], lane), depth - 1);
    } else {
        fits = false;
    }
    terms->absorbed++;
    if (fits)
        return true;
    before.least_depth = terms->least_depth;
    *terms = before;
    return append_term(program, terms, lane, float_lane(1));
}

/* A sum of products whose factors lie in two registers. It pays if it takes in more than a MAD would. */
static bool fuse_dot(const Vec4Program *program, Instruction *add) {
    if (lane_count(&add->result) != 1)
        return false;
    /* Each try stops one level short of where the last one got. */
    Terms terms;
    for (unsigned depth = 3; depth; depth -= terms.least_depth) {
        terms = (Terms){.least_depth = depth};
        if (!collect_terms(program, &terms, first_lane(&add->sources[0]), depth) ||
            !collect_terms(program, &terms, first_lane(&add->sources[1]), depth))
            continue;
        if (terms.count == 2 && (terms.absorbed < 2 || program->device.arb))
            continue;
        Lane result = first_lane(&add->result);
        add->opcode = VEC4_DP2 + terms.count - 2;
        add->result = (Operand){{result}};
        add->sources[0] = terms.left;
        add->sources[1] = terms.right;
        scalar_of(program, result)->lane = 0;
        return true;
    }
    return false;
}

/* ---- The others ---- */

static bool only_feeds_sums(const Fuser *fuser, const Operand *source) {
    FOR_EACH_LANE (lane, source) {
        if (scalar_of(fuser->program, *lane)->uses != fuser->sums[lane->index])
            return false;
    }
    return true;
}

static bool fuse_product(const Fuser *fuser, Instruction *add, bool shared) {
    const Vec4Program *program = fuser->program;
    bool of_floats = add->opcode == VEC4_ADD;
    for (unsigned side = 2; side--;) {
        Operand product = add->sources[side];
        const Instruction *multiply = loose_definition(program, &product, of_floats ? VEC4_MUL : VEC4_UMUL);
        if (!multiply || has_modifier(&product, MODIFIER_ABSOLUTE) ||
            !(shared ? only_feeds_sums(fuser, &product) : is_only_use(program, &product)))
            continue;
        /* A sign costs nothing on a constant, even if the lanes differ in it. */
        bool constant_side = first_lane(&multiply->sources[1]).file == FILE_IMMEDIATE;
        add->opcode = of_floats ? VEC4_MAD : VEC4_UMAD;
        add->sources[2] = add->sources[!side];
        FOR_RANGE (factor, 2)
            add->sources[factor] = through(program, &product, &multiply->sources[factor], factor == constant_side);
        return true;
    }
    return false;
}

/* The definition writes the move's scalars in place of its own. */
static bool fuse_saturation(Vec4Program *program, Instruction *move) {
    const Operand *source = &move->sources[0];
    Instruction *definition = definition_of(program, source);
    if (!definition || !(info_of(definition)->traits & OPCODE_SATURATES) || definition->pinned ||
        has_modifier(source, MODIFIERS_ARITHMETIC) || lane_count(&definition->result) != lane_count(source))
        return false;
    FOR_EACH_LANE (lane, source) {
        if (scalar_of(program, *lane)->uses != 1)
            return false;
    }
    FOR_EACH_LANE (lane, source) {
        const ScalarInfo *old = scalar_of(program, *lane);
        Lane result = move->result.lanes[lane - source->lanes];
        ScalarInfo *scalar = scalar_of(program, result);
        definition->result.lanes[old->lane] = result;
        scalar->definition = old->definition;
        scalar->lane = old->lane;
        scalar->allowed = old->allowed;
    }
    definition->saturate = true;
    *move = (Instruction){VEC4_NOP, .epoch = move->epoch};
    return true;
}

/* A coordinate that is one register's channels over another of them. */
static void fuse_projection(const Vec4Program *program, Instruction *sample) {
    ImageShape shape = program->samplers.items[sample->sampler]->image;
    const Operand *coordinate = &sample->sources[0];
    const Instruction *quotient = loose_definition(program, coordinate, program->device.arb ? VEC4_MUL : VEC4_DIV);
    if (!quotient || shape.arrayed || shape.dimension == DIMENSION_CUBE ||
        has_modifier(coordinate, MODIFIERS_ARITHMETIC) || !is_only_use(program, coordinate))
        return;
    Operand dividend = through(program, coordinate, &quotient->sources[0], false);
    Operand divisor = through(program, coordinate, &quotient->sources[1], false);
    Lane projector = divisor.lanes[0];
    FOR_EACH_LANE (lane, &divisor) {
        if (!same_lane(*lane, projector))
            return;
    }
    if (quotient->opcode == VEC4_MUL) {
        const Instruction *reciprocal = loose_definition(program, &divisor, VEC4_RCP);
        if (!reciprocal || projector.modifiers)
            return;
        projector = reciprocal->sources[0].lanes[0];
    }
    if (!share_register(program, dividend.lanes[0], projector))
        return;
    dividend.lanes[3] = projector;
    sample->opcode = VEC4_TXP;
    sample->sources[0] = dividend;
}

/* Reads an array or a relative register in place, while the address and the arrays are as they were. */
static void fuse_volatile_reads(const Vec4Program *program, Instruction *instruction) {
    FOR_RANGE (index, info_of(instruction)->sources) {
        Operand *source = &instruction->sources[index];
        const Instruction *move = definition_of(program, source);
        if (!move || move->opcode != VEC4_MOV || move->saturate || move->pinned || move->epoch != instruction->epoch ||
            !is_volatile(first_lane(&move->sources[0])))
            continue;
        Operand direct = through(program, source, &move->sources[0], true);
        bool is_whole = !has_modifier(&move->sources[0], MODIFIERS_ARITHMETIC);
        FOR_EACH_LANE (lane, &direct)
            is_whole &= share_register(program, *lane, first_lane(&direct));
        if (is_whole)
            *source = direct;
    }
}

static bool is_addition(const Instruction *instruction) {
    return (instruction->opcode == VEC4_ADD || instruction->opcode == VEC4_UADD) && !instruction->precise;
}

/* These may round differently. */
static void fuse_arithmetic(Vec4Program *program) {
    Fuser fuser = {program, NEW_ARRAY(program->module->job->scratch, uint32_t, program->scalars.count)};
    FOR_EACH (Instruction, instruction, &program->code) {
        if (!is_addition(instruction))
            continue;
        FOR_EACH_READ (lane, instruction) {
            if (lane->file == FILE_TEMPORARY)
                fuser.sums[lane->index]++;
        }
    }
    FOR_EACH (Instruction, instruction, &program->code) {
        if (is_addition(instruction)) {
            if (!(instruction->opcode == VEC4_ADD && fuse_dot(program, instruction)) &&
                !fuse_product(&fuser, instruction, false))
                fuse_product(&fuser, instruction, true);
        } else if (instruction->opcode == VEC4_TEX) {
            fuse_projection(program, instruction);
        }
    }
    remove_dead_lanes(program);
}

void fuse_instructions(Vec4Program *program) {
    if (!program->exact)
        fuse_arithmetic(program);
    bool has_volatile_reads = program->arrays.count || program->address_count, changed = has_volatile_reads;
    FOR_EACH (Instruction, instruction, &program->code) {
        if (instruction->opcode == VEC4_MOV && instruction->saturate)
            changed |= fuse_saturation(program, instruction);
        if (has_volatile_reads && instruction->opcode != VEC4_COPY && !instruction->pinned)
            fuse_volatile_reads(program, instruction);
    }
    if (changed)
        remove_dead_lanes(program);
}
