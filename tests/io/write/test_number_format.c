/* Numbers as text, against the C library's printf and strtod. */
#include "testing.h"

#include "base/random.h"
#include "io/number_format.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void assert_spelled(double value, const char *expected)
{
    char text[YK_NUMBER_BYTES];
    assert_int_equal(yk_format_double(value, text), strlen(expected));
    assert_string_equal(text, expected);
}

static void known_values(void **state)
{
    assert_spelled(0.0, "0");
    assert_spelled(-0.0, "-0");
    assert_spelled(1200, "1200");
    assert_spelled(0.1 + 0.2, "0.30000000000000004");
    assert_spelled(-12.5, "-12.5");
    assert_spelled(0.0001, "0.0001");
    assert_spelled(0.000015, "1.5e-05");
    assert_spelled(9007199254740994.0, "9007199254740994");
    assert_spelled(1e16, "1e+16");
    assert_spelled(1e23, "1e+23");
    assert_spelled(-DBL_MAX, "-1.7976931348623157e+308");
    assert_spelled(DBL_MIN, "2.2250738585072014e-308");
    assert_spelled(DBL_TRUE_MIN, "5e-324");
    assert_spelled(-INFINITY, "-inf");
    assert_spelled(-NAN, "nan");
}

static int significant_digits(const char *text)
{
    int seen = 0, last_nonzero = 0;
    for (text += strspn(text, "-0."); *text && *text != 'e'; text++) {
        seen += *text != '.';
        if (*text != '.' && *text != '0')
            last_nonzero = seen;
    }
    return last_nonzero;
}

static void assert_shortest(double value)
{
    char text[YK_NUMBER_BYTES], shorter[YK_NUMBER_BYTES];
    yk_format_double(value, text);
    if (strtod(text, NULL) != value)
        fail_msg("%a became %s", value, text);
    const int digits = significant_digits(text);
    assert_in_range(snprintf(shorter, sizeof shorter, "%.*e", digits - 2, value), 1, 31);
    if (digits > 1 && strtod(shorter, NULL) == value)
        fail_msg("%s is longer than %s", text, shorter);
}

static void every_double_reads_back_from_the_fewest_digits(void **state)
{
    for (int exponent = -1074; exponent < 1024; exponent++) {
        const double power = ldexp(1, exponent);
        assert_shortest(power);
        assert_shortest(nextafter(power, 0));
        assert_shortest(nextafter(power, INFINITY));
    }
    for (uint64_t i = 0; i < 30000; i++) {
        assert_shortest(ldexp(yk_random_unit(1, i), (int)yk_random_below(2, i, 2098) - 1074));
        assert_shortest(yk_random_unit(3, i) * -100);
        assert_shortest((double)yk_random_below(4, i, 1000000) / 1000);
    }
}

static void integers(void **state)
{
    char text[YK_NUMBER_BYTES];
    assert_int_equal(yk_format_integer(INT64_MIN, text), 20);
    assert_string_equal(text, "-9223372036854775808");
    for (int64_t power = 1; power < INT64_MAX / 10; power *= 10) {
        for (int64_t value = power - 1; value <= power; value++) {
            yk_format_integer(value, text);
            assert_int_equal(strtoll(text, NULL, 10), value);
            assert_true(text[0] != '0' || !text[1]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_values),
        cmocka_unit_test(every_double_reads_back_from_the_fewest_digits),
        cmocka_unit_test(integers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
