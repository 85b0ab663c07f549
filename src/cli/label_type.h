/* Which type of array can hold a data set's labels without changing one. */
#ifndef YK_CLI_LABEL_TYPE_H
#define YK_CLI_LABEL_TYPE_H

#include "io/npy_writer.h"
#include "yoke/dataset.h"

/* Sets the array's `kind` and `characters`. */
yk_status cli_choose_label_type(yk_runtime *runtime, const yk_dataset *train, yk_npy_writer *array);

#endif
