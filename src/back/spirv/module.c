/* Writes a module's parts, and joins the sections. */
#include "back/spirv/writer.h"

enum {
    HEADER_WORDS = 5,
    /* "SZ" in the tool's half of the word, far from the numbers that Khronos has given out; then our revision. */
    GENERATOR = 0x535A << 16 | 1
};

/* Enough for a small shader, in words. The code's is set from the size of the IR. */
static const uint16_t first_capacities[SECTION_COUNT] = {
    [SECTION_CAPABILITIES] = 8, [SECTION_IMPORTS] = 8,       [SECTION_ENTRY_POINT] = 32, [SECTION_MODES] = 16,
    [SECTION_NAMES] = 128,      [SECTION_DECORATIONS] = 128, [SECTION_GLOBALS] = 256};

static bool has_cooperative_matrices(const Module *module) {
    FOR_RANGE (i, module->types.count)
        if (module->types.items[i]->kind == TYPE_COOPERATIVE_MATRIX)
            return true;
    return false;
}

static void reserve_words(Writer *writer, WordArray *words, uint32_t capacity) {
    *words = (WordArray){spirv_words(writer, capacity), 0, capacity};
}

static void start_writer(Writer *writer, Module *module, SpirvTarget target) {
    Job *job = module->job;
    Arena *arena = job->scratch;
    *writer = (Writer){.job = job,
                       .module = module,
                       .arena = arena,
                       .version = target.version,
                       .vulkan_version = target.vulkan_version,
                       .names = !job->options->strip_names,
                       .debug_info = job->options->debug_info,
                       .next_id = STANDARD_SET_ID + 1,
                       .function = module->main};
    writer->memory_model = has_mode(&module->modes, MODE_VULKAN_MEMORY_MODEL) || has_cooperative_matrices(module);
    writer->storage_buffer_class =
        target.version >= 130 || writer->memory_model || has_mode(&module->modes, MODE_STORAGE_BUFFER_CLASS) ||
        module_has_extension(module, "GL_EXT_descriptor_heap") ||
        module_has_extension(module, "GL_NV_cooperative_vector") || has_mode(&module->modes, MODE_VARIABLE_POINTERS);
    /* Below SPIR-V 1.4, only NVIDIA's extension has the stages for a shader that names neither one. */
    writer->nv_rays =
        (module_has_extension(module, "GL_NV_ray_tracing") ||
         (target.version < 140 && (module_has_extension(module, "GL_EXT_ray_query") || module->annotations))) &&
        !module_has_extension(module, "GL_EXT_ray_tracing");
    writer->nv_meshes =
        module_has_extension(module, "GL_NV_mesh_shader") && !module_has_extension(module, "GL_EXT_mesh_shader");
    writer->type_ids = NEW_ARRAY(arena, Id, type_count(module));
    writer->global_slots = NEW_ARRAY(arena, Slot, module->globals.count);
    writer->function_ids = NEW_ARRAY(arena, Id, module->functions.count);

    uint32_t instructions = 0;
    FOR_EACH_FUNCTION (function, module)
        instructions += function->body.count;
    FOR_RANGE (section, SECTION_CODE)
        reserve_words(writer, &writer->sections[section], first_capacities[section]);
    reserve_words(writer, &writer->sections[SECTION_CODE], 32 + instructions * 5);
    reserve_words(writer, &writer->declaration_keys, 128 + module->globals.count * 8);
    hash_reserve(arena, &writer->declarations, 16 + module->globals.count * 2);
}

static SpirvBinary join_sections(Writer *writer) {
    uint32_t count = HEADER_WORDS;
    FOR_RANGE (section, SECTION_COUNT)
        count += writer->sections[section].count;
    uint32_t *words = NEW_UNINITIALIZED(writer->job->results, uint32_t, count);
    words[0] = SpvMagicNumber;
    words[1] = writer->version / 100 << 16 | writer->version / 10 % 10 << 8;
    words[2] = GENERATOR;
    words[3] = writer->next_id;
    words[4] = 0;
    uint32_t *out = words + HEADER_WORDS;
    FOR_RANGE (section, SECTION_COUNT) {
        memcpy(out, writer->sections[section].items, writer->sections[section].count * sizeof *out);
        out += writer->sections[section].count;
    }
    return (SpirvBinary){words, count, writer->instruction_count};
}

SpirvBinary spirv_write(Module *module, SpirvTarget target) {
    spirv_derive_inputs(module);
    Arena mark = *module->job->scratch;
    Writer writer;
    start_writer(&writer, module, target);
    writer.entry_point = spirv_function(&writer, module->main->index);
    spirv_write_sources(&writer);
    spirv_write_modes(&writer);
    spirv_define_kept_variables(&writer);
    spirv_write_functions(&writer);
    spirv_finish_narrow_types(&writer);
    spirv_write_entry_point(&writer);
    SpirvBinary binary = join_sections(&writer);
    arena_rewind(module->job->scratch, mark);
    return binary;
}

/* A parameter cannot say that its descriptor lies in a heap, or was chosen nonuniformly. */
static bool can_pass(const Module *module, const Type *opaque) {
    return (opaque->kind == TYPE_SAMPLER || opaque->kind == TYPE_TEXTURE || opaque->kind == TYPE_SAMPLER_STATE) &&
           !module_has_extension(module, "GL_EXT_descriptor_heap") &&
           !module_has_extension(module, "GL_EXT_nonuniform_qualifier");
}

bool spirv_needs_inlining(const Module *module) {
    FOR_EACH_FUNCTION (function, module)
        FOR_RANGE (i, function->parameter_count) {
            const Type *type = without_arrays(function->parameters[i].type);
            if (type->contents & HOLDS_OPAQUE && !can_pass(module, type))
                return true;
        }
    return false;
}
