#include "ir/qualifiers.h"

_Static_assert(MODE_COUNT <= 64, "Modes.stated has a bit for each");

const char *mode_description(Mode mode) {
    static const char descriptions[][40] = {
#define MODE(id, description) description,
#include "ir/modes.def"
#undef MODE
    };
    return descriptions[mode];
}

const char *stage_description(swz_stage stage) {
    static const char descriptions[SWZ_STAGE_COUNT][24] = {"vertex",
                                                           "tessellation control",
                                                           "tessellation evaluation",
                                                           "geometry",
                                                           "task",
                                                           "mesh",
                                                           "fragment",
                                                           "compute",
                                                           "ray generation",
                                                           "intersection",
                                                           "any-hit",
                                                           "closest-hit",
                                                           "miss",
                                                           "callable"};
    return descriptions[stage];
}

const char *storage_keyword(Storage storage) {
    static const char keywords[][24] = {"private",
                                        "in",
                                        "out",
                                        "uniform",
                                        "push_constant",
                                        "buffer",
                                        "shared",
                                        "taskPayloadSharedEXT",
                                        "rayPayloadEXT",
                                        "rayPayloadInEXT",
                                        "hitAttributeEXT",
                                        "callableDataEXT",
                                        "callableDataInEXT",
                                        "shaderRecordEXT",
                                        "hitObjectAttributeEXT",
                                        "tileImageEXT",
                                        "resourceheap",
                                        "samplerheap",
                                        "local",
                                        "pointer",
                                        "texel"};
    return keywords[storage];
}

const char *precision_keyword(Precision precision) {
    static const char keywords[][8] = {"", "lowp", "mediump", "highp"};
    return keywords[precision];
}

const char *primitive_keyword(Primitive primitive) {
    static const char keywords[][20] = {
        "points",     "lines",          "lines_adjacency", "triangles", "triangles_adjacency",
        "line_strip", "triangle_strip", "quads",           "isolines"};
    return keywords[primitive];
}

const char *format_keyword(ImageFormat format) {
    static const char keywords[][16] = {
        "",
#define FORMAT(id, name, scalar, in_es) name,
#include "ir/formats.def"
#undef FORMAT
    };
    return keywords[format];
}

const char *qualifier_keyword(QualifierFlag one_flag) {
    static const char keywords[][20] = {"smooth",
                                        "flat",
                                        "noperspective",
                                        "pervertexEXT",
                                        "centroid",
                                        "sample",
                                        "patch",
                                        "perprimitiveEXT",
                                        "invariant",
                                        "precise",
                                        "coherent",
                                        "volatile",
                                        "restrict",
                                        "readonly",
                                        "writeonly",
                                        "devicecoherent",
                                        "queuefamilycoherent",
                                        "workgroupcoherent",
                                        "subgroupcoherent",
                                        "shadercallcoherent",
                                        "nonprivate",
                                        "nontemporal",
                                        "row_major",
                                        "nonuniformEXT",
                                        "bindless_sampler",
                                        "bound_sampler",
                                        "inout",
                                        "noncoherent",
                                        "__explicitInterpAMD",
                                        "perviewNV",
                                        "descriptor_heap"};
    return keywords[__builtin_ctz(one_flag)];
}

unsigned primitive_vertex_count(Primitive primitive) {
    static const uint8_t counts[] = {1, 2, 4, 3, 6, 2, 3, 4, 2};
    return counts[primitive];
}
