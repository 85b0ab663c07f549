/* Cuts a table into splits of whole rows and counts them: the only pass that is not parallel. */
#include "io/table.h"

#include "base/util.h"

#include <inttypes.h>

enum {
    STEP_BYTES = 65536, /* read at a time, so that it is still in the cache when it is scanned */
    MAX_ROW_BYTES = 1 << 28,
    BUDGET_PER_ROW = 8
};

yk_status yk_table_check_row_size(const yk_feed *feed, int64_t line, int64_t bytes)
{
    const size_t share = yk_memory_limit(feed->io->memory) / BUDGET_PER_ROW;
    const int64_t limit = share < MAX_ROW_BYTES ? (int64_t)share : MAX_ROW_BYTES;
    if (bytes <= limit)
        return YK_OK;
    return YK_FAIL(YK_EINPUT,
                   "%s: line %" PRId64 ": the row goes on for over %" PRId64
                   " bytes; look for a quote that is never closed%s",
                   feed->name, line, limit, limit < MAX_ROW_BYTES ? ", or raise --memory" : "");
}

/* Adds at least `wanted` bytes, unless the feed ends. */
static yk_status read_step(yk_feed *feed, yk_buffer *buffer, int64_t wanted, bool *ended)
{
    int64_t got;
    YK_TRY(yk_buffer_reserve(buffer, feed->io->memory, buffer->size + wanted));
    YK_TRY(yk_feed_read(feed, buffer->data + buffer->size, wanted, &got));
    buffer->size += got;
    *ended = got < wanted;
    return YK_OK;
}

static bool is_total(yk_cursor record)
{
    static const char *const words[] = {"total", "totals", "grand total", "sum", "average", NULL};
    yk_cell first;
    return yk_cursor_read(&record, &first) &&
           yk_is_one_of(first.text, first.text + first.length, words);
}

yk_status yk_table_cut(yk_feed *feed, yk_dialect *dialect, int64_t max_rows, int64_t max_bytes,
                       int64_t *line, yk_split *split)
{
    yk_buffer *buffer = &split->bytes;
    int64_t whole = 0; /* bytes of whole records */
    bool ended = false;
    buffer->size = split->rows = 0;
    YK_TRY(yk_buffer_reserve(buffer, feed->io->memory, max_bytes));
    while (!ended && split->rows < max_rows && (split->rows == 0 || buffer->size < max_bytes)) {
        if (split->rows == 0) { /* what came before was blank lines, and need not be kept */
            YK_TRY(yk_feed_unread(feed, buffer->data + whole, whole ? buffer->size - whole : 0));
            buffer->size = whole ? 0 : buffer->size;
            whole = 0;
            split->line = *line;
            YK_TRY(yk_table_check_row_size(feed, *line, buffer->size));
        }
        /* A long row doubles the step, which keeps scanning it again linear. */
        const int64_t step = yk_max(yk_min(STEP_BYTES, max_bytes), buffer->size - whole);
        YK_TRY(read_step(feed, buffer, split->rows ? yk_min(step, max_bytes - buffer->size) : step,
                         &ended));
        yk_records records = {.at = buffer->data + whole,
                              .end = buffer->data + buffer->size,
                              .delimiter = dialect->delimiter,
                              .final = ended,
                              .line = *line};
        yk_cursor last = {0};
        while (split->rows < max_rows && yk_records_next(&records, &last))
            split->rows++;
        if (last.more)
            dialect->ends_with_total = is_total(last);
        whole = records.at - buffer->data;
        *line = records.line;
    }
    if (split->rows == 0 && whole < buffer->size)
        return YK_FAIL(YK_EINPUT,
                       "%s: line %" PRId64 ": a quote is never closed; close it, and double any "
                       "quote inside a quoted cell",
                       feed->name, *line);
    YK_TRY(yk_feed_unread(feed, buffer->data + whole, buffer->size - whole));
    buffer->size = whole;
    return YK_OK;
}
