/* Conversion of stored values to float and double. */
#include "io/value.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *name;
    int64_t size;
    bool fits_float;
} types[] = {
#define TYPE_ROW(name, spelling, bytes, fits) {spelling, bytes, fits},
    YK_VALUE_TABLE(TYPE_ROW)
#undef TYPE_ROW
};

const char *yk_value_name(yk_value_type type)
{
    return types[type].name;
}

int64_t yk_value_size(yk_value_type type)
{
    return types[type].size;
}

bool yk_value_fits_float(yk_value_type type)
{
    return types[type].fits_float;
}

/* Without branches, so that it vectorises, and without subnormal floats, which are slow. */
static inline float half_to_float(uint16_t half)
{
    const uint32_t magnitude = half & 0x7fffU;
    const uint32_t special = -(uint32_t)(magnitude >= 0x7c00);
    const uint32_t subnormal = -(uint32_t)(magnitude < 0x0400);
    const uint32_t rebiased = ((magnitude << 13) + (112U << 23)) | (special & 0x7f800000U);
    float value = (float)(int32_t)magnitude * 0x1p-24F;
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = (bits & subnormal) | (rebiased & ~subnormal) | (uint32_t)(half & 0x8000U) << 16;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* A float is always the rounded double, so `float32` gives the same for any way of storing it. */
#define CONVERT(stored, widened)                                         \
    for (int64_t i = 0; i < count && to == YK_VALUE_F32; i++) {          \
        stored value;                                                    \
        memcpy(&value, bytes + i * (int64_t)sizeof value, sizeof value); \
        ((float *)output)[i * stride] = (float)(double)(widened);        \
    }                                                                    \
    for (int64_t i = 0; i < count && to == YK_VALUE_F64; i++) {          \
        stored value;                                                    \
        memcpy(&value, bytes + i * (int64_t)sizeof value, sizeof value); \
        ((double *)output)[i * stride] = (double)(widened);              \
    }

#define CONVERTER(name, stored, widened)                                          \
    static void name(const char *restrict bytes, int64_t count, yk_value_type to, \
                     void *restrict output, int64_t stride)                       \
    {                                                                             \
        CONVERT(stored, widened)                                                  \
    }

CONVERTER(from_bool, uint8_t, value != 0)
CONVERTER(from_i8, int8_t, value)
CONVERTER(from_u8, uint8_t, value)
CONVERTER(from_i16, int16_t, value)
CONVERTER(from_u16, uint16_t, value)
CONVERTER(from_i32, int32_t, value)
CONVERTER(from_u32, uint32_t, value)
CONVERTER(from_i64, int64_t, value)
CONVERTER(from_u64, uint64_t, value)
CONVERTER(from_f16, uint16_t, half_to_float(value))
CONVERTER(from_f32, float, value)
CONVERTER(from_f64, double, value)
CONVERTER(from_extended, long double, value)

void yk_values_convert(yk_value_type from, const void *input, int64_t count, yk_value_type to,
                       void *output, int64_t stride)
{
    static void (*const converters[])(const char *, int64_t, yk_value_type, void *, int64_t) = {
        [YK_VALUE_BOOL] = from_bool,        [YK_VALUE_I8] = from_i8,   [YK_VALUE_U8] = from_u8,
        [YK_VALUE_I16] = from_i16,          [YK_VALUE_U16] = from_u16, [YK_VALUE_I32] = from_i32,
        [YK_VALUE_U32] = from_u32,          [YK_VALUE_I64] = from_i64, [YK_VALUE_U64] = from_u64,
        [YK_VALUE_F16] = from_f16,          [YK_VALUE_F32] = from_f32, [YK_VALUE_F64] = from_f64,
        [YK_VALUE_EXTENDED] = from_extended};
    const int64_t size = yk_value_size(from);
    if (from == to && stride == 1) {
        memcpy(output, input, (size_t)(count * size));
    } else if (to == YK_VALUE_F32 || to == YK_VALUE_F64) {
        converters[from](input, count, to, output, stride);
    } else {
        for (int64_t i = 0; i < count; i++)
            memcpy((char *)output + i * stride * size, (const char *)input + i * size,
                   (size_t)size);
    }
}

void yk_values_swap(yk_value_type type, const void *input, int64_t count, void *output)
{
    const int64_t last = yk_value_size(type) - 1; /* sizes are powers of two */
    for (int64_t i = 0; i < count * (last + 1); i++)
        ((char *)output)[i] = ((const char *)input)[i ^ last];
}
