/* Numbers as text, whatever the locale. */
#ifndef YK_IO_NUMBER_FORMAT_H
#define YK_IO_NUMBER_FORMAT_H

#include <stddef.h>
#include <stdint.h>

enum {
    YK_NUMBER_BYTES = 32
};

/* Writes the fewest digits that read back as `value`, and a NUL, and gives the length: "3", "0.1",
 * "-0", "1e+16", "1.5e-05", "inf", "nan". */
size_t yk_format_double(double value, char text[YK_NUMBER_BYTES]);

size_t yk_format_integer(int64_t value, char text[YK_NUMBER_BYTES]);

#endif
