#include "back/vec4/printer.h"

void print_write_mask(Text *text, const Operand *result) {
    if (lane_count(result) == 4)
        return;
    text_char(text, '.');
    FOR_EACH_LANE (lane, result)
        text_char(text, channel_name(lane->channel));
}

void print_swizzle(Text *text, const Operand *source) {
    char swizzle[5] = {'.'};
    Lane latest = first_lane(source);
    FOR_RANGE (index, 4) {
        latest = source->lanes[index].file ? source->lanes[index] : latest;
        swizzle[1 + index] = channel_name(latest.channel);
    }
    if (memcmp(swizzle, ".xyzw", sizeof swizzle) != 0)
        text_bytes(text, swizzle, sizeof swizzle);
}

void print_texture_target(Text *text, const Type *sampler) {
    static const char names[][7] = {
        [DIMENSION_1D] = "1D",     [DIMENSION_2D] = "2D",         [DIMENSION_3D] = "3D",      [DIMENSION_CUBE] = "CUBE",
        [DIMENSION_RECT] = "RECT", [DIMENSION_BUFFER] = "BUFFER", [DIMENSION_EXTERNAL] = "2D"};
    ImageShape shape = sampler->image;
    text_string(text, shape.shadow ? "SHADOW" : "");
    text_string(text, names[shape.dimension]);
    if (shape.arrayed)
        text_string(text, shape.dimension == DIMENSION_CUBE ? "ARRAY" : "_ARRAY");
    text_string(text, shape.multisampled ? "_MSAA" : "");
}

void print_parameter_names(Text *text, const ParameterTable *table, const char *registers, const char *samplers) {
    FOR_EACH (const swz_parameter, entry, &table->entries) {
        bool is_sampler = same_string(entry->file, "sampler"), is_block = same_string(entry->file, "block");
        if (entry->binding || (!entry->count && !is_sampler))
            continue;
        text_string(text, is_sampler ? samplers : registers);
        print_subscript(text, entry->index + is_block);
        if (!is_sampler)
            text_string(text, is_block ? "[]" : ".");
        text_bytes(text, &"xyzw"[entry->channel], is_sampler || is_block ? 0 : entry->count);
        text_string(text, ": ");
        text_string(text, entry->file);
        text_char(text, ' ');
        text_string(text, entry->name);
        if (!is_block && starts_with(entry->type, "mat"))
            print_subscript(text, entry->column);
        text_char(text, '\n');
    }
}
