/* What passes between steps: dense rows, with what each column means and where each row is from. */
#ifndef YK_PIPELINE_SHEET_H
#define YK_PIPELINE_SHEET_H

#include "io/npy_writer.h"
#include "pipeline/dictionary.h"
#include "yoke/dataset.h"
#include "yoke/plugin.h"

typedef enum yk_column_kind {
    YK_COLUMN_REAL,
    YK_COLUMN_WHOLE,
    YK_COLUMN_LABEL, /* the code of a text in `labels` */
    YK_COLUMN_ROW    /* a row's number in the input of `rows_of`, for which CSV has its id */
} yk_column_kind;

typedef struct yk_column {
    const char *name; /* x0, x1 and so on, where the input has none */
    yk_column_kind kind;
    yk_dictionary *labels;
    const yk_dataset *rows_of;
} yk_column;

/* Which rows a sheet has. Sheets with the same rows share one. */
typedef struct yk_rowset {
    const yk_step *maker;
    const struct yk_rowset *whole; /* the one that these were first taken from, or itself */
    int64_t count;                 /* -1 until it is known */
    bool repeats;                  /* a number may be that of several rows */
    const char *heading;           /* of the column that names the rows in CSV, or NULL for none */
    const yk_dataset *root;        /* what has their ids and targets, or NULL */
    yk_dataset *numbers;           /* see yk_derivation; set by the maker's `run`, and owned */
    yk_column target;              /* its name is NULL if there is none */
    bool shared;                   /* the workers have been given its numbers */
    bool loose; /* while they stream, their blocks' positions need not be row numbers */
} yk_rowset;

/* The part of a job's result that its .npy has, with a place for every row of the input. */
typedef struct yk_array_form {
    bool used; /* otherwise the .npy is the sheet as it stands */
    int64_t column;
    int64_t ranks; /* places for each row, which column 0 chooses from; 0 for a single one */
    yk_npy_kind kind;
    int64_t characters;
} yk_array_form;

typedef struct yk_sheet {
    yk_step *step;
    const char *name; /* "step", or "step.port" */
    yk_port_type type;
    int64_t width; /* 0 for bytes */
    yk_column *columns;
    bool named; /* the columns' names are more than x0, x1 and so on */
    yk_rowset *rows;
    yk_array_form array;
    yk_dataset
        *data; /* from its step's turn to its last reader's; what was read stays to the end */
    /* Set for a join that is only scanned: `data` then has the first columns, and this the rest. */
    yk_dataset *beside;
} yk_sheet;

/* ---- Describing one, in `set_up` ---- */

/* Gives it real columns. `names` may be NULL; they are not copied. */
yk_status yk_sheet_set_columns(yk_sheet *sheet, int64_t width, const char *const *names);

/* Gives it one column and the rows of `of`, as a job's labels or predictions have. */
yk_status yk_sheet_set_result(yk_sheet *sheet, const yk_sheet *of, yk_column column);

/* Gives it rows of its own: some of those of `among`, or new ones if that is NULL. */
yk_status yk_sheet_set_rows(yk_sheet *sheet, const yk_sheet *among, const char *heading);

/* Makes a column of labels, with a dictionary of its own. */
yk_status yk_column_of_labels(const yk_step *step, const char *name, yk_column *column);

/* Beside a sheet's own columns, these two can be compared and grouped by. */
#define YK_TARGET_COLUMN(sheet) ((sheet)->width)
#define YK_NUMBER_COLUMN(sheet) ((sheet)->width + 1)

const yk_column *yk_sheet_column(const yk_sheet *sheet, int64_t column);

/* Finds a column by its name or number, or as "@target" or "@row". */
yk_status yk_sheet_find(const yk_sheet *sheet, const char *name, int64_t *column);

typedef struct yk_columns {
    int64_t *at; /* has room for every column */
    bool *has;   /* for each column */
    int64_t count;
} yk_columns;

/* The columns that a parameter lists, as in "a,b,4-7"; none if it is absent. */
yk_status yk_sheet_choose(const yk_sheet *sheet, const yk_step *step, const char *parameter,
                          bool own_only, yk_columns *chosen);

/* Refuses two columns of one name. */
yk_status yk_sheet_check_names(const yk_sheet *sheet, const char *way_out);

/* ---- Reading a whole one ---- */

#define YK_STRETCH_ROWS 1024

/* Up to YK_STRETCH_ROWS consecutive rows. */
typedef struct yk_stretch {
    const yk_sheet *sheet;
    int64_t first, rows;
    const double *values;
    const int64_t *numbers; /* in the input */
    const double *targets;  /* numbers, or codes of labels; NULL unless they were asked for */
} yk_stretch;

/* Of any column, the target and the row number included. */
static inline double yk_stretch_value(const yk_stretch *stretch, int64_t row, int64_t column)
{
    const int64_t width = stretch->sheet->width;
    if (column < width)
        return stretch->values[row * width + column];
    return column == width ? stretch->targets[row] : (double)stretch->numbers[row];
}

typedef struct yk_scan {
    /* Gets the rows in order, one call at a time, while other lanes load those to come. Arithmetic
     * that goes row by row therefore has the same result whatever the blocks are. */
    yk_status (*visit)(void *context, const yk_stretch *stretch);
    void *context;
    bool with_targets;
    bool finite;       /* refuse a NaN or an infinity, as a job does */
    const char *stage; /* for the progress bar */
} yk_scan;

yk_status yk_sheet_scan(const yk_sheet *sheet, const yk_step *reader, const yk_scan *scan);

/* ---- Making a whole one, in `run` ---- */

/* Rows on their way into blocks, which spill under the budget. It lasts to the end of the run. */
typedef struct yk_builder yk_builder;

/* Builds the sheet's rows, in float32 if that is its type. */
yk_status yk_builder_open(yk_sheet *sheet, yk_builder **builder);

/* Builds the numbers of a sheet with rows of its own. Finish it before the sheet itself. */
yk_status yk_builder_open_numbers(yk_sheet *sheet, yk_builder **builder);

yk_status yk_builder_add(yk_builder *builder, const double *values, int64_t rows);

/* Adds a block's rows, without a copy if its position is the number of rows so far. */
yk_status yk_builder_add_block(yk_builder *builder, yk_block *block);

/* Sets the sheet's `data`, or its rows' `numbers`. */
yk_status yk_builder_finish(yk_builder *builder);

/* Gives a data set of a whole sheet's own blocks, which keeps them after the sheet has let go. */
yk_status yk_sheet_retain(const yk_sheet *sheet, yk_dataset **data);

/* Lets go of the rows, unless they were read from files. */
void yk_sheet_release(yk_sheet *sheet);

#endif
