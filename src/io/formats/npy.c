/* NumPy's .npy, versions 1 to 3: a magic, a length, a Python dictionary, then the values. */
#include "io/format.h"

#include "base/util.h"

#include <string.h>

enum {
    MAGIC_BYTES = 6,
    MAX_HEADER_BYTES = 1 << 20
};

/* What is left of the dictionary, and what was found in it. */
typedef struct parser {
    const char *at, *end;
    char descr[16];
    bool structured, has_order, has_shape, fortran_order;
    int axes;
    int64_t shape[YK_ARRAY_MAX_AXES];
} parser;

static bool accept(parser *p, const char *word)
{
    while (p->at < p->end && (*p->at == ' ' || *p->at == '\t' || *p->at == '\n' || *p->at == '\r'))
        p->at++;
    const size_t length = strlen(word);
    if ((size_t)(p->end - p->at) < length || memcmp(p->at, word, length) != 0)
        return false;
    p->at += length;
    return true;
}

static bool parse_string(parser *p, char *text, size_t size)
{
    if (!accept(p, "'") && !accept(p, "\""))
        return false;
    const char quote = p->at[-1];
    size_t length = 0;
    for (; p->at < p->end && *p->at != quote; p->at++) {
        if (length + 1 == size || *p->at < ' ' || *p->at > '~')
            return false;
        text[length++] = *p->at;
    }
    text[length] = '\0';
    return accept(p, quote == '"' ? "\"" : "'");
}

static bool parse_shape(parser *p)
{
    if (!accept(p, "("))
        return false;
    for (p->axes = 0; !accept(p, ")"); p->axes++) {
        const char *start = p->at;
        int64_t extent = 0;
        for (; p->at < p->end && *p->at >= '0' && *p->at <= '9'; p->at++)
            extent = extent >= INT64_MAX / 10 ? INT64_MAX : extent * 10 + (*p->at - '0');
        if (p->at == start || p->axes == YK_ARRAY_MAX_AXES)
            return false;
        p->shape[p->axes] = extent;
        accept(p, "L"); /* Python 2's long integers */
        accept(p, ",");
    }
    p->has_shape = true;
    return true;
}

static bool parse_entry(parser *p)
{
    char key[16];
    if (!parse_string(p, key, sizeof key) || !accept(p, ":"))
        return false;
    if (strcmp(key, "shape") == 0)
        return parse_shape(p);
    if (strcmp(key, "descr") == 0) {
        p->structured = accept(p, "[") || accept(p, "(");
        return !p->structured && parse_string(p, p->descr, sizeof p->descr);
    }
    if (strcmp(key, "fortran_order") != 0)
        return false;
    p->fortran_order = accept(p, "True");
    p->has_order = p->fortran_order || accept(p, "False");
    return p->has_order;
}

static bool parse_dictionary(parser *p)
{
    if (!accept(p, "{"))
        return false;
    while (!accept(p, "}")) {
        if (!parse_entry(p))
            return false;
        accept(p, ",");
    }
    accept(p, "");
    return p->at == p->end && p->descr[0] && p->has_order && p->has_shape;
}

static yk_status refuse_type(const char *name, const char *descr, char kind)
{
    const char *cause = "values that are not plain numbers; convert it with astype(\"float64\")";
    if (kind == 'O')
        cause = "pickled Python objects, which are never loaded; save numpy.stack(array) or "
                "array.astype(\"float64\") instead";
    else if (kind == 'c')
        cause = "complex numbers; save the real and imaginary parts as columns";
    else if (kind == 'U' || kind == 'S')
        cause = "strings; write them to a text file, one a line";
    return YK_FAIL(YK_EINPUT, "%s: the array (type %s) holds %s", name, descr, cause);
}

static yk_status set_type(const char *name, const char *descr, yk_array *array)
{
    static const char *const codes[] = {[YK_VALUE_BOOL] = "b1",
                                        [YK_VALUE_I8] = "i1",
                                        [YK_VALUE_U8] = "u1",
                                        [YK_VALUE_I16] = "i2",
                                        [YK_VALUE_U16] = "u2",
                                        [YK_VALUE_I32] = "i4",
                                        [YK_VALUE_U32] = "u4",
                                        [YK_VALUE_I64] = "i8",
                                        [YK_VALUE_U64] = "u8",
                                        [YK_VALUE_F16] = "f2",
                                        [YK_VALUE_F32] = "f4",
                                        [YK_VALUE_F64] = "f8",
                                        [YK_VALUE_EXTENDED] =
                                            sizeof(long double) == 16 ? "f16" : "none"};
    const char *code = descr + (strchr("<>|=", descr[0]) != NULL);
    array->big_endian = descr[0] == '>' || (descr[0] != '<' && YK_HOST_IS_BIG_ENDIAN);
    for (size_t type = 0; type < YK_COUNT(codes); type++) {
        if (strcmp(code, codes[type]) == 0) {
            array->type = (yk_value_type)type;
            return YK_OK;
        }
    }
    return refuse_type(name, descr, code[0]);
}

static bool matches(const unsigned char *head, int64_t size)
{
    return size >= MAGIC_BYTES && memcmp(head, "\x93NUMPY", MAGIC_BYTES) == 0;
}

static yk_status read_header(const yk_format *format, yk_feed *feed, yk_array *array)
{
    const char *name = feed->name;
    const unsigned char *header;
    YK_TRY(yk_format_peek_header(feed, 12, &header));
    if (!format->matches(header, MAGIC_BYTES))
        return YK_FAIL(YK_EINPUT, "%s: this is not a .npy file; check --format", name);
    const int version = header[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return YK_FAIL(YK_EINPUT, "%s: this is .npy version %d; Yoke reads 1 to 3", name, version);
    const int64_t start = version == 1 ? 10 : 12;
    const int64_t length = yk_load_u32(header + 8, false) & (version == 1 ? 0xffffU : ~0U);
    if (length > MAX_HEADER_BYTES)
        return YK_FAIL(YK_EINPUT, "%s: the header claims to be over 1 MiB long; it is damaged",
                       name);
    YK_TRY(yk_format_peek_header(feed, start + length, &header));
    parser p = {.at = (const char *)header + start, .end = (const char *)header + start + length};
    if (!parse_dictionary(&p))
        return YK_FAIL(YK_EINPUT, "%s: %s", name,
                       p.structured ? "this is a structured array; convert it with "
                                      "numpy.lib.recfunctions.structured_to_unstructured"
                                    : "the .npy header is damaged; save the array again");
    *array = (yk_array){.fortran_order = p.fortran_order, .offset = start + length};
    YK_TRY(set_type(name, p.descr, array));
    yk_feed_skip(feed, array->offset);
    return yk_array_set_shape(array, name, p.shape, p.axes);
}

const yk_format yk_format_npy = {.name = "npy", .matches = matches, .read_header = read_header};
