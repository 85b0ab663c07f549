/* Opens files as a data set: lists them, reads them, adds id and target files, settles NaN. */
#include "patterns/dataset/internal.h"

#include "base/url.h"
#include "base/util.h"
#include "io/number_format.h"
#include "io/shards.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    TOLD_SHARDS = 4
};

typedef struct listing {
    yk_dataset *dataset;
    int64_t bytes;
    bool unsized; /* some input is a pipe */
} listing;

yk_status yk_dataset_list_files(const char *const *paths, size_t count,
                                yk_status (*visit)(void *context, const char *path), void *context)
{
    return yk_shards_visit(paths, count, visit, context);
}

static yk_status add_shard(void *context, const char *path)
{
    listing *list = context;
    yk_dataset *dataset = list->dataset;
    YK_TRY(yk_list_grow((void *)&dataset->shards, dataset->shard_count, sizeof(yk_shard)));
    char *copy = yk_strdup(path);
    if (!copy)
        return YK_ENOMEM;
    dataset->shards[dataset->shard_count++] =
        (yk_shard){.input = {.path = copy, .name = yk_feed_name(copy)}};
    const int64_t bytes = yk_shelf_bytes(dataset->shelf, path);
    list->bytes += bytes;
    list->unsized |= bytes < 0;
    return yk_runtime_check(dataset->runtime);
}

static yk_file_info describe_file(const yk_input *input)
{
    const yk_selection *selection = input->selection;
    const yk_schema *schema = selection ? &selection->schema : NULL;
    const bool columnar = yk_is_columnar(input);
    const char delimiter = (char)(columnar || input->dialect.json ? 0 : input->dialect.delimiter);
    const yk_value_type held = input->narrow ? YK_VALUE_F32 : YK_VALUE_F64;
    const char *format = input->format ? input->format->name : "empty";
    format = input->dialect.json ? yk_format_jsonl.name : format;
    return (yk_file_info){.path = input->name,
                          .format = delimiter == '\t' ? yk_format_tsv.name : format,
                          .compression = input->compression,
                          .value_type = yk_value_name(columnar ? held : input->array.type),
                          .fortran_order = input->array.fortran_order,
                          .big_endian = input->array.big_endian,
                          .rows = input->rows,
                          .columns = schema ? schema->width : input->array.columns,
                          .delimiter = (char)(delimiter == YK_ONE_COLUMN ? 0 : delimiter),
                          .header = input->dialect.header || columnar,
                          .index_column = schema && (schema->index_column || schema->named_index),
                          .id_column = schema ? selection->fields[YK_FIELD_ID] : YK_NO_COLUMN,
                          .target_column =
                              schema ? selection->fields[YK_FIELD_TARGET] : YK_NO_COLUMN};
}

void yk_say_guesses(yk_runtime *runtime, const char *name, const yk_guesses *guesses)
{
    if (guesses->text[0])
        yk_runtime_say(runtime, guesses->doubtful ? YK_LEVEL_WARNING : YK_LEVEL_NOTE,
                       "%s: guessed %s", name, guesses->text);
}

/* Tells of the first shard, and of the first few others that were read in another way. */
static void tell_guesses(const yk_dataset *dataset, const yk_request *request)
{
    yk_request named = *request; /* Parquet's and Arrow's names are no guess */
    named.options.header = YK_HEADER_YES;
    yk_guesses last = {0};
    int64_t told = 0;
    for (int64_t i = 0; i < dataset->shard_count; i++) {
        const yk_input *input = &dataset->shards[i].input;
        if (!input->selection)
            continue;
        const yk_guesses next = yk_table_tell(yk_is_columnar(input) ? &named : request,
                                              &input->dialect, input->selection);
        if (!next.text[0] || !strcmp(next.text, last.text))
            continue;
        last = next;
        if (told++ < TOLD_SHARDS)
            yk_say_guesses(dataset->runtime, input->name, &next);
    }
    if (told > TOLD_SHARDS)
        yk_runtime_say(
            dataset->runtime, YK_LEVEL_WARNING,
            "%s: further files needed other guesses; give one to `yoke inspect` to see its own",
            dataset->name);
}

/* Each kind of doubt is told once, however many shards raise it. */
static void tell_doubts(const yk_dataset *dataset)
{
    const yk_input *guessed = NULL;
    const yk_input *totalled = NULL;
    const yk_input *blank = NULL;
    int64_t blanks = 0;
    for (int64_t i = dataset->shard_count - 1; i >= 0; i--) {
        const yk_input *input = &dataset->shards[i].input;
        guessed = input->dialect.warning ? input : guessed;
        totalled = input->dialect.ends_with_total ? input : totalled;
        blank = input->format ? blank : input;
        blanks += !input->format;
    }
    if (guessed)
        yk_runtime_say(dataset->runtime, YK_LEVEL_WARNING, "%s: %s", guessed->name,
                       guessed->dialect.warning);
    if (totalled)
        yk_runtime_say(dataset->runtime, YK_LEVEL_WARNING,
                       "%s: the last row looks like a total but was read as data; give "
                       "--skip-footer 1 if it is one",
                       totalled->name);
    if (blank)
        yk_runtime_say(dataset->runtime, YK_LEVEL_WARNING,
                       "%s holds no bytes and was skipped (%" PRId64 " of %" PRId64
                       " files are like that)",
                       blank->name, blanks, dataset->shard_count);
}

static yk_status name_targets(yk_dataset *dataset, bool list)
{
    const yk_selection *selection = dataset->selection;
    char *const *header = selection->schema.names;
    if (!selection->targets || (list && !header))
        return YK_OK;
    const char **names = yk_calloc((size_t)selection->targets, sizeof *names + YK_NUMBER_BYTES);
    if (!(dataset->target_names = names))
        return YK_ENOMEM;
    char *number = (char *)(names + selection->targets);
    for (int64_t r = 0; r < selection->target_run_count; r++) {
        const yk_run run = selection->target_runs[r];
        for (int64_t i = run.first; i < run.first + run.count; i++, number += YK_NUMBER_BYTES) {
            yk_format_integer(i, number);
            *names++ = header ? header[i] : number;
        }
    }
    return YK_OK;
}

static yk_status read_files(yk_dataset *dataset, const char *const *paths, size_t count,
                            const yk_request *request)
{
    listing list = {.dataset = dataset};
    dataset->numeric_target = request->options.numeric_target;
    dataset->target_optional = request->options.target_optional;
    dataset->map_files = request->options.map_files;
    if (!request->options.local)
        YK_TRY(yk_shelf_open(dataset->runtime, paths, count, YK_PIPES_SPOOL, &dataset->shelf));
    YK_TRY(yk_shelf_visit(dataset->shelf, paths, count, add_shard, &list));
    YK_TRY(yk_dataset_ingest(dataset, request, list.unsized ? 0 : list.bytes));
    YK_TRY(yk_dataset_share(dataset));
    for (int64_t i = 0; i < dataset->shard_count; i++)
        dataset->shards[i].info = describe_file(&dataset->shards[i].input);
    if (dataset->shard_count == 0)
        return YK_FAIL(YK_EINPUT, "%s: the folder is empty: it has no files to read",
                       dataset->name);
    if (dataset->source_rows == 0)
        return YK_FAIL(
            YK_EINPUT, "%s: the input is empty: it has no rows%s", dataset->name,
            dataset->shards[0].input.dialect.header ? " below its header (see --no-header)" : "");
    dataset->rows = dataset->source_rows;
    dataset->columns = dataset->selection->features;
    dataset->numeric_target |= dataset->selection->targets > 1;
    return name_targets(dataset, request->list);
}

yk_status yk_dataset_read_list(yk_dataset *dataset, yk_field field, const char *path,
                               const char *column, const yk_dataset_options *options)
{
    yk_request request = {.options = YK_DATASET_OPTIONS, .list = true};
    request.options.target_column = column;
    request.options.numeric_target = field == YK_FIELD_TARGET && options->numeric_target;
    request.options.several_targets = field == YK_FIELD_TARGET && options->several_targets;
    request.options.missing = options->missing;
    request.options.local = options->local;
    YK_TRY(yk_request_set_table(&request, options->table));
    const char decimal = request.table.decimal;
    request.table = column ? YK_TABLE_OPTIONS : (yk_table_options){.comment = YK_NO_COMMENTS};
    request.table.decimal = decimal;
    YK_TRY(yk_dataset_new(dataset->runtime, yk_feed_name(path), &dataset->lists[field]));
    yk_dataset *list = dataset->lists[field];
    const yk_status status = read_files(list, &path, 1, &request);
    YK_TRY(yk_shelf_fail(list->shelf, status));
    tell_guesses(list, &request);
    list->target_optional = options->target_optional;
    dataset->numeric_target |= list->numeric_target;
    const yk_dialect *dialect = &list->shards[0].input.dialect;
    const char *what = field == YK_FIELD_ID ? "ids" : "targets";
    if (dialect->header_unsure && list->rows == dataset->source_rows + 1) {
        dataset->list_start[field] = 1;
        yk_runtime_say(dataset->runtime, YK_LEVEL_WARNING,
                       "%s has one line more than there are rows, so its first line was read as a "
                       "header",
                       list->name);
    } else if (list->rows != dataset->source_rows) {
        return YK_FAIL(YK_EINPUT,
                       "%s has %" PRId64 " %s%s, but %s has %" PRId64
                       " rows; there must be one for each row, and no title or note",
                       list->name, list->rows, what, dialect->header ? " below its header" : "",
                       dataset->name, dataset->source_rows);
    }
    return YK_OK;
}

static yk_status name_features(yk_dataset *dataset)
{
    const yk_selection *selection = dataset->selection;
    if (!selection->schema.names)
        return YK_OK;
    dataset->feature_names = (const char **)yk_calloc((size_t)dataset->columns, sizeof(char *));
    if (!dataset->feature_names)
        return YK_ENOMEM;
    for (int64_t column = 0; column < selection->schema.width; column++) {
        if (selection->slots[column])
            dataset->feature_names[selection->slots[column] - 1] = selection->schema.names[column];
    }
    return YK_OK;
}

static yk_status assemble(yk_dataset *dataset, const char *const *paths, size_t count,
                          const yk_dataset_options *options)
{
    yk_request request = {.options = *options, .listed = options->id_file || options->target_file};
    request.options.id_column = options->id_file ? NULL : options->id_column;
    request.options.target_column = options->target_file ? NULL : options->target_column;
    YK_TRY(yk_request_set_table(&request, options->table));
    YK_TRY(read_files(dataset, paths, count, &request));
    tell_guesses(dataset, &request);
    tell_doubts(dataset);
    YK_TRY(name_features(dataset));
    if (options->id_file)
        YK_TRY(yk_dataset_read_list(dataset, YK_FIELD_ID, options->id_file, options->id_column,
                                    options));
    if (options->target_file)
        YK_TRY(yk_dataset_read_list(dataset, YK_FIELD_TARGET, options->target_file,
                                    options->target_column, options));
    if ((options->missing == YK_MISSING_ERROR && !yk_dataset_holes(dataset)) ||
        options->describe_only)
        return YK_OK;
    YK_TRY(yk_dataset_settle_missing(dataset, options));
    dataset->whole_here = dataset->rows < dataset->source_rows;
    return YK_OK;
}

yk_status yk_dataset_open(yk_runtime *runtime, const char *const *paths, size_t count,
                          const yk_dataset_options *options, yk_dataset **dataset)
{
    yk_dataset_options settled = YK_DATASET_OPTIONS;
    YK_TRY(yk_options_copy(&settled, sizeof settled, options));
    settled.local |= settled.describe_only;
    if (count == 0)
        return YK_FAIL(YK_EINVAL, "no input was given");
    YK_TRY(yk_check_delimiter(settled.delimiter));
    for (size_t i = 1; i < count; i++) {
        if (yk_natural_compare(paths[i - 1], paths[i]) > 0) {
            yk_runtime_say(
                runtime, YK_LEVEL_NOTE,
                "rows are numbered in the natural order of their files, so %s comes before %s",
                yk_url_name(paths[i]), yk_url_name(paths[i - 1]));
            break;
        }
    }
    yk_dataset *made;
    YK_TRY(yk_dataset_new(runtime, yk_feed_name(paths[0]), &made));
    const yk_status status = assemble(made, paths, count, &settled);
    return yk_dataset_hand_over(yk_shelf_fail(made->shelf, status), made, dataset);
}
