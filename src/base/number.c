#include "base/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

double decimal_to_double(Decimal decimal) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    /* Where both factors are exact, one operation rounds correctly (Clinger 1990). */
    if (decimal.digits >> 53 == 0 && (size_t)abs(decimal.exponent) < COUNT_OF(powers))
        return decimal.exponent < 0 ? (double)decimal.digits / powers[-decimal.exponent]
                                    : (double)decimal.digits * powers[decimal.exponent];
    char spelling[48]; /* with no decimal point, so that the locale has no say */
    snprintf(spelling, sizeof spelling, "%" PRIu64 "e%" PRId32, decimal.digits, decimal.exponent);
    return strtod(spelling, NULL);
}

uint32_t small_float_encode(SmallFloat format, double number) {
    uint32_t all_ones = (1u << (format.exponent_bits + format.fraction_bits)) - 1;
    uint32_t overflow = format.top != TOP_IS_IEEE ? all_ones : all_ones >> format.fraction_bits << format.fraction_bits;
    if (isnan(number))
        return overflow | 1u << (format.fraction_bits - 1);
    uint32_t sign = signbit(number) ? all_ones + 1 : 0;
    if (isinf(number) || number == 0)
        return sign | (number == 0 ? 0 : overflow);
    int least_exponent = 2 - (1 << (format.exponent_bits - 1));
    int exponent = MAX(ilogb(number), least_exponent);
    /* The leading one, and any carry out of the fraction, add into the exponent field. */
    uint32_t significand = (uint32_t)nearbyint(ldexp(fabs(number), format.fraction_bits - exponent));
    uint32_t magnitude = ((uint32_t)(exponent - least_exponent) << format.fraction_bits) + significand;
    return sign | MIN(magnitude, overflow);
}

double small_float_decode(SmallFloat format, uint32_t bits) {
    uint32_t one = 1u << format.fraction_bits, top_exponent = (1u << format.exponent_bits) - 1;
    uint32_t fraction = bits & (one - 1), exponent = bits >> format.fraction_bits & top_exponent;
    int scale = (int)MAX(exponent, 1) - (int)(top_exponent / 2) - format.fraction_bits;
    double magnitude = ldexp(exponent ? one + fraction : fraction, scale);
    if (exponent == top_exponent &&
        (format.top == TOP_IS_IEEE || (format.top == TOP_HAS_ONE_NAN && fraction == one - 1)))
        magnitude = fraction ? NAN : INFINITY;
    return bits >> (format.exponent_bits + format.fraction_bits) & 1 ? -magnitude : magnitude;
}
