/* Words, capabilities and the table of declarations. */
#include "back/spirv/writer.h"

typedef struct CapabilityRow {
    uint16_t capability;
    uint8_t core_version, least_version;
    char extension[48];
} CapabilityRow;

static const CapabilityRow capability_rows[] = {
#define CAPABILITY(name, extension, core, least) {SpvCapability##name, core, least, "SPV_" extension},
#include "back/spirv/capabilities.def"
#undef CAPABILITY
};

static const char capability_names[] =
#define CAPABILITY(name, extension, core, least) #name "\0"
#include "back/spirv/capabilities.def"
#undef CAPABILITY
    ;

void spirv_too_long(Writer *writer) {
    fail_limit(writer->job, at(writer->position), LIMIT_OPERANDS, "the length of a SPIR-V instruction");
}

void spirv_refuse(Writer *writer, const char *what) {
    fail(writer->job, at(writer->position), "SPIR-V for %s cannot hold %s",
         writer->vulkan_version ? "Vulkan" : "OpenGL", what);
}

void spirv_need_version(Writer *writer, unsigned version, const char *what) {
    if (writer->version >= version)
        return;
    if (!writer->vulkan_version)
        spirv_refuse(writer, what);
    unsigned vulkan_minor = version <= 130 ? 1 : version <= 150 ? 2 : 3;
    fail(writer->job, at(writer->position), "%s needs SPIR-V 1.%u, but the target has 1.%u; target vulkan1.%u or later",
         what, version / 10 % 10, writer->version / 10 % 10, vulkan_minor);
}

void spirv_emit(Writer *writer, Section section, SpvOp op, const uint32_t *words, uint32_t count) {
    uint32_t *out = spirv_begin(writer, section, op, count);
    FOR_RANGE (i, count)
        out[i] = words[i];
}

static uint32_t string_words(size_t length) {
    return (uint32_t)MIN(length / 4 + 1, UINT16_MAX);
}

/* The first byte is a word's lowest on every host. */
static void pack_string(uint32_t *out, const char *text, size_t length) {
    const unsigned char *bytes = (const unsigned char *)text;
    for (; length >= 4; length -= 4, bytes += 4)
        *out++ = bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
    uint32_t last = 0;
    while (length)
        last = last << 8 | bytes[--length];
    *out = last;
}

void spirv_emit_string(Writer *writer, Section section, SpvOp op, const uint32_t *words, uint32_t count,
                       const char *text, size_t length) {
    uint32_t *out = spirv_begin(writer, section, op, count + string_words(length));
    FOR_RANGE (i, count)
        out[i] = words[i];
    pack_string(out + count, text, length);
}

void spirv_append_string(Writer *writer, WordArray *words, const char *text, size_t length) {
    uint32_t count = string_words(length);
    if (count == UINT16_MAX)
        spirv_too_long(writer);
    array_reserve(writer->arena, words, count);
    pack_string(words->items + words->count, text, length);
    words->count += count;
}

static bool can_contract(SpvOp op) {
    return op == SpvOpFNegate || op == SpvOpFAdd || op == SpvOpFSub || op == SpvOpFMul || op == SpvOpFDiv ||
           (op >= SpvOpFRem && op <= SpvOpDot) || op == SpvOpExtInst;
}

Id spirv_result(Writer *writer, SpvOp op, const uint32_t *words, uint32_t count) {
    if (UNLIKELY(writer->specializing))
        return spirv_specialized_result(writer, op, words, count);
    Id id = spirv_emit_result(writer, SECTION_CODE, op, words, count);
    if (UNLIKELY(writer->result_flags & INST_PRECISE) && can_contract(op))
        SPIRV_DECORATE(writer, id, SpvDecorationNoContraction);
    return id;
}

void spirv_mode(Writer *writer, const uint32_t *words, uint32_t count) {
    const WordArray *modes = &writer->sections[SECTION_MODES];
    for (uint32_t i = 0; i < modes->count; i += modes->items[i] >> SpvWordCountShift)
        if (modes->items[i] >> SpvWordCountShift == count + 2 &&
            !memcmp(&modes->items[i + 2], words, count * sizeof *words))
            return;
    uint32_t *out = spirv_begin(writer, SECTION_MODES, SpvOpExecutionMode, count + 1);
    out[0] = writer->entry_point;
    memcpy(out + 1, words, count * sizeof *words);
}

bool spirv_has_capability(const Writer *writer, uint32_t capability) {
    if (capability < 64)
        return writer->core_capabilities >> capability & 1;
    FOR_EACH (uint32_t, other, &writer->capabilities)
        if (*other == capability)
            return true;
    return false;
}

COLD static void refuse_capability(Writer *writer, uint32_t row) {
    const char *name = capability_names;
    FOR_RANGE (i, row)
        name += strlen(name) + 1;
    spirv_need_version(writer, capability_rows[row].least_version,
                       arena_printf(writer->arena, "the capability %s", name));
}

void spirv_capability(Writer *writer, uint32_t capability) {
    if (capability == SpvCapabilityRayTracingKHR && writer->nv_rays)
        capability = SpvCapabilityRayTracingNV;
    if (capability == SpvCapabilityMeshShadingEXT && writer->nv_meshes)
        capability = SpvCapabilityMeshShadingNV;
    if (spirv_has_capability(writer, capability))
        return;
    if (capability < 64)
        writer->core_capabilities |= (uint64_t)1 << capability;
    else
        array_push(writer->arena, &writer->capabilities, capability);
    *spirv_begin(writer, SECTION_CAPABILITIES, SpvOpCapability, 1) = capability;
    if (capability < SpvCapabilityGroupNonUniform)
        return;
    FOR_RANGE (i, COUNT_OF(capability_rows)) {
        const CapabilityRow *row = &capability_rows[i];
        if (row->capability != capability)
            continue;
        if (writer->version < row->least_version)
            refuse_capability(writer, i);
        if (row->extension[strlen("SPV_")] && (!row->core_version || writer->version < row->core_version))
            spirv_extension(writer, row->extension);
        return;
    }
}

void spirv_extension(Writer *writer, const char *name) {
    FOR_RANGE (i, writer->extensions.count)
        if (same_string(writer->extensions.items[i], name))
            return;
    array_push(writer->arena, &writer->extensions, name);
    spirv_emit_string(writer, SECTION_EXTENSIONS, SpvOpExtension, NULL, 0, name, strlen(name));
}

Id spirv_import(Writer *writer, const char *set) {
    FOR_EACH (Import, import, &writer->imports)
        if (same_string(import->name, set))
            return import->id;
    if (starts_with(set, "NonSemantic.") && writer->version < 160)
        spirv_extension(writer, "SPV_KHR_non_semantic_info");
    Id id = same_string(set, "GLSL.std.450") ? STANDARD_SET_ID : spirv_new_id(writer);
    array_push(writer->arena, &writer->imports, (Import){set, id});
    spirv_emit_string(writer, SECTION_IMPORTS, SpvOpExtInstImport, &id, 1, set, strlen(set));
    return id;
}

static uint32_t hash_key(const uint32_t *key, uint32_t count) {
    uint64_t sum = 0;
    FOR_RANGE (i, count)
        sum = (sum + key[i]) * 0x9E3779B97F4A7C15u;
    return (uint32_t)(sum >> 32);
}

/* An entry is the index of a key in `declaration_keys`, where its length and its id stand before it. */
Id spirv_find(const Writer *writer, const uint32_t *key, uint32_t count) {
    HashProbe probe = hash_probe(&writer->declarations, hash_key(key, count));
    for (uint32_t entry; (entry = hash_next(&probe));) {
        const uint32_t *other = &writer->declaration_keys.items[entry];
        if (other[-2] != count)
            continue;
        uint32_t same = 0;
        while (same < count && other[same] == key[same])
            same++;
        if (same == count)
            return other[-1];
    }
    return 0;
}

void spirv_remember(Writer *writer, Id id, const uint32_t *key, uint32_t count) {
    WordArray *keys = &writer->declaration_keys;
    array_reserve(writer->arena, keys, count + 2);
    uint32_t *out = keys->items + keys->count;
    out[0] = count;
    out[1] = id;
    FOR_RANGE (i, count)
        out[i + 2] = key[i];
    hash_insert(writer->arena, &writer->declarations, hash_key(key, count), keys->count + 2);
    keys->count += count + 2;
}
