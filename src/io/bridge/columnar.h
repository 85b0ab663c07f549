/* Parquet and Arrow tables. A helper reads the chosen columns, and hands them over as splits of
 * rows, or as CSV to those who read text. A list of numbers is a column for each of its places. */
#ifndef YK_IO_BRIDGE_COLUMNAR_H
#define YK_IO_BRIDGE_COLUMNAR_H

#include "io/format.h"
#include "io/table.h"

/* Gives NULL for a feed of anything else. */
yk_status yk_columnar_recognize(yk_feed *feed, const yk_format **format);

/* Turns a feed of such a file's bytes into one of its table. `known` are the first shard's columns,
 * or NULL. A table without rows gets a width of 0. */
yk_status yk_columnar_open(yk_feed *feed, const yk_format *format, const yk_schema *known,
                           yk_schema *schema);

/* As yk_table_leave_out_text(), by the columns' types. */
yk_status yk_columnar_leave_out_text(yk_feed *feed, yk_selection *selection, yk_dialect *dialect);

/* Makes the feed's bytes a line of CSV for each row, with only the selection's columns filled in.
 * With no selection it has them all. */
yk_status yk_columnar_spell(yk_feed *feed, const yk_selection *selection);

typedef struct yk_columnar_choice {
    bool narrow;  /* the features fit a float exactly, or are to be rounded to one */
    bool partial; /* they take only some places of a list */
} yk_columnar_choice;

/* Or chooses what yk_columnar_cut() gives. */
yk_status yk_columnar_select(yk_feed *feed, const yk_request *request,
                             const yk_selection *selection, yk_columnar_choice *choice);

/* As yk_table_cut() and yk_table_decode(). */
yk_status yk_columnar_cut(yk_feed *feed, int64_t max_rows, int64_t max_bytes, yk_split *split);
yk_status yk_columnar_decode(const char *name, const yk_request *request,
                             const yk_selection *selection, const yk_split *split,
                             const yk_table_output *output);

/* Under `describe_only`: the first rows of a file's first split, as CSV that lies within it. */
yk_split yk_columnar_sample(const yk_split *split);

/* For feed.c. */
yk_status yk_columnar_read(yk_feed *feed, char *data, int64_t bytes, int64_t *got);
void yk_columnar_close(struct yk_columnar *table);

#endif
