/* Elements in memory: vertices, texels and pixels. */
#include "r700.h"

#include <math.h>

typedef struct Layout {
    uint8_t channels, bits, stride; /* stride: bytes from one channel to the next */
    bool is_float;
} Layout;

enum { LAYOUT_COUNT = 64 };

/* By DATA_FORMAT. Of 24-bit depth with stencil (17), only the depth is simulated. */
static const Layout layouts[LAYOUT_COUNT] = {
    [1] = {1, 8, 1, false},   [7] = {2, 8, 1, false},   [44] = {3, 8, 1, false},  [26] = {4, 8, 1, false},
    [5] = {1, 16, 2, false},  [15] = {2, 16, 2, false}, [45] = {3, 16, 2, false}, [31] = {4, 16, 2, false},
    [13] = {1, 32, 4, false}, [29] = {2, 32, 4, false}, [47] = {3, 32, 4, false}, [34] = {4, 32, 4, false},
    [14] = {1, 32, 4, true},  [30] = {2, 32, 4, true},  [48] = {3, 32, 4, true},  [35] = {4, 32, 4, true},
    [17] = {1, 24, 4, false},
};

unsigned r700_format_size(R700Format format) {
    return format.layout < LAYOUT_COUNT ? layouts[format.layout].channels * layouts[format.layout].stride : 0;
}

static uint32_t largest_value(R700Format format) {
    return UINT32_MAX >> (32 - layouts[format.layout].bits + format.is_signed);
}

R700Vector r700_read_element(R700Format format, const uint8_t *bytes) {
    Layout layout = layouts[format.layout];
    bool is_integer = !layout.is_float && format.number == R600_NUMBER_INTEGER;
    R700Vector value = is_integer ? (R700Vector){.u = {0, 0, 0, 1}} : (R700Vector){.f = {0, 0, 0, 1}};
    for (unsigned channel = 0; channel < layout.channels; channel++, bytes += layout.stride) {
        int64_t number = 0;
        for (unsigned shift = 0; shift < layout.bits; shift += 8)
            number |= (int64_t)bytes[shift / 8] << shift;
        if (format.is_signed && number > largest_value(format))
            number -= (int64_t)1 << layout.bits;
        if (layout.is_float || is_integer)
            value.u[channel] = (uint32_t)number;
        else if (format.number == R600_NUMBER_SCALED)
            value.f[channel] = (float)number;
        else
            value.f[channel] = fmaxf((float)((double)number / largest_value(format)), -1);
    }
    return value;
}

void r700_write_element(R700Format format, uint8_t *bytes, R700Vector value) {
    Layout layout = layouts[format.layout];
    double lowest = format.is_signed ? -1 : 0;
    for (unsigned channel = 0; channel < layout.channels; channel++, bytes += layout.stride) {
        uint32_t bits = value.u[channel];
        if (!layout.is_float && format.number == R600_NUMBER_NORMALIZED) {
            double number = value.f[channel] > 1 ? 1 : value.f[channel] > lowest ? value.f[channel] : lowest;
            bits = (uint32_t)(int64_t)(number * largest_value(format) + (number < 0 ? -0.5 : 0.5));
        }
        for (unsigned shift = 0; shift < layout.bits; shift += 8)
            bytes[shift / 8] = (uint8_t)(bits >> shift);
    }
}
