/* Opens a Parquet or Arrow table in a helper, chooses its columns, and fetches its rows. */
#include "io/bridge/columnar.h"

#include "base/util.h"
#include "io/bridge/fetch.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What "select" is told. */
enum {
    ROUND_TO_FLOAT = 1,
    NUMERIC_TARGETS = 2,
    DESCRIBE = 4
};

enum {
    MAGIC_BYTES = 8,
    RUN_BYTES = 44
};

typedef struct yk_columnar {
    yk_feed file;
    yk_bridge *bridge;
    bool owns_bridge; /* or it is that of the file's URL */
    int64_t text_left;
    bool text_ended;
} yk_columnar;

yk_status yk_columnar_recognize(yk_feed *feed, const yk_format **format)
{
    const char *head;
    int64_t size;
    YK_TRY(yk_feed_peek(feed, MAGIC_BYTES, &head, &size));
    *format = yk_format_parquet.matches((const unsigned char *)head, size) ? &yk_format_parquet
              : yk_format_arrow.matches((const unsigned char *)head, size) ? &yk_format_arrow
                                                                           : NULL;
    return YK_OK;
}

static yk_status ask(yk_columnar *self, yk_question question, yk_answer *answer)
{
    question.lent = &self->file;
    return yk_bridge_ask(self->bridge, &question, answer);
}

/* The names, each ended by a line feed, for the widths of their lists. */
static char *join_names(const yk_schema *schema)
{
    const int64_t count = schema && schema->names ? schema->width : 0;
    size_t bytes = 1;
    for (int64_t i = 0; i < count; i++)
        bytes += strlen(schema->names[i]) + 1;
    char *text = yk_calloc(bytes, 1), *end = text;
    for (int64_t i = 0; text && i < count; i++)
        end = stpcpy(stpcpy(end, schema->names[i]), "\n");
    return text;
}

static yk_status ask_schema(yk_columnar *self, const yk_format *format, const char *known,
                            yk_schema *schema)
{
    yk_feed *file = &self->file;
    const bool seeks =
        !file->codec && (file->owns_fd || file->far) && S_ISREG(file->status.st_mode);
    const char *way = !seeks ? "sequence" : file->fetch ? "url" : file->far ? "ranges" : "file";
    const char *need = format == &yk_format_parquet ? "reading Parquet" : "reading Arrow";
    self->owns_bridge = !seeks || !file->fetch;
    if (self->owns_bridge)
        YK_TRY(yk_bridge_open(file->io, file->name, need, &self->bridge));
    else
        self->bridge = file->fetch->bridge;
    const yk_question question = {.words = {"table", format->name, way, known},
                                  .first = file->status.st_size,
                                  .files = {file->fd},
                                  .file_count = seeks && !file->far,
                                  .lent = file};
    yk_answer answer;
    char **names;
    YK_TRY(yk_bridge_ask_words(self->bridge, &question, &answer, &names));
    *schema = (yk_schema){.width = answer.first,
                          .names = answer.first ? names : NULL,
                          .table = true,
                          .index_column = answer.second % 2,
                          .named_index = answer.second / 2};
    if (!answer.first)
        free((void *)names);
    return YK_OK;
}

yk_status yk_columnar_open(yk_feed *feed, const yk_format *format, const yk_schema *known,
                           yk_schema *schema)
{
    yk_columnar *self = yk_calloc(1, sizeof *self);
    if (!self)
        return YK_ENOMEM;
    self->file = *feed;
    *feed = (yk_feed){.io = feed->io, .name = feed->name, .status = feed->status, .columnar = self};
    char *names = join_names(known);
    const yk_status status = names ? ask_schema(self, format, names, schema) : YK_ENOMEM;
    free(names);
    return status;
}

// NOLINTNEXTLINE(misc-no-recursion): the file of a table is no table
void yk_columnar_close(yk_columnar *table)
{
    if (table->owns_bridge)
        yk_bridge_close(table->bridge);
    yk_feed_close(&table->file);
    free(table);
}

yk_status yk_columnar_leave_out_text(yk_feed *feed, yk_selection *selection, yk_dialect *dialect)
{
    const int64_t width = selection->schema.width;
    yk_answer answer;
    YK_TRY(ask(feed->columnar, (yk_question){.words = {"kinds"}}, &answer));
    char *numeric = yk_calloc((size_t)width, 1);
    const yk_status status =
        numeric ? yk_bridge_take(feed->columnar->bridge, numeric, width) : YK_ENOMEM;
    for (int64_t i = 0; status == YK_OK && i < width; i++) {
        dialect->text_left_out |= selection->slots[i] && !numeric[i];
        selection->slots[i] = numeric[i] ? selection->slots[i] : 0;
    }
    free(numeric);
    return status == YK_OK ? yk_selection_close_gaps(selection) : status;
}

static char *put_runs(char *text, const yk_run *runs, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        text += snprintf(text, RUN_BYTES, "%" PRId64 " %" PRId64 " ", runs[i].first, runs[i].count);
    return stpcpy(text, "|");
}

/* The second word becomes the runs of the features, the id and the targets. */
static yk_status ask_for_columns(yk_feed *feed, yk_question question, const yk_selection *selection,
                                 yk_answer *answer)
{
    const yk_run id = {.first = selection->fields[YK_FIELD_ID], .count = 1};
    char *runs =
        yk_calloc((size_t)(selection->run_count + selection->target_run_count + 2), RUN_BYTES);
    if (!runs)
        return YK_ENOMEM;
    char *end = put_runs(runs, selection->runs, selection->run_count);
    end = put_runs(end, &id, id.first != YK_NO_COLUMN);
    put_runs(end, selection->target_runs, selection->target_run_count);
    question.words[1] = runs;
    const yk_status status = ask(feed->columnar, question, answer);
    free(runs);
    return status;
}

yk_status yk_columnar_spell(yk_feed *feed, const yk_selection *selection)
{
    const yk_question question = {.words = {"spell", ""}};
    yk_answer answer;
    return selection ? ask_for_columns(feed, question, selection, &answer)
                     : ask(feed->columnar, question, &answer);
}

yk_status yk_columnar_select(yk_feed *feed, const yk_request *request,
                             const yk_selection *selection, yk_columnar_choice *choice)
{
    const yk_dataset_options *options = &request->options;
    const int flags = (options->float32 ? ROUND_TO_FLOAT : 0) |
                      (options->numeric_target || selection->targets > 1 ? NUMERIC_TARGETS : 0) |
                      (options->describe_only ? DESCRIBE : 0);
    yk_answer answer;
    YK_TRY(ask_for_columns(feed, (yk_question){{"select"}, .first = flags}, selection, &answer));
    *choice = (yk_columnar_choice){.narrow = answer.first != 0, .partial = answer.second != 0};
    return YK_OK;
}

/* An answer's second number is how much more of the file has been read. */
yk_status yk_columnar_cut(yk_feed *feed, int64_t max_rows, int64_t max_bytes, yk_split *split)
{
    yk_answer answer;
    YK_TRY(ask(feed->columnar, (yk_question){{"rows"}, max_rows, .second = max_bytes}, &answer));
    split->bytes.size = 0;
    YK_TRY(yk_buffer_reserve(&split->bytes, feed->io->memory, answer.bytes));
    YK_TRY(yk_bridge_take(feed->columnar->bridge, split->bytes.data, answer.bytes));
    split->bytes.size = answer.bytes;
    split->rows = answer.first;
    return feed->io->tick(feed->io->context, answer.second);
}

yk_status yk_columnar_read(yk_feed *feed, char *data, int64_t bytes, int64_t *got)
{
    yk_columnar *self = feed->columnar;
    if (!self->text_left && !self->text_ended) {
        yk_answer answer;
        YK_TRY(ask(self, (yk_question){.words = {"text"}}, &answer));
        self->text_left = answer.bytes;
        self->text_ended = answer.bytes == 0;
        YK_TRY(feed->io->tick(feed->io->context, answer.second));
    }
    *got = yk_min(bytes, self->text_left);
    self->text_left -= *got;
    return yk_bridge_take(self->bridge, data, *got);
}
