/* Finds how each local, reference, private variable and output is used. A function's facts do not depend on its callers
 * or callees: where one side wants memory and the other does not, the sweep copies at the call. */
#include "opt/survey.h"

#include "opt/structure.h"

typedef struct Surveyor {
    Survey *survey;
    FunctionPlan *plan;
    Value value, last_marker;
} Surveyor;

static void note_variable(Surveyor *surveyor, uint32_t index, unsigned facts) {
    Storage storage = surveyor->plan->source.module->variables.items[index]->storage;
    if (storage != STORAGE_PRIVATE && storage != STORAGE_OUTPUT)
        return;
    surveyor->survey->variable_facts[index] |= facts | (surveyor->plan->outside_main ? PLACE_NEEDS_MEMORY : 0);
    if (facts & PLACE_WRITTEN)
        surveyor->plan->writes |= variable_bit(index);
}

static inline void note_use(Surveyor *surveyor, Value place, unsigned facts) {
    const Function *function = &surveyor->plan->source;
    Value root = place_root(function, place);
    const Inst *inst = inst_of(function, root);
    if (inst->op == OP_LOCAL || inst->op == OP_REFERENCE) {
        LocalFacts *local = &surveyor->plan->locals[root];
        if (facts & PLACE_WRITTEN) {
            bool sets_first = facts == PLACE_WRITTEN && place == root && !local->last_use &&
                              root > surveyor->last_marker && inst->op == OP_LOCAL;
            local->facts = sets_first ? PLACE_SET_ONCE : local->facts & ~PLACE_SET_ONCE;
        }
        local->facts |= facts;
        local->last_use = surveyor->value;
    } else if (inst->op == OP_VARIABLE) {
        note_variable(surveyor, inst->immediate, facts);
    }
}

static bool selects_known_part(const Function *function, const Inst *index) {
    const Type *whole = type_of(function, index->few[0]);
    return whole->kind == TYPE_VECTOR ||
           (is_constant(function->module, index->few[1]) &&
            (uint64_t)constant_integer(function->module, index->few[1]) < part_count(whole));
}

static void note_place_operands(Surveyor *surveyor, const Inst *inst) {
    const Function *function = &surveyor->plan->source;
    bool is_call = inst->op == OP_CALL || inst->op == OP_CALL_SUBROUTINE;
    FOR_RANGE (i, inst->count) {
        Value value = operands(inst)[i];
        Op op = inst_of(function, value)->op;
        bool can_copy = is_call && (op == OP_LOCAL || op == OP_REFERENCE);
        if (op_traits[op] & TRAIT_PLACE)
            note_use(surveyor, value, PLACE_READ | PLACE_WRITTEN | (can_copy ? 0 : PLACE_NEEDS_MEMORY));
    }
}

/* Looks only at what lies directly in the switch, so nested ones are not read twice. */
static void find_crossing_locals(FunctionPlan *plan, Value first, Value end) {
    const Inst *insts = plan->source.body.insts;
    Value next_label = first;
    for (Value value = first; value < end; value++) {
        if (value == next_label)
            next_label = insts[value].immediate;
        else if (opens_construct(insts[value].op))
            value = construct_end(&plan->source, value);
        else if (insts[value].op == OP_LOCAL && plan->locals[value].last_use > next_label)
            plan->locals[value].facts = (plan->locals[value].facts & ~PLACE_SET_ONCE) | PLACE_CROSSES_CASE;
    }
}

static void survey_function(Survey *survey, FunctionPlan *plan) {
    const Function *function = &plan->source;
    Surveyor surveyor = {survey, plan};
    plan->locals = NEW_UNINITIALIZED(function->module->job->scratch, LocalFacts, function->body.count);
    FOR_EACH_INST (value, function) {
        const Inst *inst = &function->body.insts[value];
        surveyor.value = value;
        switch (inst->op) {
        case OP_LOCAL:
        case OP_REFERENCE: plan->locals[value] = (LocalFacts){0}; break;
        case OP_LOAD: note_use(&surveyor, inst->few[0], PLACE_READ); break;
        case OP_STORE: note_use(&surveyor, inst->few[0], PLACE_WRITTEN | (inst->immediate ? PLACE_READ : 0)); break;
        case OP_MEMBER: note_use(&surveyor, inst->few[0], 0); break;
        case OP_INDEX:
            note_use(&surveyor, inst->few[0], selects_known_part(function, inst) ? 0 : PLACE_NEEDS_MEMORY);
            break;
        case OP_END_SWITCH:
            find_crossing_locals(plan, inst->immediate, value);
            surveyor.last_marker = value;
            break;
        case OP_CALL: plan->writes |= survey->plans[inst->immediate].writes; /* fall through */
        case OP_TEXEL:
        case OP_COMBINE:
        case OP_ARRAY_LENGTH:
        case OP_ATOMIC:
        case OP_INTERPOLATE_AT_CENTROID:
        case OP_INTERPOLATE_AT_SAMPLE:
        case OP_INTERPOLATE_AT_OFFSET:
        case OP_CALL_SUBROUTINE:
        case OP_INTRINSIC:
        case OP_SPIRV: note_place_operands(&surveyor, inst); break;
        default:
            if (inst->op > OP_PHI)
                surveyor.last_marker = value;
            else if (op_traits[inst->op] & TRAIT_TEXTURE)
                note_use(&surveyor, operands(inst)[TEXTURE_SAMPLER], PLACE_READ | PLACE_NEEDS_MEMORY);
        }
    }
}

void survey_places(Survey *survey, Module *module) {
    survey->leaf_counts = NEW_ARRAY(module->job->scratch, uint8_t, module->types.count);
    survey->variable_count = module->variables.count;
    survey->variable_facts = NEW_ARRAY(module->job->scratch, uint8_t, module->variables.count);
    FOR_EACH (uint32_t, index, &survey->order)
        survey_function(survey, &survey->plans[*index]);
    FOR_RANGE (i, module->variables.count) {
        Variable *variable = module->variables.items[i];
        if (variable->storage == STORAGE_PRIVATE && variable->initializer &&
            !(survey->variable_facts[i] & PLACE_WRITTEN))
            variable->qualifiers.flags |= QUALIFIER_READONLY;
    }
}
