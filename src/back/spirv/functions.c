/* Functions: those that main reaches, each in one sweep after a glance at what its values are used for. */
#include "back/spirv/writer.h"

Id spirv_function(Writer *writer, uint32_t index) {
    if (!writer->function_ids[index]) {
        writer->function_ids[index] = spirv_new_id(writer);
        array_push(writer->arena, &writer->called, index);
    }
    return writer->function_ids[index];
}

/* ---- What comes first ---- */

static Slot local_slot(const Type *type) {
    bool outside = type->contents & HOLDS_OPAQUE;
    return (Slot){.storage_class = outside ? SpvStorageClassUniformConstant : SpvStorageClassFunction};
}

static Id parameter_type(Writer *writer, const Parameter *parameter) {
    Id type = spirv_type(writer, parameter->type);
    return passed_as_place(parameter) ? spirv_pointer_type(writer, local_slot(parameter->type).storage_class, type)
                                      : type;
}

static void write_signature(Writer *writer, const Function *function) {
    uint32_t *types = spirv_words(writer, function->parameter_count + 1);
    types[0] = spirv_type(writer, function->return_type);
    FOR_RANGE (i, function->parameter_count)
        types[i + 1] = parameter_type(writer, &function->parameters[i]);
    Id type = spirv_declare_type(writer, SpvOpTypeFunction, types, function->parameter_count + 1);
    Id id = writer->function_ids[function->index];
    if (writer->debug_info)
        spirv_line(writer);
    SPIRV_STATEMENT(writer, SpvOpFunction, types[0], id, SpvFunctionControlMaskNone, type);
    spirv_name(writer, id, function->name);
    spirv_decorate_precision(writer, id, UNSET, function->return_type, function->return_precision);

    writer->first_parameter = writer->next_id;
    FOR_RANGE (i, function->parameter_count) {
        const Parameter *parameter = &function->parameters[i];
        id = SPIRV_RESULT(writer, SpvOpFunctionParameter, types[i + 1]);
        spirv_name(writer, id, parameter->name);
        spirv_decorate_precision(writer, id, UNSET, parameter->type, parameter->precision);
        spirv_decorate_aliasing(writer, id, parameter->type, parameter->flags, passed_as_place(parameter));
    }
}

static void declare_local(Writer *writer, Value value, const Inst *inst) {
    const Origin *origin = &writer->function->body.origins[value];
    writer->position = origin->position;
    if (is_converted_structure(inst))
        return;
    if (UNLIKELY(inst->type->contents & HOLDS_OPAQUE) && without_arrays(inst->type)->kind < TYPE_RAY_QUERY)
        spirv_refuse(writer, "a variable that holds a sampler, an image or another opaque value");
    Id type = spirv_pointer_type(writer, SpvStorageClassFunction, spirv_type(writer, inst->type));
    Id id = SPIRV_RESULT(writer, SpvOpVariable, type, SpvStorageClassFunction);
    writer->slots[value] = (Slot){.id = id, .storage_class = SpvStorageClassFunction};
    spirv_name(writer, id, name_text(writer->module, origin->name));
    spirv_decorate_precision(writer, id, UNSET, inst->type, inst->flags & INST_PRECISION);
    spirv_decorate_aliasing(writer, id, inst->type, 0, true);
}

/* Globals go to the unused entry, since a branch here would be hard to predict. */
static void demand(Writer *writer, Value value, Demand what) {
    writer->demands[value & (is_global(value) - 1u)] |= what;
}

/* Fills `demands`, and declares the locals, which must open the first block. */
static void survey(Writer *writer, const Function *function) {
    FOR_EACH_INST (value, function) {
        const Inst *inst = &function->body.insts[value];
        switch (inst->op) {
        case OP_LOCAL: declare_local(writer, value, inst); break;
        case OP_MEMBER: break;
        case OP_INDEX: demand(writer, inst->few[1], DEMAND_VALUE); break;
        case OP_EXTRACT: demand(writer, inst->few[0], DEMAND_PART); break;
        case OP_ARRAY_LENGTH: demand(writer, operand(inst_of(function, inst->few[0]), 0), DEMAND_ID); break;
        case OP_STORE:
            demand(writer, inst->few[0], DEMAND_ID);
            if (!inst->immediate)
                demand(writer, inst->few[1], DEMAND_ID);
            else if (inst_of(function, inst->few[1])->op != OP_SWIZZLE)
                demand(writer, inst->few[1], DEMAND_VALUE);
            break;
        default: {
            const Value *values = operands(inst);
            FOR_RANGE (i, inst->count)
                demand(writer, values[i], DEMAND_VALUE);
        }
        }
    }
}

/* ---- Instructions ---- */

static Id write_call(Writer *writer, const Inst *inst) {
    uint32_t *words = spirv_words(writer, inst->count + 2u);
    words[0] = spirv_type(writer, inst->type);
    words[1] = spirv_function(writer, inst->immediate);
    FOR_RANGE (i, inst->count) {
        if (spirv_inst(writer, operands(inst)[i])->op == OP_COMBINE)
            spirv_refuse(writer, "a sampler constructor as the argument of a function");
        words[i + 2] = spirv_value(writer, operands(inst)[i]);
    }
    return spirv_result(writer, SpvOpFunctionCall, words, inst->count + 2u);
}

/* GL_EXT_spirv_intrinsics. An argument by reference is a place, and so is any opaque one, which goes by value. */
static Id write_spelled_instruction(Writer *writer, const Inst *inst) {
    Value set = operands(inst)[0];
    bool has_result = set || inst->type != VOID_TYPE;
    WordArray words = {0};
    array_reserve(writer->arena, &words, 3u + inst->count);
    if (has_result)
        words.items[words.count++] = spirv_type(writer, inst->type);
    if (set) {
        words.items[words.count++] =
            spirv_import(writer, name_text(writer->module, origin_of(writer->function, set)->name));
        words.items[words.count++] = inst->immediate;
    }
    for (uint32_t i = 1; i < inst->count; i++) {
        Value value = operands(inst)[i];
        const Inst *argument = spirv_inst(writer, value);
        if (argument->op == OP_LITERAL) {
            spirv_append_literal(writer, &words, value);
        } else {
            Id id = is_handle(argument->type) ? spirv_load(writer, value) : spirv_value(writer, value);
            array_push(writer->arena, &words, id);
        }
    }
    if (has_result)
        return spirv_result(writer, set ? SpvOpExtInst : inst->immediate, words.items, words.count);
    spirv_emit(writer, SECTION_CODE, inst->immediate, words.items, words.count);
    return 0;
}

/* Stream 0 is the one that needs no capability. */
static void write_emission(Writer *writer, const Inst *inst) {
    bool vertex = inst->op == OP_EMIT_VERTEX;
    Value stream = operand(inst, 0);
    if (!stream || (is_constant(writer->module, stream) && !constant_integer(writer->module, stream))) {
        spirv_begin(writer, SECTION_CODE, vertex ? SpvOpEmitVertex : SpvOpEndPrimitive, 0);
        return;
    }
    spirv_capability(writer, SpvCapabilityGeometryStreams);
    SPIRV_STATEMENT(writer, vertex ? SpvOpEmitStreamVertex : SpvOpEndStreamPrimitive, spirv_value(writer, stream));
}

static void write_instruction(Writer *writer, Value value, const Inst *inst) {
    Slot *slot = &writer->slots[value];
    bool wanted = writer->demands[value] & (DEMAND_ID | DEMAND_VALUE);
    switch (inst->op) {
    case OP_REFERENCE: *slot = local_slot(inst->type); /* falls through */
    case OP_PARAMETER: slot->id = writer->first_parameter + inst->immediate; break;
    case OP_MEMBER:
    case OP_INDEX:
    case OP_DEREFERENCE:
    case OP_TEXEL:
    case OP_COMBINE: spirv_place(writer, value); break;
    case OP_LOAD: spirv_write_load(writer, value); break;
    case OP_STORE: spirv_write_store(writer, inst); break;
    case OP_ARRAY_LENGTH: slot->id = spirv_array_length(writer, inst); break;
    case OP_ATOMIC: slot->id = spirv_atomic(writer, inst); break;
    case OP_EXTRACT:
        if (wanted)
            spirv_extract(writer, value);
        break;
    case OP_SWIZZLE:
        if (writer->demands[value])
            slot->id = spirv_compose(writer, inst);
        break;
    case OP_CONVERT: spirv_convert(writer, value); break;
    case OP_CALL: slot->id = write_call(writer, inst); break;
    case OP_FUNCTION: slot->id = spirv_function(writer, inst->immediate); break;
    case OP_CALL_SUBROUTINE: spirv_refuse(writer, "subroutines");
    case OP_INTRINSIC: slot->id = spirv_intrinsic(writer, inst); break;
    case OP_SPIRV: slot->id = write_spelled_instruction(writer, inst); break;
    case OP_EMIT_VERTEX:
    case OP_END_PRIMITIVE: write_emission(writer, inst); break;
    case OP_DEMOTE:
        spirv_capability(writer, SpvCapabilityDemoteToHelperInvocation);
        spirv_begin(writer, SECTION_CODE, SpvOpDemoteToHelperInvocation, 0);
        break;
    case OP_PHI: slot->id = spirv_phi(writer, inst); break;
    default: slot->id = op_traits[inst->op] & TRAIT_TEXTURE ? spirv_texture(writer, inst) : spirv_compute(writer, inst);
    }
}

/* An instruction that wrote no code gives an operand's id, which must not be decorated again. */
static bool is_fresh(const Writer *writer, Id id, Id first_new, uint32_t code_count) {
    return id >= first_new && writer->sections[SECTION_CODE].count > code_count;
}

static void write_body(Writer *writer, const Function *function) {
    FOR_EACH_INST (value, function) {
        const Inst *inst = &function->body.insts[value];
        if (inst->op == OP_NOP || inst->op == OP_LOCAL)
            continue;
        const Origin *origin = &function->body.origins[value];
        writer->position = origin->position;
        writer->result_flags = inst->flags;
        if (inst->op > OP_PHI || inst->op == OP_DISCARD_IF) {
            spirv_control(writer, value);
            continue;
        }
        if (UNLIKELY(writer->debug_info) && inst->op != OP_PHI)
            spirv_line(writer);
        Id first_new = writer->next_id;
        uint32_t code_count = writer->sections[SECTION_CODE].count;
        write_instruction(writer, value, inst);
        Precision precision = inst->flags & INST_PRECISION;
        bool relaxed = precision == PRECISION_LOW || precision == PRECISION_MEDIUM;
        Id id = writer->slots[value].id;
        if ((!relaxed && !writer->debug_info) || !is_fresh(writer, id, first_new, code_count))
            continue;
        if (!(op_traits[inst->op] & TRAIT_PLACE))
            spirv_decorate_precision(writer, id, UNSET, inst->type, precision);
        if (writer->debug_info)
            spirv_name(writer, id, name_text(writer->module, origin->name));
    }
}

static void write_function(Writer *writer, const Function *function) {
    writer->function = function;
    writer->position = function->position;
    writer->result_flags = 0;
    writer->line = 0;
    memset(writer->slots, 0, function->body.count * sizeof *writer->slots);
    memset(writer->demands, 0, function->body.count);
    write_signature(writer, function);
    spirv_start_flow(writer);
    survey(writer, function);
    write_body(writer, function);
    spirv_finish_flow(writer);
    spirv_begin(writer, SECTION_CODE, SpvOpFunctionEnd, 0);
}

void spirv_write_functions(Writer *writer) {
    uint32_t longest = 0;
    FOR_EACH_FUNCTION (function, writer->module)
        longest = MAX(longest, function->body.count);
    writer->slots = NEW_UNINITIALIZED(writer->arena, Slot, longest);
    writer->demands = NEW_UNINITIALIZED(writer->arena, uint8_t, longest);
    /* The list grows meanwhile. */
    FOR_RANGE (i, writer->called.count)
        write_function(writer, writer->module->functions.items[writer->called.items[i]]);
}
