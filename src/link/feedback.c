/* What transform feedback captures, and where: by the host's names (OpenGL 4.6, 11.1.2.1), or by the xfb_ qualifiers,
 * which overrule them (GLSL 4.60, 4.4.2.1). */
#include "link/leaves.h"
#include "link/linker.h"

bool is_captured(const Linker *linker, const Variable *output) {
    FOR_EACH (Capture, capture, &linker->feedback.captures)
        if (capture->variable == output)
            return true;
    return false;
}

static int32_t stream_of(const Capture *capture) {
    const Variable *variable = capture->variable;
    int32_t of_members = is_block(variable) ? without_arrays(variable->type)->members->qualifiers.stream : UNSET;
    return stated_or(variable->qualifiers.stream, stated_or(of_members, 0));
}

static bool is_same_output(const Capture *first, const Capture *second) {
    return first->variable == second->variable &&
           (!MIN(first->depth, second->depth) ||
            !memcmp(first->path, second->path, MIN(first->depth, second->depth) * sizeof *first->path));
}

/* The limits keep the list short, so each capture is held against all before it. */
static void add_capture(Job *job, Feedback *feedback, Capture capture) {
    Range range = at(capture.variable ? capture.variable->position : 0);
    if (capture.buffer >= (uint32_t)MIN(job->limits[LIMIT_MAX_TRANSFORM_FEEDBACK_BUFFERS], XFB_BUFFER_COUNT))
        fail_limit(job, range, LIMIT_MAX_TRANSFORM_FEEDBACK_BUFFERS,
                   arena_printf(job->arena, "the buffer of '%s'", capture.name));
    Limit limit = feedback->by_name && job->options->xfb_separate ? LIMIT_MAX_TRANSFORM_FEEDBACK_SEPARATE_COMPONENTS
                                                                  : LIMIT_MAX_TRANSFORM_FEEDBACK_INTERLEAVED_COMPONENTS;
    if (((uint64_t)capture.offset + capture.size) / 4 > (uint64_t)job->limits[limit])
        fail_limit(job, range, limit, arena_printf(job->arena, "the capture of '%s'", capture.name));
    FOR_EACH (Capture, other, &feedback->captures) {
        if (!capture.variable || !other->variable)
            continue;
        const char *why = NULL;
        if (is_same_output(&capture, other))
            why = "capture the same output";
        else if (capture.buffer == other->buffer && stream_of(&capture) != stream_of(other))
            why = "are captured in one buffer from different streams";
        else if (capture.buffer == other->buffer && capture.offset < other->offset + other->size &&
                 other->offset < capture.offset + capture.size)
            why = "overlap in their capture buffer";
        if (!why)
            continue;
        report_error(job, range, "'%s' and '%s' %s", capture.name, other->name, why);
        report_note(job, at(other->variable->position), "'%s' is declared here", other->name);
        job_stop(job);
    }
    if (capture.variable)
        feedback->streams[capture.buffer] = stream_of(&capture);
    feedback->strides[capture.buffer] = MAX(feedback->strides[capture.buffer], capture.offset + capture.size);
    array_push(job->arena, &feedback->captures, capture);
}

/* ---- By name ---- */

typedef struct Path {
    Job *job;
    const char *whole, *rest;
    const Type *type;
    WordArray steps;
} Path;

static const char *take_word(Path *path) {
    size_t length = strcspn(path->rest, ".[");
    path->rest += length;
    return arena_string(path->job->arena, path->rest - length, length);
}

static void take_step(Path *path, uint32_t index) {
    array_push(path->job->arena, &path->steps, index);
    path->type = part_type(path->type, index);
}

static bool take_member(Path *path, const char *name) {
    FOR_RANGE (i, is_record(path->type) ? path->type->length : 0)
        if (same_string(path->type->members[i].name, name)) {
            take_step(path, i);
            return true;
        }
    return false;
}

static bool take_index(Path *path) {
    const char *digits = path->rest;
    uint64_t index = 0;
    while (*path->rest >= '0' && *path->rest <= '9' && index <= UINT32_MAX)
        index = index * 10 + (uint64_t)(*path->rest++ - '0');
    if (path->rest == digits || *path->rest++ != ']' || path->type->kind != TYPE_ARRAY || index >= path->type->length)
        return false;
    take_step(path, (uint32_t)index);
    return true;
}

/* A block with an instance name goes by the block's name; the members of one without go by their own. */
static StringMap index_outputs(const Module *module) {
    StringMap outputs = {0};
    FOR_EACH_VARIABLE (variable, module) {
        if (variable->storage != STORAGE_OUTPUT)
            continue;
        if (*variable->name)
            *string_map_slot(module->arena, &outputs, interface_name(variable)) = variable;
        else
            FOR_RANGE (i, variable->type->length)
                *string_map_slot(module->arena, &outputs, variable->type->members[i].name) = variable;
    }
    return outputs;
}

static Capture resolve(const Module *module, const StringMap *outputs, const char *name) {
    Job *job = module->job;
    Path path = {job, name, name};
    const char *first = take_word(&path);
    Variable *variable = string_map_get(outputs, first);
    if (!variable)
        fail(job, at(0), "transform feedback names '%s', but the %s shader has no output '%s'", name,
             stage_description(module->stage), first);
    path.type = variable->type;
    bool found = *variable->name || take_member(&path, first);
    while (found && *path.rest) {
        char mark = *path.rest++;
        found = mark == '.' ? take_member(&path, take_word(&path)) : mark == '[' && take_index(&path);
    }
    if (!found)
        fail(job, at(variable->position), "transform feedback names '%s', which is no part of '%s'", name, first);
    if (is_record(without_arrays(path.type)))
        fail(job, at(variable->position), "transform feedback cannot capture '%s' whole: name each of its members",
             name);
    return (Capture){name,
                     variable,
                     path.type,
                     path.steps.items,
                     path.steps.count,
                     .size = 4 * MIN(tally(path.type, TALLY_COMPONENTS), UINT32_MAX / 8)};
}

static uint32_t skipped_components(const char *name) {
    static const char prefix[] = "gl_SkipComponents";
    const char *digit = name + (starts_with(name, prefix) ? sizeof prefix - 1 : 0);
    return digit != name && *digit >= '1' && *digit <= '4' && !digit[1] ? (uint32_t)(*digit - '0') : 0;
}

COLD static void capture_by_name(Job *job, Feedback *feedback) {
    const swz_options *options = job->options;
    if (options->xfb_separate &&
        options->xfb_varying_count > (size_t)job->limits[LIMIT_MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS])
        fail_limit(job, at(0), LIMIT_MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS,
                   "the number of outputs captured separately");
    StringMap outputs = index_outputs(feedback->module);
    uint32_t buffer = 0, offset = 0;
    FOR_RANGE (i, options->xfb_varying_count) {
        const char *name = options->xfb_varyings[i];
        bool next_buffer = same_string(name, "gl_NextBuffer");
        Capture capture = {name, .size = 4 * skipped_components(name)};
        if (!next_buffer && !capture.size)
            capture = resolve(feedback->module, &outputs, name);
        else if (options->xfb_separate)
            fail(job, at(0), "'%s' is only for interleaved transform feedback", name);
        capture.buffer = buffer;
        capture.offset = offset;
        add_capture(job, feedback, capture);
        offset += capture.size;
        if (next_buffer || options->xfb_separate)
            buffer++, offset = 0;
    }
}

/* ---- By qualifiers ---- */

typedef struct Qualified {
    Job *job;
    Feedback *feedback;
    Variable *variable;
    uint32_t buffer;
    uint32_t prefix[MOST_TYPE_DEPTH + 1], prefix_depth; /* the path to what is being walked */
    bool holds_64_bit[XFB_BUFFER_COUNT];
} Qualified;

COLD static void capture_leaf(void *user, const Leaf *leaf) {
    Qualified *qualified = user;
    Arena *arena = qualified->job->arena;
    memcpy(qualified->prefix + qualified->prefix_depth, leaf->path, leaf->depth * sizeof *leaf->path);
    uint32_t depth = qualified->prefix_depth + leaf->depth;
    add_capture(qualified->job, qualified->feedback,
                (Capture){arena_string(arena, leaf->name, strlen(leaf->name)), qualified->variable, leaf->type,
                          arena_copy(arena, qualified->prefix, depth * sizeof *leaf->path), depth, qualified->buffer,
                          leaf->offset, type_extent(leaf->type, PACKING_SCALAR, false).size});
    qualified->holds_64_bit[qualified->buffer] |= (leaf->type->contents & HOLDS_64_BIT) != 0;
}

static void capture_whole(Qualified *qualified, const char *name, const Type *type, uint32_t offset) {
    walk_leaves(&(LeafWalk){qualified->job, capture_leaf, qualified, true, PACKING_SCALAR, .offset = offset}, name,
                type);
}

int32_t member_xfb_offset(const Variable *block, const Member *member, uint32_t *end) {
    if (member->qualifiers.xfb_offset == UNSET && block->qualifiers.xfb_offset == UNSET)
        return UNSET;
    Extent extent = type_extent(member->type, PACKING_SCALAR, false);
    uint32_t offset = stated_or(member->qualifiers.xfb_offset, (int32_t)round_up(*end, extent.alignment));
    *end = offset + (uint32_t)round_up(extent.size, extent.alignment);
    return (int32_t)offset;
}

/* Each element of an array of blocks goes to the next buffer. */
static void capture_block(Qualified *qualified, const char *name, const Type *type, uint32_t depth) {
    Arena *arena = qualified->job->arena;
    uint32_t end = stated_or(qualified->variable->qualifiers.xfb_offset, 0);
    FOR_RANGE (i, type->length) {
        qualified->prefix[depth] = i;
        if (type->kind == TYPE_ARRAY) {
            capture_block(qualified, arena_printf(arena, "%s[%lu]", name, (unsigned long)i), type->element, depth + 1);
            continue;
        }
        const Member *member = &type->members[i];
        int32_t offset = member_xfb_offset(qualified->variable, member, &end);
        qualified->prefix_depth = depth + 1;
        if (offset != UNSET)
            capture_whole(qualified, *name ? arena_printf(arena, "%s.%s", name, member->name) : member->name,
                          member->type, offset);
    }
    qualified->buffer += type->kind == TYPE_BLOCK;
}

static bool has_xfb_offset(const Variable *variable) {
    const Type *block = without_arrays(variable->type);
    bool found = variable->qualifiers.xfb_offset != UNSET;
    FOR_RANGE (i, is_block(variable) ? block->length : 0)
        found |= block->members[i].qualifiers.xfb_offset != UNSET;
    return found;
}

static void settle_stride(Job *job, Feedback *feedback, uint32_t buffer, uint32_t alignment) {
    const Modes *modes = &feedback->module->modes;
    Mode mode = MODE_XFB_STRIDE_0 + buffer;
    unsigned long needed = feedback->strides[buffer],
                  stride = mode_or(modes, mode, (int32_t)round_up(needed, alignment));
    Range range = at(modes->positions[mode]);
    if (stride < needed)
        report_error(job, range, "this xfb_stride is %lu, but what buffer %lu captures ends at %lu", stride,
                     (unsigned long)buffer, needed);
    else if (stride % alignment)
        report_error(job, range, "this xfb_stride must be a multiple of %lu", (unsigned long)alignment);
    else if (stride / 4 > (unsigned long)job->limits[LIMIT_MAX_TRANSFORM_FEEDBACK_INTERLEAVED_COMPONENTS])
        report_limit(job, range, LIMIT_MAX_TRANSFORM_FEEDBACK_INTERLEAVED_COMPONENTS, "this xfb_stride");
    feedback->strides[buffer] = needed ? (uint32_t)stride : 0;
}

/* OpenGL lists them by buffer and offset. */
static void sort_captures(Feedback *feedback) {
    Capture *captures = feedback->captures.items;
    FOR_RANGE (i, feedback->captures.count) {
        Capture capture = captures[i];
        uint32_t place = i;
        for (; place && (captures[place - 1].buffer != capture.buffer ? captures[place - 1].buffer > capture.buffer
                                                                      : captures[place - 1].offset > capture.offset);
             place--)
            captures[place] = captures[place - 1];
        captures[place] = capture;
    }
}

COLD static void capture_by_qualifiers(Job *job, Feedback *feedback) {
    Qualified qualified = {job, feedback};
    FOR_EACH_VARIABLE (variable, feedback->module) {
        if (variable->storage != STORAGE_OUTPUT || !has_xfb_offset(variable))
            continue;
        qualified.variable = variable;
        qualified.buffer = stated_or(variable->qualifiers.xfb_buffer, 0);
        qualified.prefix_depth = 0;
        if (is_block(variable))
            capture_block(&qualified, *variable->name ? interface_name(variable) : "", variable->type, 0);
        else
            capture_whole(&qualified, variable->name, variable->type, variable->qualifiers.xfb_offset);
    }
    FOR_RANGE (buffer, XFB_BUFFER_COUNT)
        settle_stride(job, feedback, buffer,
                      qualified.holds_64_bit[buffer]     ? 8
                      : feedback->module->dialect.vulkan ? 1
                                                         : 4);
    sort_captures(feedback);
}

void link_feedback(Program *program) {
    Job *job = program->job;
    Feedback *feedback = &program->linker->feedback;
    Module *module = last_geometry_stage(program);
    bool by_qualifiers = module && has_mode(&module->modes, MODE_XFB);
    if (!by_qualifiers && (!job->options->xfb_varying_count || (program->alone && !module)))
        return;
    if (!module || module->stage == SWZ_STAGE_MESH)
        fail(job, at(0), "transform feedback needs a vertex, tessellation evaluation or geometry shader");
    feedback->module = module;
    feedback->by_name = !by_qualifiers;
    if (by_qualifiers)
        capture_by_qualifiers(job, feedback);
    else
        capture_by_name(job, feedback);
}
