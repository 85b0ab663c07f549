/* Labels are numbers only if every one is spelled as a program prints a number: 007 is text. */
#include "cli/label_type.h"

#include "base/util.h"
#include "io/number_format.h"
#include "io/utf8.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    PIECE = 1024
};

/* Whether the label is `number`, perhaps with the ".0" that Python and pandas add. */
static bool spells(const char *label, const char *number, size_t length)
{
    return !strncmp(label, number, length) && (!label[length] || !strcmp(label + length, ".0"));
}

static bool is_integer(const char *label)
{
    char text[YK_NUMBER_BYTES];
    const size_t length = yk_format_integer(strtoll(label, NULL, 10), text);
    return spells(label, text, length);
}

static bool is_real(const char *label)
{
    char text[YK_NUMBER_BYTES];
    const double value = strtod(label, NULL);
    const size_t length = yk_format_double(value, text);
    return isfinite(value) && spells(label, text, length);
}

static int64_t count_characters(const char *label)
{
    int64_t count = 0;
    for (; *label; count++)
        yk_utf8_next(&label);
    return count;
}

yk_status cli_choose_label_type(yk_runtime *runtime, const yk_dataset *train, yk_npy_writer *array)
{
    bool integers = true, reals = true;
    int64_t characters = 1, rows[PIECE];
    for (int64_t first = 0; first < yk_dataset_rows(train); first += PIECE) {
        const int64_t count = yk_min(PIECE, yk_dataset_rows(train) - first);
        for (int64_t i = 0; i < count; i++)
            rows[i] = first + i;
        const char **labels;
        YK_TRY(yk_dataset_gather_text(train, YK_FIELD_TARGET, rows, count, &labels));
        for (int64_t i = 0; i < count; i++) {
            const int64_t length = count_characters(labels[i]);
            const bool integer = is_integer(labels[i]);
            integers = integers && integer;
            reals = reals && ((integer && length < 16) || is_real(labels[i])); /* 10^15 < 2^53 */
            characters = yk_max(characters, length);
        }
        yk_memory_free(yk_runtime_memory(runtime), labels);
    }
    array->kind = integers ? YK_NPY_INT64 : reals ? YK_NPY_FLOAT64 : YK_NPY_TEXT;
    array->characters = characters;
    return YK_OK;
}
