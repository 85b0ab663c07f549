/* Tables of delimited text: their dialect, their splits, and the values in a split. */
#ifndef YK_IO_TABLE_H
#define YK_IO_TABLE_H

#include "io/cell.h"
#include "io/feed.h"
#include "io/selection.h"

#define YK_MAX_LISTS 16

/* What cutting looks for among and below the rows. Where this is zeroed, every record is a row. */
typedef struct yk_margins {
    int64_t cells;      /* in a row, as the file has them */
    int64_t tail;       /* the bytes at the end in which a footer is sought */
    int64_t footer;     /* its lines, or -1 to guess */
    bool notes;         /* that guess takes words too */
    bool numbers_first; /* the first column holds numbers */
    bool spaced;        /* blank lines are usual between rows, and so set nothing apart */
    bool ids_first;     /* and is no feature, so that it may hold any text */
    bool skips_empty;   /* rows of bare delimiters are no rows, even between others */
    bool keeps_empty;   /* or they are rows wherever they are */
    char comment;
    bool comment_given;
    bool doubts_quotes; /* nothing showed whether a quote can join lines */
} yk_margins;

/* Counts of the lines that were no rows. */
typedef struct yk_skipped {
    int64_t titles, comments, empty, below;
} yk_skipped;

/* While splits are decoded, cutting writes from `skipped` to `holes`, and `ends_with_total`. */
typedef struct yk_dialect {
    char delimiter; /* a character, YK_SPACES or YK_ONE_COLUMN */
    bool guessed_delimiter;
    bool literal;         /* nothing is quoted */
    bool json, strings;   /* a filter writes it, from JSON Lines or from an array */
    const char *encoding; /* if it was found not to be UTF-8 */
    bool doubts_utf8;     /* only the first bytes speak for that */
    yk_number_style numbers;
    bool text_left_out;
    bool grouped; /* commas were seen to mark thousands */
    int list_count;
    yk_run lists[YK_MAX_LISTS]; /* the columns that are the items of one cell */
    yk_margins margins;
    yk_skipped skipped;
    bool begun;      /* the header or a row has been cut */
    int64_t waiting; /* empty rows since then, which are rows only if another follows */
    int64_t holes;   /* those that turned out to be */
    bool commented;  /* the header followed "# ", which was left out of its first name */
    bool header;
    bool header_unsure;   /* a list read without a header, whose first line could be one */
    const char *warning;  /* about a doubtful guess, or NULL */
    bool ends_with_total; /* the last row cut so far starts with a word such as "Total" */
} yk_dialect;

static inline yk_cursor yk_dialect_cursor(const yk_dialect *dialect, const char *at,
                                          const char *end)
{
    return (yk_cursor){
        .at = at, .end = end, .delimiter = dialect->delimiter, .literal = dialect->literal};
}

static inline yk_records yk_dialect_records(const yk_dialect *dialect, const char *at,
                                            const char *end, bool final)
{
    return (yk_records){.at = at,
                        .end = end,
                        .delimiter = dialect->delimiter,
                        .literal = dialect->literal,
                        .final = final};
}

/* Whole rows of a file, as it stores them, that can be decoded without the rest. */
typedef struct yk_split {
    yk_buffer bytes;
    int64_t first_row; /* in its file */
    int64_t rows;
    int64_t line; /* where it starts in a table, counted from 1 */
} yk_split;

/* The start of a table, cut into records. */
#define YK_SAMPLE_RECORDS 64
typedef struct yk_table_sample {
    yk_cursor records[YK_SAMPLE_RECORDS];
    int64_t widths[YK_SAMPLE_RECORDS]; /* 0 for a record with a misplaced quote */
    bool after_gap[YK_SAMPLE_RECORDS]; /* an empty line is above it; for finding titles */
    int count;
    int titles;        /* records that were left out above these */
    const char *start; /* of the file */
    yk_records text;   /* what was peeked at, from below any titles */
    bool commented;    /* the first record followed "# ", as numpy.savetxt writes a header */
} yk_table_sample;

/* Where the values of a split go. Arrays for what was not selected are NULL. */
typedef struct yk_table_output {
    void *features; /* rows of `type`, with NaN for what is missing */
    yk_value_type type;
    double *targets;           /* if they are numeric */
    yk_cell *cells[YK_FIELDS]; /* for each field that is text */
    int64_t *missing, *text;   /* under `describe_only`, counts to add to for each feature */
} yk_table_output;

/* Refuses a delimiter that the caller gave, if it cannot be one. 0 passes. */
yk_status yk_check_delimiter(char c);

/* Checks and copies a caller's options, which may be NULL. Every request for text needs this. */
yk_status yk_request_set_table(yk_request *request, const yk_table_options *given);

/* Leaves the feed at the first character of its text, as UTF-8. `encoding` is "" to guess. */
yk_status yk_table_open_utf8(yk_feed *feed, const char *encoding, yk_dialect *dialect);

/* Finds the dialect and the columns, and leaves the feed at the first row, on line `*line`.
 * `delimiter` is 0 to guess; `known` are the first shard's columns, or NULL. A table without rows
 * gets a width of 0. */
yk_status yk_table_open(yk_feed *feed, const yk_request *request, char delimiter,
                        const yk_schema *known, yk_dialect *dialect, yk_schema *schema,
                        int64_t *line);

/* For `only_numbers`: leaves the columns of text out of the first shard's features. */
yk_status yk_table_leave_out_text(yk_feed *feed, yk_selection *selection, yk_dialect *dialect);

/* Guesses the decimal mark, once that has shown which columns must be numbers. */
yk_status yk_table_guess_numbers(yk_feed *feed, const yk_request *request,
                                 const yk_selection *selection, yk_dialect *dialect);

/* What was guessed beyond plain CSV, with the option for each; "" if nothing was. */
typedef struct yk_guesses {
    char text[1024];
    bool doubtful;
} yk_guesses;

yk_guesses yk_table_tell(const yk_request *request, const yk_dialect *dialect,
                         const yk_selection *selection);

/* Decides whether the sample's first record is a header. `shift` is 1 if it lacks the first cell.
 */
yk_status yk_table_guess_header(const char *name, const yk_table_sample *sample, int shift,
                                const yk_request *request, const yk_schema *known,
                                yk_dialect *dialect);

/* Reads up to `max_rows` rows in about `max_bytes`, but at least one unless the table has ended.
 * Sets the split's bytes, rows and line, and moves `*line` past it. */
yk_status yk_table_cut(yk_feed *feed, yk_dialect *dialect, int64_t max_rows, int64_t max_bytes,
                       int64_t *line, yk_split *split);

/* Fails if the row at the start of `text`, which ends with what the feed read last, is past the
 * limit or is sure to get there. The last `held_back` bytes may belong to other rows. */
yk_status yk_table_check_row(yk_feed *feed, yk_records text, int64_t held_back);

/* Parses a split, and stops at its first fault. */
yk_status yk_table_decode(const char *name, const yk_request *request, const yk_dialect *dialect,
                          const yk_selection *selection, const yk_split *split,
                          const yk_table_output *output);

/* Starts on the items of a cell such as [1, 2], if it is one. Past the last, they are empty. */
bool yk_items_open(yk_cell cell, yk_cursor *items);
yk_cell yk_items_read(yk_cursor *items);

/* ---- Shared by the table_*.c files ---- */

int64_t yk_table_row_limit(const yk_feed *feed);
yk_status yk_table_fail_open_quote(const yk_feed *feed, int64_t line);

/* json_lines.c: if the feed holds JSON Lines, sets `json` and makes it give CSV, line for line, but
 * after a header if it sets `*objects`. The dialect must outlive the feed. */
yk_status yk_feed_from_json_lines(yk_feed *feed, const yk_request *request, yk_dialect *dialect,
                                  bool *objects);
bool yk_is_json_line(const char *text, const char *end);

/* Guesses the delimiter, unless one is given, and the quoting, and passes over titles. */
yk_status yk_table_take_sample(yk_feed *feed, const yk_request *request, char delimiter,
                               yk_table_sample *sample, yk_dialect *dialect);
int yk_sample_count_titles(const yk_table_sample *sample, const yk_request *request);
/* Gives the width that rows of `cells` have once their lists are spread over columns. */
int64_t yk_sample_find_lists(const yk_table_sample *sample, int shift, const yk_request *request,
                             int64_t cells, yk_dialect *dialect);

/* Gives a record's width, or 0 if a quote is misplaced, and its last cell. */
int64_t yk_record_measure(yk_cursor record, yk_cell *last);
bool yk_record_is_empty(yk_cursor record);
bool yk_record_is_words(yk_cursor record);
bool yk_record_has_words(yk_cursor record);
bool yk_record_names_a_column(yk_cursor record, const yk_request *request);

typedef enum yk_remark {
    YK_REMARK_NO,
    YK_REMARK_YES,
    YK_REMARK_UNSURE
} yk_remark;

/* Whether the record is a comment. */
yk_remark yk_record_remark(const yk_margins *margins, yk_cursor record);

typedef struct yk_footer {
    const char *start;
    int64_t lines, empty; /* those with text, and those of bare delimiters */
} yk_footer;

/* The text is the rest of a table, from the start of a line. */
yk_footer yk_table_find_footer(const yk_dialect *dialect, const char *text, const char *end);

#endif
