/* Tells a table's rows from what surrounds them: titles, comments, empty rows and footnotes. A row
 * that could be damaged data is left for decoding to report. */
#include "io/table.h"

#include "base/util.h"

#include <string.h>

typedef struct shape {
    int64_t cells, filled, words;
    int64_t used;    /* the cells up to the last that is filled */
    bool leads;      /* its first cell is filled */
    bool word_first; /* the first that is filled holds a word */
} shape;

static shape shape_of(yk_cursor record)
{
    shape s = {0};
    for (bool whole = true; record.more && whole; s.cells++) {
        yk_cell cell;
        double value;
        whole = yk_cursor_read(&record, &cell);
        if (!cell.length)
            continue;
        s.used = s.cells + 1;
        const bool word = yk_cell_classify_as(cell, YK_STYLE_EITHER, &value) == YK_CELL_TEXT &&
                          yk_cell_is_word(cell);
        s.leads |= s.cells == 0;
        s.word_first |= word && s.filled == 0;
        s.words += word;
        s.filled++;
    }
    return s;
}

/* Whether it has a row's width, but for empty cells at its end. */
static bool spans_row(const yk_margins *margins, shape s)
{
    return s.used <= margins->cells && margins->cells <= s.cells;
}

bool yk_record_is_empty(yk_cursor record)
{
    const char *p = record.at;
    while (p < record.end && (*p == record.delimiter || *p == ' ' || yk_is_line_end(*p)))
        p++;
    return p == record.end;
}

bool yk_record_is_words(yk_cursor record)
{
    const shape s = shape_of(record);
    return s.words > 0 && s.words == s.filled;
}

bool yk_record_has_words(yk_cursor record)
{
    return shape_of(record).words > 0;
}

/* A row whose id starts with # has the table's width, and stands above or below other ids. One that
 * was cut short has no words, or starts with #N/A. Among ids such as 1, "# 2" could be either. */
yk_remark yk_record_remark(const yk_margins *margins, yk_cursor record)
{
    if (!margins->comment || *record.at != margins->comment)
        return YK_REMARK_NO;
    if (margins->comment_given)
        return YK_REMARK_YES;
    const shape s = shape_of(record);
    const bool spaced = record.end - record.at > 1 && record.at[1] == ' ';
    const bool trailing = spans_row(margins, s) && !spaced;
    const bool fits = s.cells == margins->cells || s.filled == margins->cells || trailing;
    const bool apart = margins->numbers_first && (spaced || (!fits && s.words > 0));
    if (fits && apart && margins->ids_first && !s.word_first)
        return YK_REMARK_UNSURE;
    return apart || (!fits && 2 * s.words > s.filled) ? YK_REMARK_YES : YK_REMARK_NO;
}

/* The usual one. */
static int64_t sample_width(const yk_table_sample *sample)
{
    int64_t best = 0;
    for (int r = sample->count / 2, most = 0; r < sample->count; r++) {
        int alike = 0;
        for (int other = 0; other < sample->count; other++)
            alike += sample->widths[other] == sample->widths[r];
        if (alike > most || (alike == most && sample->widths[r] > best)) {
            best = sample->widths[r];
            most = alike;
        }
    }
    return best;
}

int yk_sample_count_titles(const yk_table_sample *sample, const yk_request *request)
{
    const int64_t width = sample_width(sample);
    int titles = 0;
    bool lone = true; /* no line so far could be a row or a header */
    for (int r = 0; r + 1 < sample->count && width > 1; r++) {
        const shape s = shape_of(sample->records[r]);
        const bool padded = 2 * s.filled <= width && s.filled <= 2 && (s.leads || width > 2);
        if (!s.word_first || (s.cells == width && !padded) ||
            yk_record_names_a_column(sample->records[r], request))
            break;
        const shape next = shape_of(sample->records[r + 1]);
        lone &= s.cells == 1 && width > 2;
        const bool header = next.words == next.filled && next.filled >= width - 1 &&
                            (s.cells > width + 1 || next.filled > s.filled);
        const bool apart = sample->after_gap[r + 1] &&
                           !(r + 2 < sample->count && sample->after_gap[r + 2]) &&
                           !(s.filled > 1 && s.filled == width - 1);
        if (next.cells != width && !(header && next.cells == width - 1))
            continue;
        if (request->prose ? yk_record_names_a_column(sample->records[r + 1], request)
                           : header || apart || lone)
            titles = r + 1;
    }
    return titles;
}

/* Such a line may end a cell of several lines. */
static bool has_odd_quotes(yk_cursor line)
{
    bool odd = false;
    for (const char *p = line.at; p < line.end; p++)
        odd ^= *p == '"';
    return odd;
}

static bool is_note(const yk_margins *margins, yk_cursor line)
{
    const shape s = shape_of(line);
    return margins->notes && s.leads && s.word_first && margins->cells > 1 &&
           (s.filled == 1 || (!spans_row(margins, s) && 2 * s.words >= s.filled));
}

/* Whether a note could as well be an id whose values are all missing. */
static bool is_bare_id(const yk_margins *margins, yk_cursor line)
{
    return shape_of(line).cells >= margins->cells &&
           !(margins->numbers_first && memchr(line.at, ' ', (size_t)(line.end - line.at)));
}

/* Gives the line that ends at `end`, without its line end. */
static yk_cursor line_before(const yk_dialect *dialect, const char *floor, const char *end)
{
    end -= end[-1] == '\n';
    end -= end > floor && end[-1] == '\r';
    const char *start = end;
    while (start > floor && !yk_is_line_end(start[-1]))
        start--;
    yk_cursor line = yk_dialect_cursor(dialect, start, end);
    line.more = true;
    return line;
}

/* Words alone could be a row that was cut short, unless an empty row sets them apart or the first
 * column holds numbers. What could be a whole row is set apart only by one of bare delimiters. */
yk_footer yk_table_find_footer(const yk_dialect *dialect, const char *text, const char *end)
{
    const yk_margins *margins = &dialect->margins;
    const bool cut = end - text >= margins->tail;
    const char *floor = cut ? end - margins->tail : text;
    yk_footer sure = {.start = end}, seen = sure;
    bool whole_row = false; /* could be among the lines that are seen but not sure */
    while (seen.start > floor && seen.lines != margins->footer) {
        const yk_cursor line = line_before(dialect, floor, seen.start);
        if (cut && line.at == floor)
            break;
        const bool follows = sure.start == seen.start, empty = yk_record_is_empty(line);
        if (margins->footer < 0 && has_odd_quotes(line))
            break;
        const bool certain =
            empty || margins->footer > 0 || yk_record_remark(margins, line) == YK_REMARK_YES ||
            (margins->cells > 1 && line.end - line.at == 3 && !memcmp(line.at, "```", 3));
        if (!certain && !is_note(margins, line))
            break;
        seen.start = line.at;
        seen.lines += !empty;
        const bool bare = empty && dialect->delimiter != YK_SPACES &&
                          memchr(line.at, dialect->delimiter, (size_t)(line.end - line.at));
        seen.empty += bare;
        whole_row = !bare && (whole_row || (!certain && is_bare_id(margins, line)));
        const bool apart = bare || (empty && !margins->spaced);
        if (!whole_row && (apart || (follows && (certain || margins->numbers_first))))
            sure = seen;
    }
    return sure;
}
