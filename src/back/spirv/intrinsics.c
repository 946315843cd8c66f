/* Writes OP_INTRINSIC, by the rows of intrinsics.def. */
#include "back/spirv/writer.h"

/* How the call's arguments become the instruction's operands. */
typedef enum Recipe {
    RECIPE_PLAIN,
    RECIPE_SCOPED,        /* after the subgroup scope */
    RECIPE_DEVICE_SCOPED, /* after the device scope */
    RECIPE_GROUP,         /* after the subgroup scope and the row's group operation */
    RECIPE_BROADCAST,
    RECIPE_QUAD_SWAP,
    RECIPE_BALLOT_64,
    /* The row's number is the memory that these three order. */
    RECIPE_BARRIER,
    RECIPE_SUBGROUP_BARRIER,
    RECIPE_DEVICE_BARRIER,
    RECIPE_STATED_BARRIER,
    RECIPE_SPLIT_BARRIER, /* the row's number is its ordering, where the call states none */
    RECIPE_INTERLOCK,
    RECIPE_HELPER,
    RECIPE_MESH_COUNTS,
    RECIPE_FRAGMENT,
    RECIPE_DOT,
    RECIPE_SATURATE,
    RECIPE_WITH_LITERAL, /* the row's number is the argument that is one */
    /* The digits of the row's number are the arguments, counted from 1. The last two start with a pointer. */
    RECIPE_REORDERED,
    RECIPE_LOADS,
    RECIPE_STORES,
    RECIPE_ADDRESSED,
    RECIPE_MATRIX_PRODUCT,
    RECIPE_VECTOR_PRODUCT,
    RECIPE_PROCESS,
    RECIPE_TRACE,
    RECIPE_MOTION,
    RECIPE_BY_LOCATION, /* the payload goes as its location */
    RECIPE_HINTED,      /* the row's number is how many operands it has without a hint */
    RECIPE_INTERSECTION,
    /* The row's number is an instruction of an extended set. */
    RECIPE_PRINT,
    RECIPE_AMD_BALLOT,
    RECIPE_AMD_GCN,
    RECIPE_AMD_VERTEX
} Recipe;

enum {
    BUFFER_MEMORY = SpvMemorySemanticsUniformMemoryMask,
    SHARED_MEMORY = SpvMemorySemanticsWorkgroupMemoryMask,
    COUNTER_MEMORY = SpvMemorySemanticsAtomicCounterMemoryMask,
    IMAGE_MEMORY = SpvMemorySemanticsImageMemoryMask,
    ALL_MEMORY = BUFFER_MEMORY | SHARED_MEMORY | COUNTER_MEMORY | IMAGE_MEMORY
};

typedef struct Row {
    uint16_t recipe, op, capability;
    uint32_t number;
} Row;

static const Row rows[INTRINSIC_COUNT] = {
#define SPIRV(id, recipe, op, capability, number)                                                                      \
    [INTRINSIC_##id] = {RECIPE_##recipe, SpvOp##op, SpvCapability##capability, number},
#include "back/spirv/intrinsics.def"
#undef SPIRV
};

/* The instruction being put together. */
typedef struct Draft {
    Writer *writer;
    const Inst *inst;
    Row row;
    uint32_t *words; /* the result's type, then the operands */
    uint32_t count;
} Draft;

enum { MOST_ADDED_WORDS = 4 + MOST_MEMORY_OPERANDS };

static void add(Draft *draft, uint32_t word) {
    draft->words[draft->count++] = word;
}

static const Type *argument_type(const Draft *draft, unsigned index) {
    return type_of(draft->writer->function, operand(draft->inst, index));
}

static void add_argument(Draft *draft, unsigned index) {
    Value value = operand(draft->inst, index);
    add(draft,
        is_handle(argument_type(draft, index)) ? spirv_load(draft->writer, value) : spirv_value(draft->writer, value));
}

static void add_arguments(Draft *draft, unsigned first) {
    for (unsigned i = first; i < draft->inst->count; i++)
        add_argument(draft, i);
}

static uint32_t known_argument(const Draft *draft, unsigned index) {
    Module *module = draft->writer->module;
    Value value = operand(draft->inst, index);
    if (!is_constant(module, value))
        fail(module->job, at(draft->writer->position), "argument %u of '%s' cannot be a specialization constant",
             index + 1, intrinsic_name(draft->inst->immediate));
    return (uint32_t)constant_integer(module, value);
}

/* ---- Barriers ---- */

static void draft_barrier(Draft *draft) {
    Writer *writer = draft->writer;
    uint32_t memory = draft->row.number;
    uint32_t scope = draft->row.recipe == RECIPE_BARRIER            ? SpvScopeWorkgroup
                     : draft->row.recipe == RECIPE_SUBGROUP_BARRIER ? SpvScopeSubgroup
                     : writer->memory_model                         ? SpvScopeQueueFamily
                                                                    : SpvScopeDevice;
    if (draft->row.op == SpvOpControlBarrier)
        add(draft, spirv_scope(writer, scope));
    /* Vulkan holds atomic counters in buffers. */
    if (writer->vulkan_version && memory & COUNTER_MEMORY)
        memory = (memory & ~COUNTER_MEMORY) | BUFFER_MEMORY;
    /* Without Vulkan's memory model, a barrier in this stage orders the outputs by itself. */
    if (draft->inst->immediate == INTRINSIC_BARRIER && writer->module->stage == SWZ_STAGE_TESS_CONTROL) {
        memory = writer->memory_model ? SpvMemorySemanticsOutputMemoryMask : 0;
        scope = writer->memory_model ? scope : SpvScopeInvocation;
    }
    add(draft, spirv_scope(writer, scope));
    add(draft, spirv_semantics(writer, memory ? memory | SpvMemorySemanticsAcquireReleaseMask : 0));
}

static Id execution_scope(Writer *writer, uint32_t scope) {
    if (scope != SpvScopeSubgroup && (scope != SpvScopeWorkgroup || !stage_has_workgroups(writer->module->stage)))
        fail(writer->job, at(writer->position), "the execution scope of a barrier must be gl_ScopeSubgroup%s",
             stage_has_workgroups(writer->module->stage) ? " or gl_ScopeWorkgroup" : " in this stage");
    if (!stage_has_workgroups(writer->module->stage))
        spirv_need_version(writer, 130, "a control barrier in this stage");
    return spirv_scope(writer, scope);
}

/* ([execution scope,] memory scope, storage, semantics) */
static void draft_stated_barrier(Draft *draft) {
    Writer *writer = draft->writer;
    unsigned scopes = draft->inst->count - 2;
    uint32_t semantics = known_argument(draft, scopes) | known_argument(draft, scopes + 1);
    FOR_RANGE (i, scopes) {
        if (!is_constant(writer->module, operand(draft->inst, i)))
            add_argument(draft, i);
        else if (i + 1 < scopes)
            add(draft, execution_scope(writer, known_argument(draft, i)));
        else
            add(draft, spirv_memory_scope(writer, known_argument(draft, i), semantics));
    }
    add(draft, spirv_semantics(writer, semantics));
}

static void draft_split_barrier(Draft *draft) {
    Writer *writer = draft->writer;
    if (draft->inst->count) {
        draft_stated_barrier(draft);
        return;
    }
    add(draft, spirv_scope(writer, SpvScopeWorkgroup));
    add(draft, spirv_scope(writer, SpvScopeWorkgroup));
    add(draft, spirv_semantics(writer, SHARED_MEMORY | draft->row.number));
}

static void use_interlock(Writer *writer) {
    if (has_mode(&writer->module->modes, MODE_INTERLOCK))
        return;
    spirv_capability(writer, SpvCapabilityFragmentShaderPixelInterlockEXT);
    SPIRV_MODE(writer, SpvExecutionModePixelInterlockOrderedEXT);
}

/* ---- Subgroups ---- */

static SpvOp group_op(SpvOp signed_op, Scalar scalar) {
    /* The opcode for signed integers, for unsigned ones, and for floats or bools. */
    static const uint16_t families[][3] = {
        {SpvOpGroupNonUniformIAdd, SpvOpGroupNonUniformIAdd, SpvOpGroupNonUniformFAdd},
        {SpvOpGroupNonUniformIMul, SpvOpGroupNonUniformIMul, SpvOpGroupNonUniformFMul},
        {SpvOpGroupNonUniformSMin, SpvOpGroupNonUniformUMin, SpvOpGroupNonUniformFMin},
        {SpvOpGroupNonUniformSMax, SpvOpGroupNonUniformUMax, SpvOpGroupNonUniformFMax},
        {SpvOpGroupNonUniformBitwiseAnd, SpvOpGroupNonUniformBitwiseAnd, SpvOpGroupNonUniformLogicalAnd},
        {SpvOpGroupNonUniformBitwiseOr, SpvOpGroupNonUniformBitwiseOr, SpvOpGroupNonUniformLogicalOr},
        {SpvOpGroupNonUniformBitwiseXor, SpvOpGroupNonUniformBitwiseXor, SpvOpGroupNonUniformLogicalXor},
        {SpvOpGroupIAdd, SpvOpGroupIAdd, SpvOpGroupFAdd},
        {SpvOpGroupSMin, SpvOpGroupUMin, SpvOpGroupFMin},
        {SpvOpGroupSMax, SpvOpGroupUMax, SpvOpGroupFMax},
        {SpvOpGroupIAddNonUniformAMD, SpvOpGroupIAddNonUniformAMD, SpvOpGroupFAddNonUniformAMD},
        {SpvOpGroupSMinNonUniformAMD, SpvOpGroupUMinNonUniformAMD, SpvOpGroupFMinNonUniformAMD},
        {SpvOpGroupSMaxNonUniformAMD, SpvOpGroupUMaxNonUniformAMD, SpvOpGroupFMaxNonUniformAMD},
    };
    FOR_RANGE (i, COUNT_OF(families))
        if (families[i][0] == signed_op)
            return families[i][!scalar_is_integer(scalar) ? 2 : !scalar_is_signed(scalar)];
    return signed_op;
}

static void draft_group(Draft *draft) {
    if (draft->row.capability == SpvCapabilityGroups)
        spirv_extension(draft->writer, "SPV_AMD_shader_ballot");
    draft->row.op = group_op(draft->row.op, draft->inst->type->scalar);
    add(draft, spirv_scope(draft->writer, SpvScopeSubgroup));
    add(draft, draft->row.number);
    add_arguments(draft, 0);
}

static void draft_subgroup(Draft *draft) {
    Writer *writer = draft->writer;
    if (draft->row.recipe == RECIPE_BROADCAST && !is_global(operand(draft->inst, 1)))
        spirv_need_version(writer, 150, "a broadcast from an invocation that is not constant");
    add(draft, spirv_scope(writer, SpvScopeSubgroup));
    add_arguments(draft, 0);
    if (draft->row.recipe == RECIPE_QUAD_SWAP)
        add(draft, spirv_uint(writer, draft->row.number));
}

static Id write_ballot_64(const Draft *draft) {
    Writer *writer = draft->writer;
    Id ballot = SPIRV_RESULT(writer, draft->row.op, spirv_type(writer, vector_type(SCALAR_UINT, 4)),
                             spirv_value(writer, operand(draft->inst, 0)));
    Id low =
        SPIRV_RESULT(writer, SpvOpVectorShuffle, spirv_type(writer, vector_type(SCALAR_UINT, 2)), ballot, ballot, 0, 1);
    return SPIRV_RESULT(writer, SpvOpBitcast, draft->words[0], low);
}

/* ---- Arithmetic ---- */

/* The opcodes run signed, unsigned, mixed; a mixed product has its signed operand first. */
static void draft_dot(Draft *draft) {
    const Type *a = argument_type(draft, 0), *b = argument_type(draft, 1);
    bool a_signed = scalar_is_signed(without_arrays(a)->scalar), b_signed = scalar_is_signed(without_arrays(b)->scalar);
    bool packed = a->kind == TYPE_SCALAR, swapped = b_signed && !a_signed;
    draft->row.op += a_signed != b_signed ? SpvOpSUDot - SpvOpSDot : a_signed ? 0 : SpvOpUDot - SpvOpSDot;
    add_argument(draft, swapped);
    add_argument(draft, !swapped);
    add_arguments(draft, 2);
    if (packed)
        add(draft, SpvPackedVectorFormatPackedVectorFormat4x8Bit);
    spirv_capability(draft->writer, packed ? SpvCapabilityDotProductInput4x8BitPacked
                                    : a->rows == 4 && scalar_bits(a->scalar) == 8 ? SpvCapabilityDotProductInput4x8Bit
                                                                                  : SpvCapabilityDotProductInputAll);
}

/* ---- Cooperative matrices and vectors, and tensors ---- */

static void draft_with_literal(Draft *draft) {
    FOR_RANGE (i, draft->inst->count) {
        if (i == draft->row.number)
            add(draft, known_argument(draft, i));
        else
            add_argument(draft, i);
    }
}

/* Adds the arguments that the digits name, and gives the index of the first. */
static unsigned add_in_order(Draft *draft, uint32_t digits) {
    unsigned last = digits % 10 - 1, first = digits < 10 ? last : add_in_order(draft, digits / 10);
    add_argument(draft, last);
    return first;
}

/* Says whether there are any. */
static bool add_memory_operands(Draft *draft, unsigned index, bool writing) {
    uint32_t count =
        spirv_memory_operands(draft->writer, operand(draft->inst, index), writing, draft->words + draft->count);
    draft->count += count;
    return count;
}

static void draft_access(Draft *draft) {
    enum { FIRST_ARM_LAYOUT = 4202 };
    Module *module = draft->writer->module;
    Value layout = operand(draft->inst, draft->inst->count - 1);
    if (draft->row.capability == SpvCapabilityCooperativeMatrixKHR &&
        (is_constant(module, layout) ? constant_integer(module, layout) >= FIRST_ARM_LAYOUT
                                     : module_has_extension(module, "GL_ARM_cooperative_matrix_layouts")))
        spirv_capability(draft->writer, SpvCapabilityCooperativeMatrixLayoutsARM);
    add_memory_operands(draft, add_in_order(draft, draft->row.number), draft->row.recipe == RECIPE_STORES);
}

/* From (matrix, element, layout [, view] [, decoding function]). */
static void draft_addressed(Draft *draft) {
    enum { FIRST_OPTIONAL = 3, HAS_VIEW = 1, HAS_DECODER = 2 };
    if (!add_memory_operands(draft, add_in_order(draft, 213), draft->inst->type == VOID_TYPE))
        add(draft, SpvMemoryAccessMaskNone);
    uint32_t mask = 0;
    for (unsigned i = FIRST_OPTIONAL; i < draft->inst->count; i++)
        mask |= argument_type(draft, i)->length == SPELLED_TENSOR_VIEW ? HAS_VIEW : HAS_DECODER;
    if (mask & HAS_DECODER)
        spirv_capability(draft->writer, SpvCapabilityCooperativeMatrixBlockLoadsNV);
    add(draft, mask);
    add_arguments(draft, FIRST_OPTIONAL);
}

static void use_matrix_conversion(const Draft *draft) {
    enum { USE = 3 };
    const Type *from = argument_type(draft, 0), *to = draft->inst->type;
    Module *module = draft->writer->module;
    if (to->parameter_count > USE &&
        constant_integer(module, to->parameters[USE]) != constant_integer(module, from->parameters[USE]))
        spirv_capability(draft->writer, SpvCapabilityCooperativeMatrixConversionsNV);
}

/* The input counts as the matrix B. */
static void draft_vector_product(Draft *draft) {
    enum { B_IS_SIGNED = 2, RESULT_IS_SIGNED = 8 };
    add_arguments(draft, 0);
    add(draft, (scalar_is_signed(argument_type(draft, 0)->element->scalar) ? B_IS_SIGNED : 0) |
                   (scalar_is_signed(draft->inst->type->element->scalar) ? RESULT_IS_SIGNED : 0));
}

/* The mask has a bit for the signedness of each of A, B, C and the result, in that order. */
static void draft_matrix_product(Draft *draft) {
    enum { MATRICES = 3 };
    uint32_t mask = draft->inst->count > MATRICES ? known_argument(draft, MATRICES) : 0;
    FOR_RANGE (i, MATRICES) {
        add_argument(draft, i);
        mask |= (uint32_t)scalar_is_signed(argument_type(draft, i)->scalar) << i;
    }
    mask |= (uint32_t)scalar_is_signed(draft->inst->type->scalar) << MATRICES;
    if (mask)
        add(draft, mask);
}

/* ---- Meshes ---- */

/* A constant above the declared maximum is invalid. Folding can give one in code that never runs, so it is no error. */
static void draft_mesh_counts(Draft *draft) {
    static const uint8_t maxima[] = {MODE_MAX_VERTICES, MODE_MAX_PRIMITIVES};
    Writer *writer = draft->writer;
    FOR_RANGE (i, COUNT_OF(maxima)) {
        uint32_t most = (uint32_t)writer->module->modes.values[maxima[i]];
        if (!is_constant(writer->module, operand(draft->inst, i)) || known_argument(draft, i) <= most) {
            add_argument(draft, i);
            continue;
        }
        report_warning(writer->job, at(writer->position), "this count is above the %s, so %lu is used instead",
                       mode_description(maxima[i]), (unsigned long)most);
        add(draft, spirv_uint(writer, most));
    }
}

/* ---- Rays ---- */

/* Flags are values like any other, so the extensions that define them stand for their use. */
static void use_ray_flags(Writer *writer) {
    if (module_has_extension(writer->module, "GL_EXT_ray_flags_primitive_culling"))
        spirv_capability(writer, SpvCapabilityRayTraversalPrimitiveCullingKHR);
    if (module_has_extension(writer->module, "GL_EXT_opacity_micromap"))
        spirv_capability(writer, SpvCapabilityRayTracingOpacityMicromapEXT);
}

/* GLSL has the hint and its width before the payload; SPIR-V has them after it. */
static void draft_hinted(Draft *draft) {
    unsigned before_payload = draft->row.number - 1, payload = draft->inst->count - 1;
    use_ray_flags(draft->writer);
    if (draft->inst->immediate == INTRINSIC_HIT_TRACE_MOTION_REORDER_EXECUTE)
        spirv_capability(draft->writer, SpvCapabilityRayTracingMotionBlurNV);
    FOR_RANGE (i, before_payload)
        add_argument(draft, i);
    add_argument(draft, payload);
    for (unsigned i = before_payload; i < payload; i++)
        add_argument(draft, i);
}

static void draft_by_location(Draft *draft) {
    Writer *writer = draft->writer;
    add_arguments(draft, 0);
    const Variable *payload = place_variable(writer->function, operand(draft->inst, draft->inst->count - 1));
    if (payload)
        draft->words[draft->count - 1] = spirv_scalar_constant(writer, SCALAR_INT, payload->qualifiers.location);
}

/* ---- Images ---- */

static void decorate_once(Writer *writer, Id id, uint32_t decoration) {
    if (spirv_find(writer, WORDS(KEY_DECORATION, id, decoration)))
        return;
    spirv_remember(writer, id, WORDS(KEY_DECORATION, id, decoration));
    SPIRV_DECORATE(writer, id, decoration);
}

/* An array's element needs it too. */
static void decorate_resource(Writer *writer, Value place, uint32_t decoration) {
    const Variable *variable = place_variable(writer->function, place);
    if (!variable)
        fail_not_implemented(writer->job, at(writer->position), "image processing on a function's parameter");
    decorate_once(writer, spirv_value(writer, variable->value), decoration);
    decorate_once(writer, spirv_value(writer, place), decoration);
}

/* The variables that hold weights or blocks must say so. */
static void use_image_processing(const Draft *draft) {
    Writer *writer = draft->writer;
    Intrinsic intrinsic = draft->inst->immediate;
    bool weighted = intrinsic == INTRINSIC_WEIGHTED_QCOM;
    bool windowed =
        intrinsic == INTRINSIC_BLOCK_MATCH_WINDOW_SAD_QCOM || intrinsic == INTRINSIC_BLOCK_MATCH_WINDOW_SSD_QCOM;
    if (intrinsic == INTRINSIC_BOX_FILTER_QCOM)
        return;
    if (!weighted)
        spirv_capability(writer, SpvCapabilityTextureBlockMatchQCOM);
    for (unsigned i = weighted ? 2 : 0; i <= 2; i += 2) {
        Value place = operand(draft->inst, i);
        const Inst *pair = inst_of(writer->function, place);
        bool apart = pair->op == OP_COMBINE;
        decorate_resource(writer, apart ? operand(pair, 0) : place,
                          weighted ? SpvDecorationWeightTextureQCOM : SpvDecorationBlockMatchTextureQCOM);
        if (windowed)
            decorate_resource(writer, apart ? operand(pair, 1) : place, SpvDecorationBlockMatchSamplerQCOM);
    }
}

static void draft_fragment_fetch(Draft *draft) {
    Writer *writer = draft->writer;
    add(draft, spirv_image(writer, operand(draft->inst, 0)));
    if (argument_type(draft, 0)->image.dimension == DIMENSION_SUBPASS)
        add(draft, spirv_number(writer, vector_type(SCALAR_INT, 2), 0));
    add_arguments(draft, 1);
}

/* ---- The instruction ---- */

static void draft_extended(Draft *draft, const char *set) {
    /* AMD's sets are named after the extensions that bring them. */
    if (starts_with(set, "SPV_"))
        spirv_extension(draft->writer, set);
    add(draft, spirv_import(draft->writer, set));
    add(draft, draft->row.number);
    add_arguments(draft, 0);
}

static void draft_operands(Draft *draft) {
    Writer *writer = draft->writer;
    switch (draft->row.recipe) {
    case RECIPE_SCOPED:
    case RECIPE_BROADCAST:
    case RECIPE_QUAD_SWAP: draft_subgroup(draft); return;
    case RECIPE_DEVICE_SCOPED: add(draft, spirv_scope(writer, SpvScopeDevice)); return;
    case RECIPE_GROUP: draft_group(draft); return;
    case RECIPE_BARRIER:
    case RECIPE_SUBGROUP_BARRIER:
    case RECIPE_DEVICE_BARRIER: draft_barrier(draft); return;
    case RECIPE_STATED_BARRIER: draft_stated_barrier(draft); return;
    case RECIPE_SPLIT_BARRIER: draft_split_barrier(draft); return;
    case RECIPE_FRAGMENT: draft_fragment_fetch(draft); return;
    case RECIPE_MESH_COUNTS: draft_mesh_counts(draft); return;
    case RECIPE_SATURATE: use_matrix_conversion(draft); break;
    case RECIPE_DOT: draft_dot(draft); return;
    case RECIPE_WITH_LITERAL: draft_with_literal(draft); return;
    case RECIPE_REORDERED: add_in_order(draft, draft->row.number); return;
    case RECIPE_LOADS:
    case RECIPE_STORES: draft_access(draft); return;
    case RECIPE_ADDRESSED: draft_addressed(draft); return;
    case RECIPE_VECTOR_PRODUCT: draft_vector_product(draft); return;
    case RECIPE_MATRIX_PRODUCT: draft_matrix_product(draft); return;
    case RECIPE_HINTED: draft_hinted(draft); return;
    case RECIPE_INTERSECTION:
        add_argument(draft, 0);
        add(draft, spirv_uint(writer, known_argument(draft, 1)));
        return;
    case RECIPE_PRINT: draft_extended(draft, "NonSemantic.DebugPrintf"); return;
    case RECIPE_AMD_BALLOT: draft_extended(draft, "SPV_AMD_shader_ballot"); return;
    case RECIPE_AMD_GCN: draft_extended(draft, "SPV_AMD_gcn_shader"); return;
    case RECIPE_AMD_VERTEX: draft_extended(draft, "SPV_AMD_shader_explicit_vertex_parameter"); return;
    case RECIPE_INTERLOCK: use_interlock(writer); break;
    /* SPIR-V 1.6 took in the capability, but not this instruction. */
    case RECIPE_HELPER: spirv_extension(writer, "SPV_EXT_demote_to_helper_invocation"); break;
    case RECIPE_PROCESS: use_image_processing(draft); break;
    case RECIPE_BY_LOCATION: draft_by_location(draft); return;
    case RECIPE_MOTION: spirv_capability(writer, SpvCapabilityRayTracingMotionBlurNV); /* falls through */
    case RECIPE_TRACE: use_ray_flags(writer); break;
    default: break;
    }
    add_arguments(draft, 0);
}

Id spirv_intrinsic(Writer *writer, const Inst *inst) {
    Draft draft = {writer, inst, rows[inst->immediate]};
    assert(draft.row.op != SpvOpNop);
    spirv_capability(writer, draft.row.capability);
    bool has_result = inst->type != VOID_TYPE || draft.row.op == SpvOpExtInst;
    draft.words = NEW_UNINITIALIZED(writer->arena, uint32_t, inst->count + MOST_ADDED_WORDS);
    if (has_result)
        add(&draft, spirv_type(writer, inst->type));
    if (draft.row.recipe == RECIPE_BALLOT_64)
        return write_ballot_64(&draft);

    draft_operands(&draft);
    if (!has_result) {
        spirv_emit(writer, SECTION_CODE, draft.row.op, draft.words, draft.count);
        return 0;
    }
    Id result = spirv_result(writer, draft.row.op, draft.words, draft.count);
    if (draft.row.recipe == RECIPE_SATURATE)
        SPIRV_DECORATE(writer, result, SpvDecorationSaturatedToLargestFloat8NormalConversionEXT);
    return result;
}
