/* Shortest round-trip decimals, by Raffaello Giulietti's Schubfach method. */
#include "io/number_format.h"

#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>

enum {
    LEAST_POWER = -292, /* the powers of ten that a double can need */
    GREATEST_POWER = 324,
    LIMBS = 20, /* 1,280 bits: room for 10^324 × 2^128, and 128 bits of 10^-292 */
    FRACTION_BITS = 52,
    EXPONENT_BIAS = 1075
};

/* digits × 10^exponent */
typedef struct decimal {
    uint64_t digits;
    int exponent;
} decimal;

/* The leading 128 bits of each power of ten, rounded up. Written once, by fill_powers(). */
static __uint128_t powers[GREATEST_POWER - LEAST_POWER + 1];
static pthread_once_t powers_once = PTHREAD_ONCE_INIT;

/* The leading 128 bits of a number of at least three limbs, rounded up. */
static __uint128_t leading_bits(const uint64_t limbs[LIMBS], bool inexact)
{
    int top = LIMBS - 1;
    while (!limbs[top])
        top--;
    const int shift = __builtin_clzll(limbs[top]);
    const __uint128_t third = (__uint128_t)limbs[top - 2] << shift;
    inexact |= (uint64_t)third != 0;
    for (int i = 0; i < top - 2; i++)
        inexact |= limbs[i] != 0;
    const __uint128_t first_two = (__uint128_t)limbs[top] << 64 | limbs[top - 1];
    return (first_two << shift | third >> 64) + inexact;
}

static void fill_powers(void)
{
    uint64_t rising[LIMBS] = {[2] = 1};
    for (int power = 0; power <= GREATEST_POWER; power++) {
        powers[power - LEAST_POWER] = leading_bits(rising, false);
        __uint128_t carry = 0;
        for (int i = 0; i < LIMBS; i++) {
            carry = (__uint128_t)rising[i] * 10 + (carry >> 64);
            rising[i] = (uint64_t)carry;
        }
    }
    uint64_t falling[LIMBS] = {[LIMBS - 1] = UINT64_C(1) << 63};
    for (int power = -1; power >= LEAST_POWER; power--) {
        __uint128_t rest = 0;
        for (int i = LIMBS - 1; i >= 0; i--) {
            rest = rest << 64 | falling[i];
            falling[i] = (uint64_t)(rest / 10);
            rest -= (__uint128_t)falling[i] * 10;
        }
        powers[power - LEAST_POWER] = leading_bits(falling, true);
    }
}

/* power × factor / 2^128, made odd if it is no integer, so that comparing it is exact. */
static uint64_t scale(__uint128_t power, uint64_t factor)
{
    const __uint128_t low = (__uint128_t)(uint64_t)power * factor;
    const __uint128_t product = (power >> 64) * factor + (low >> 64);
    return (uint64_t)(product >> 64) | ((uint64_t)product > 1);
}

/* The shortest decimal that rounds to mantissa × 2^exponent. `lopsided` says that the double below
 * is half as far away as the one above. */
static decimal shortest(uint64_t mantissa, int exponent, bool lopsided)
{
    pthread_once(&powers_once, fill_powers);
    /* 10^unit is the largest power of ten within the width of the rounding interval. The
     * constants are log10(2) and log10(4/3) times 2^22, and log2(10) times 2^19. */
    const int unit = (exponent * 1262611 - (lopsided ? 524031 : 0)) >> 22;
    const int shift = exponent + ((-unit * 1741647) >> 19) + 1;
    const __uint128_t power = powers[-unit - LEAST_POWER];

    /* The value and the ends of its interval in quarter units. Ties round to an even mantissa. */
    const uint64_t open = mantissa & 1;
    const uint64_t value = scale(power, 4 * mantissa << shift);
    const uint64_t low = scale(power, (4 * mantissa - 2 + lopsided) << shift) + open;
    const uint64_t high = scale(power, (4 * mantissa + 2) << shift) - open;

    const uint64_t units = value / 4, tens = units / 10;
    if (tens && (low <= 40 * tens) != (40 * tens + 40 <= high))
        return (decimal){tens + (low > 40 * tens), unit + 1};
    if ((low <= 4 * units) != (4 * units + 4 <= high))
        return (decimal){units + (low > 4 * units), unit};
    return (decimal){units + (value + (units & 1) > 4 * units + 2), unit};
}

static decimal to_decimal(double magnitude)
{
    uint64_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    const uint64_t hidden = UINT64_C(1) << FRACTION_BITS, fraction = bits & (hidden - 1);
    const int biased = (int)(bits >> FRACTION_BITS);
    decimal number =
        biased ? shortest(hidden | fraction, biased - EXPONENT_BIAS, !fraction && biased > 1)
               : shortest(fraction, 1 - EXPONENT_BIAS, false);
    for (; number.digits % 10 == 0; number.digits /= 10)
        number.exponent++;
    return number;
}

static int count_digits(uint64_t value)
{
    int count = 1;
    for (; value >= 10000; value /= 10000)
        count += 4;
    return count + (value >= 10) + (value >= 100) + (value >= 1000);
}

/* Writes the last `count` digits of `value`, and gives their end. */
static char *put_digits(char *text, uint64_t value, int count)
{
    char *at = text + count;
    for (; at - text >= 2; value /= 100) {
        const unsigned pair = (unsigned)(value % 100);
        *--at = (char)('0' + pair % 10);
        *--at = (char)('0' + pair / 10);
    }
    if (at > text)
        *text = (char)('0' + value % 10);
    return text + count;
}

/* Writes `count` digits with a point after the first `whole`, if any follow. */
static char *put_pointed(char *text, uint64_t digits, int count, int whole)
{
    if (whole == count)
        return put_digits(text, digits, count);
    put_digits(text + 1, digits, count);
    for (int i = 0; i < whole; i++)
        text[i] = text[i + 1];
    text[whole] = '.';
    return text + count + 1;
}

/* For a number that is not an integer below 10^16. */
static char *put_decimal(char *text, decimal number)
{
    const int count = count_digits(number.digits), leading = count + number.exponent - 1;
    if (leading >= 0 && leading < 16)
        return put_pointed(text, number.digits, count, leading + 1);
    if (leading < 0 && leading >= -4)
        return put_pointed(text, number.digits, count - leading, 1);
    text = put_pointed(text, number.digits, count, 1);
    *text++ = 'e';
    *text++ = leading < 0 ? '-' : '+';
    const int size = leading < 0 ? -leading : leading;
    return put_digits(text, (uint64_t)size, size < 100 ? 2 : 3);
}

size_t yk_format_double(double value, char text[YK_NUMBER_BYTES])
{
    const double magnitude = fabs(value);
    char *end = text;
    if (signbit(value) && !isnan(value))
        *end++ = '-';
    if (!isfinite(value))
        end = stpcpy(end, isnan(value) ? "nan" : "inf");
    else if (magnitude < 1e16 && magnitude == (double)(int64_t)magnitude)
        end = put_digits(end, (uint64_t)magnitude, count_digits((uint64_t)magnitude));
    else
        end = put_decimal(end, to_decimal(magnitude));
    *end = '\0';
    return (size_t)(end - text);
}

size_t yk_format_integer(int64_t value, char text[YK_NUMBER_BYTES])
{
    const uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    text[0] = '-';
    char *end = put_digits(text + (value < 0), magnitude, count_digits(magnitude));
    *end = '\0';
    return (size_t)(end - text);
}
