#include "back/vec4/printer.h"

void print_write_mask(Text *text, const Operand *result) {
    if (lane_count(result) == 4)
        return;
    text_char(text, '.');
    FOR_EACH_LANE(lane, result)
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
