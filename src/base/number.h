/* Conversions between number formats, the same on every host and in every locale. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include "base/common.h"

/* digits x 10^exponent */
typedef struct Decimal {
    uint64_t digits;
    int32_t exponent;
} Decimal;

double decimal_to_double(Decimal decimal);

/* What a format does with its greatest exponent. */
typedef enum TopExponent { TOP_IS_IEEE, TOP_HAS_ONE_NAN, TOP_IS_NUMBERS } TopExponent;

/* A binary float of at most 16 bits. */
typedef struct SmallFloat {
    uint8_t exponent_bits, fraction_bits, top;
} SmallFloat;

/* Rounds to nearest, ties to even. */
uint32_t small_float_encode(SmallFloat format, double number);
double small_float_decode(SmallFloat format, uint32_t bits);

typedef union FloatBits {
    float number;
    uint32_t bits;
} FloatBits;

typedef union DoubleBits {
    double number;
    uint64_t bits;
} DoubleBits;

static inline uint32_t float_to_bits(float number) {
    return (FloatBits){.number = number}.bits;
}

static inline float float_from_bits(uint32_t bits) {
    return (FloatBits){.bits = bits}.number;
}

static inline uint64_t double_to_bits(double number) {
    return (DoubleBits){.number = number}.bits;
}

static inline double double_from_bits(uint64_t bits) {
    return (DoubleBits){.bits = bits}.number;
}

#endif
