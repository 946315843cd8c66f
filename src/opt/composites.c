/* Copy propagation through vectors and aggregates. Each component of a vector is traced back to what computed it; if
 * one instruction can gather them from there, it stands for the whole chain of swizzles and insertions. */
#include "opt/sweep.h"

enum { MOST_STEPS = 8, MOST_PARTS_REBUILT = 16 };

/* Where one component comes from. */
typedef struct Lane {
    Value source; /* a scalar or a vector; none if the component is undefined */
    uint32_t component;
    Value alone; /* a scalar that holds it, if one is known */
} Lane;

typedef enum Reach { THROUGH_VIEWS, THROUGH_ALL } Reach;

/* Moves a lane of a vector operation to that of its operand. */
static inline void step_back(const Sweep *sweep, Op op, uint32_t immediate, const Value *values, Lane *lane) {
    unsigned component = lane->component;
    switch (op) {
    case OP_EXTRACT: component = immediate; break;
    case OP_INSERT:
        values += component == immediate;
        component = component == immediate ? 0 : component;
        break;
    case OP_SWIZZLE: component = swizzle_lane(immediate, component); break;
    case OP_SHUFFLE: component = swizzle_lane(immediate, component); /* fall through */
    default:
        for (unsigned rows; component >= (rows = new_type(sweep, *values)->rows); values++)
            component -= rows;
    }
    lane->source = *values;
    lane->component = component;
}

static Lane trace(const Sweep *sweep, Op op, uint32_t immediate, const Value *values, unsigned component, Reach reach) {
    Lane lane = {.component = component};
    for (unsigned steps = 0;; steps++) {
        step_back(sweep, op, immediate, values, &lane);
        const Inst *inst = new_inst(sweep, lane.source);
        if (inst->op == OP_UNDEFINED)
            return (Lane){0};
        if (inst->type->kind == TYPE_SCALAR)
            lane.alone = lane.source;
        op = inst->op, immediate = inst->immediate, values = inst->few;
        bool is_view = op == OP_SWIZZLE || op == OP_COMPOSITE ||
                       (op == OP_EXTRACT && new_type(sweep, values[0])->kind == TYPE_VECTOR);
        bool gathers = op == OP_CONSTRUCT || op == OP_INSERT || op == OP_SHUFFLE;
        if (op != OP_COMPOSITE && (steps >= MOST_STEPS || !(is_view || (gathers && reach == THROUGH_ALL))))
            return lane;
    }
}

static bool is_constant_lane(const Sweep *sweep, Lane lane) {
    return is_constant(sweep->module, lane.source);
}

/* The constant lanes, and zeros in the others. */
static Value constant_lanes(Sweep *sweep, const Type *type, const Lane *lanes) {
    Value parts[4];
    FOR_RANGE (i, type->rows)
        parts[i] =
            is_constant_lane(sweep, lanes[i]) ? lanes[i].source : constant_from_bits(sweep->module, type->scalar, 0);
    return constant_composite(sweep->module, type, parts);
}

static Value as_swizzle(Sweep *sweep, const Type *type, const Lane *lanes) {
    Value source = NO_VALUE;
    uint32_t swizzle = 0;
    bool in_place = true, constant = true, single = true;
    FOR_RANGE (i, type->rows) {
        if (!lanes[i].source)
            continue;
        single &= !source || lanes[i].source == source;
        constant &= is_constant_lane(sweep, lanes[i]);
        in_place &= lanes[i].component == i;
        source = lanes[i].source;
        swizzle |= lane_bits(i, lanes[i].component);
    }
    if (!source)
        return undefined_value(sweep->module, type);
    if (constant)
        return constant_lanes(sweep, type, lanes);
    if (!single)
        return NO_VALUE;
    return in_place && new_type(sweep, source) == type ? source : number(sweep, OP_SWIZZLE, type, swizzle, &source, 1);
}

/* From whole vectors and scalars. With `extracted`, scalars that were taken out of vectors will do. */
static Value as_construct(Sweep *sweep, const Type *type, const Lane *lanes, bool extracted) {
    Value parts[4];
    uint32_t count = 0;
    for (unsigned i = 0; i < type->rows;) {
        Lane lane = lanes[i];
        unsigned rows = lane.source ? new_type(sweep, lane.source)->rows : 1, run = 0;
        while (run < rows && i + run < type->rows && lanes[i + run].source == lane.source &&
               lanes[i + run].component == run)
            run++;
        if (run < rows && !(extracted && lane.alone))
            return NO_VALUE;
        parts[count++] = !lane.source  ? undefined_value(sweep->module, scalar_type(type->scalar))
                         : run == rows ? lane.source
                                       : lane.alone;
        i += run == rows ? rows : 1;
    }
    return number(sweep, OP_CONSTRUCT, type, 0, parts, count);
}

static Value as_insert(Sweep *sweep, const Type *type, const Lane *lanes) {
    Value values[2] = {NO_VALUE, NO_VALUE};
    uint32_t index = 0;
    FOR_RANGE (i, type->rows) {
        Lane lane = lanes[i];
        if (!lane.source)
            continue;
        if (lane.source == lane.alone && !values[1])
            values[1] = lane.source, index = i;
        else if (lane.component == i && (!values[0] || values[0] == lane.source) &&
                 new_type(sweep, lane.source) == type)
            values[0] = lane.source;
        else
            return NO_VALUE;
    }
    return values[0] && values[1] ? number(sweep, OP_INSERT, type, index, values, 2) : NO_VALUE;
}

static Value as_shuffle(Sweep *sweep, const Type *type, const Lane *lanes) {
    Value sources[2] = {NO_VALUE, NO_VALUE}, constants = GLOBAL_VALUE; /* which names nothing, until it is needed */
    FOR_RANGE (i, type->rows) {
        if (!lanes[i].source)
            continue;
        Value source = is_constant_lane(sweep, lanes[i]) ? constants : lanes[i].source;
        unsigned side = sources[0] && sources[0] != source;
        if (source == lanes[i].alone || (sources[side] && sources[side] != source))
            return NO_VALUE;
        sources[side] = source;
    }
    if (sources[0] == constants || sources[1] == constants) {
        unsigned side = sources[1] == constants;
        sources[side] = constants = constant_lanes(sweep, type, lanes);
    }
    uint32_t swizzle = 0;
    FOR_RANGE (i, type->rows) {
        Lane lane = is_constant_lane(sweep, lanes[i]) ? (Lane){constants, i} : lanes[i];
        swizzle |= lane_bits(i, lane.component + (lane.source == sources[1] ? new_type(sweep, sources[0])->rows : 0));
    }
    return number(sweep, OP_SHUFFLE, type, swizzle, sources, 2);
}

/* A swizzle is free on most devices, so it never becomes anything dearer. */
static Value simplify_vector(Sweep *sweep, Op op, const Type *type, uint32_t immediate, const Value *values) {
    for (int reach = THROUGH_ALL; reach >= THROUGH_VIEWS; reach--) {
        Lane lanes[4];
        FOR_RANGE (i, type->rows)
            lanes[i] = trace(sweep, op, immediate, values, i, reach);
        Value gathered = as_swizzle(sweep, type, lanes);
        if (gathered)
            return gathered;
        if (op == OP_SWIZZLE)
            continue;
        if ((gathered = as_construct(sweep, type, lanes, false)) || (gathered = as_insert(sweep, type, lanes)) ||
            (gathered = as_shuffle(sweep, type, lanes)) || (gathered = as_construct(sweep, type, lanes, true)))
            return gathered;
    }
    return NO_VALUE;
}

static Value simplify_component(Sweep *sweep, const Type *type, uint32_t index, const Value *vector) {
    Lane lane = trace(sweep, OP_EXTRACT, index, vector, 0, THROUGH_ALL);
    if (!lane.source)
        return undefined_value(sweep->module, type);
    return lane.alone ? lane.alone : number(sweep, OP_EXTRACT, type, lane.component, &lane.source, 1);
}

static Value simplify_part(Sweep *sweep, const Type *type, uint32_t index, Value whole) {
    const Inst *inst = new_inst(sweep, whole);
    for (unsigned steps = 0; inst->op == OP_INSERT && inst->immediate != index && steps < MOST_STEPS; steps++)
        inst = new_inst(sweep, whole = inst->few[0]);
    if (inst->op == OP_CONSTRUCT)
        return operands(inst)[index];
    if (inst->op == OP_INSERT && inst->immediate == index)
        return inst->few[1];
    if (inst->op == OP_UNDEFINED)
        return undefined_value(sweep->module, type);
    if (is_constant(sweep->module, whole))
        return constant_part(sweep->module, whole, index);
    /* Rather than copy a whole uniform struct or array, load the parts that are wanted. */
    if (inst->op == OP_LOAD && inst->type->kind != TYPE_MATRIX &&
        place_memory(sweep->builder.function, inst->few[0]) == MEMORY_CONSTANT) {
        Value place = inst->few[0];
        uint8_t flags = sweep->builder.flags;
        sweep->builder.flags |= new_inst(sweep, place)->flags & INST_NONUNIFORM;
        Value part = emit_load(sweep, emit_part(sweep, place, index));
        sweep->builder.flags = flags;
        return part;
    }
    return number(sweep, OP_EXTRACT, type, index, &whole, 1);
}

/* An aggregate that is put together from the parts of another is that other. */
static Value simplify_reassembly(Sweep *sweep, const Type *type, const Value *parts, uint32_t count) {
    const Inst *first = new_inst(sweep, parts[0]);
    Op op = first->op;
    Value whole = op == OP_EXTRACT ? first->few[0] : NO_VALUE;
    if (op != OP_UNDEFINED && (!whole || new_type(sweep, whole) != type))
        return NO_VALUE;
    FOR_RANGE (i, count) {
        const Inst *part = new_inst(sweep, parts[i]);
        if (part->op != op || (whole && (part->few[0] != whole || part->immediate != i)))
            return NO_VALUE;
    }
    return whole ? whole : undefined_value(sweep->module, type);
}

static Value simplify_replacement(Sweep *sweep, const Type *type, uint32_t index, const Value *values) {
    Value parts[MOST_PARTS_REBUILT];
    Op base = new_inst(sweep, values[0])->op;
    if (part_count(type) > MOST_PARTS_REBUILT || (base != OP_CONSTRUCT && base > OP_UNDEFINED))
        return NO_VALUE;
    FOR_RANGE (i, part_count(type))
        parts[i] = i == index ? values[1] : emit_extract(sweep, values[0], i);
    return emit(sweep, OP_CONSTRUCT, type, 0, parts, part_count(type));
}

Value simplify_composite(Sweep *sweep, Op op, const Type *type, uint32_t immediate, const Value *values,
                         uint32_t count) {
    const Type *whole = op == OP_EXTRACT || op == OP_EXTRACT_DYNAMIC ? new_type(sweep, values[0]) : type;
    if (whole->kind == TYPE_COOPERATIVE_MATRIX || whole->specialized_length)
        return NO_VALUE;
    if (op == OP_EXTRACT_DYNAMIC || op == OP_INSERT_DYNAMIC) {
        if (!is_constant(sweep->module, values[count - 1]))
            return NO_VALUE;
        uint32_t index =
            (uint32_t)MIN((uint64_t)constant_integer(sweep->module, values[count - 1]), part_count(whole) - 1);
        return emit(sweep, op == OP_EXTRACT_DYNAMIC ? OP_EXTRACT : OP_INSERT, type, index, values, count - 1);
    }
    if (whole->kind == TYPE_VECTOR)
        return op == OP_EXTRACT ? simplify_component(sweep, type, immediate, values)
                                : simplify_vector(sweep, op, type, immediate, values);
    return op == OP_EXTRACT  ? simplify_part(sweep, type, immediate, values[0])
           : op == OP_INSERT ? simplify_replacement(sweep, type, immediate, values)
                             : simplify_reassembly(sweep, type, values, count);
}
