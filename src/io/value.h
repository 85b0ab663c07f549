/* The numeric types that array files store, and their conversion. */
#ifndef YK_IO_VALUE_H
#define YK_IO_VALUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Name, spelling, bytes, and whether every value fits in a float exactly. */
#define YK_VALUE_TABLE(X)                          \
    X(YK_VALUE_BOOL, "bool", 1, true)              \
    X(YK_VALUE_I8, "int8", 1, true)                \
    X(YK_VALUE_U8, "uint8", 1, true)               \
    X(YK_VALUE_I16, "int16", 2, true)              \
    X(YK_VALUE_U16, "uint16", 2, true)             \
    X(YK_VALUE_I32, "int32", 4, false)             \
    X(YK_VALUE_U32, "uint32", 4, false)            \
    X(YK_VALUE_I64, "int64", 8, false)             \
    X(YK_VALUE_U64, "uint64", 8, false)            \
    X(YK_VALUE_F16, "float16", 2, true)            \
    X(YK_VALUE_F32, "float32", 4, true)            \
    X(YK_VALUE_F64, "float64", 8, false)           \
    X(YK_VALUE_EXTENDED, "long double", 16, false) \
    X(YK_VALUE_TEXT, "text", 0, false)

typedef enum yk_value_type {
#define YK_VALUE_NAME(name, spelling, bytes, fits) name,
    YK_VALUE_TABLE(YK_VALUE_NAME)
#undef YK_VALUE_NAME
} yk_value_type;

#define YK_HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

const char *yk_value_name(yk_value_type type);
int64_t yk_value_size(yk_value_type type);
bool yk_value_fits_float(yk_value_type type);

/* Converts values in the host's byte order, at any alignment, to every `stride`th value of
 * `output`. `to` is YK_VALUE_F32, YK_VALUE_F64 or the same as `from`. */
void yk_values_convert(yk_value_type from, const void *input, int64_t count, yk_value_type to,
                       void *output, int64_t stride);

/* Copies values, reversing the bytes of each. */
void yk_values_swap(yk_value_type type, const void *input, int64_t count, void *output);

static inline uint32_t yk_load_u32(const unsigned char *bytes, bool big_endian)
{
    uint32_t value = 0;
    for (int i = 0; i < 4; i++)
        value |= (uint32_t)bytes[big_endian ? 3 - i : i] << (8 * i);
    return value;
}

#endif
