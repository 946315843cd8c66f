/* Seeded properties of the conversions between numbers and text, and between widths of float. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/number.h"
#include "base/text.h"

enum { ROUNDS = 20000 };

#define HALF_FLOAT ((SmallFloat){5, 10, TOP_IS_IEEE})

static uint64_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return *state ^ *state >> 29;
}

static const char *printed(double number, unsigned bits, char room[64]) {
    Text text = {.items = room, .capacity = 64};
    text_real(&text, number, bits);
    return text_finish(&text);
}

static void reals_are_printed_briefly(void **state) {
    (void)state;
    static const struct {
        float number;
        const char *text;
    } cases[] = {{0, "0.0"},       {-0.0f, "-0.0"},           {1, "1.0"},        {0.1f, "0.1"},      {0.001f, "0.001"},
                 {-250, "-250.0"}, {43758.547f, "43758.547"}, {1e20f, "1.0e20"}, {1.5e-9f, "1.5e-9"}};
    char room[64];
    FOR_RANGE (i, COUNT_OF(cases))
        assert_string_equal(printed(cases[i].number, 32, room), cases[i].text);
}

static void printed_reals_read_back(void **state) {
    (void)state;
    uint64_t seed = 1;
    char room[64];
    FOR_RANGE (i, ROUNDS) {
        uint64_t bits = next_random(&seed);
        float narrow = float_from_bits((uint32_t)bits);
        if (isfinite(narrow))
            assert_int_equal(float_to_bits(strtof(printed(narrow, 32, room), NULL)), (uint32_t)bits);
        if (isfinite(double_from_bits(bits)))
            assert_int_equal(double_to_bits(strtod(printed(double_from_bits(bits), 64, room), NULL)), bits);
    }
}

static void every_half_survives_and_ties_go_to_even(void **state) {
    (void)state;
    enum { INFINITE = 0x7C00, SIGN = 0x8000 };
    assert_true(small_float_decode(HALF_FLOAT, 0x3C00) == 1 && small_float_decode(HALF_FLOAT, 1) == 0x1p-24);
    FOR_RANGE (bits, INFINITE) {
        double number = small_float_decode(HALF_FLOAT, bits);
        double above = bits + 1 < INFINITE ? small_float_decode(HALF_FLOAT, bits + 1) : 65536;
        assert_int_equal(small_float_encode(HALF_FLOAT, -number), bits | SIGN);
        assert_int_equal(small_float_encode(HALF_FLOAT, (number + above) / 2), bits + bits % 2);
    }
    assert_true(isnan(small_float_decode(HALF_FLOAT, small_float_encode(HALF_FLOAT, NAN))));
}

static void four_bit_floats_saturate(void **state) {
    (void)state;
    const SmallFloat format = {2, 1, TOP_IS_NUMBERS};
    static const double numbers[] = {0, 0.5, 1, 1.5, 2, 3, 4, 6};
    FOR_RANGE (bits, COUNT_OF(numbers)) {
        assert_true(small_float_decode(format, bits) == numbers[bits]);
        assert_int_equal(small_float_encode(format, -numbers[bits]), bits + 8);
    }
    assert_int_equal(small_float_encode(format, 10), 7);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reals_are_printed_briefly), cmocka_unit_test(printed_reals_read_back),
        cmocka_unit_test(four_bit_floats_saturate), cmocka_unit_test(every_half_survives_and_ties_go_to_even)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
