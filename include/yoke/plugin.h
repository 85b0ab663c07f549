/* Plug-ins: shared libraries whose operators a graph file can use. docs/plugins.md has an example.
 *
 *     static const yk_step_type clip = {
 *         .size = sizeof clip,
 *         .name = "clip",
 *         .parameters = YK_PARAMETERS({"limit", YK_PARAMETER_NUMBER, .fallback = "3"}),
 *         .inputs = YK_PORTS({"in", .type = YK_PORT_F64}),
 *         .outputs = YK_PORTS({"out", .type = YK_PORT_F64, .keeps_rows = true}),
 *         .definition = &(const yk_operator){.size = sizeof(yk_operator),
 *                                            .variants = {YK_CPU_VARIANT(.run = clip_block)}}};
 *     YK_PLUGIN(&clip);
 */
#ifndef YOKE_PLUGIN_H
#define YOKE_PLUGIN_H

#include "yoke/graph.h"

/* Changes whenever a plug-in that was built before would no longer work. */
#define YK_PLUGIN_ABI 1

/* One use of an operator in a graph file. */
typedef struct yk_step yk_step;

typedef enum yk_parameter_type {
    YK_PARAMETER_FLAG,
    YK_PARAMETER_INTEGER,
    YK_PARAMETER_NUMBER,
    YK_PARAMETER_TEXT,
    YK_PARAMETER_TEXTS, /* one text, or a list */
    YK_PARAMETER_INPUT, /* the same, naming files or folders that the step reads */
    YK_PARAMETER_OUTPUT /* a file that the step writes; only for built-in operators */
} yk_parameter_type;

/* Names, here and below, are letters, digits and underscores. */
typedef struct yk_parameter_spec {
    const char *name;
    yk_parameter_type type;
    const char *help;
    const char *fallback; /* the default, as it would be typed; may be NULL */
    bool required;
    bool single;         /* of a YK_PARAMETER_INPUT: it takes no list */
    double low, high;    /* inclusive bounds of a number; none if both are 0 */
    const char *choices; /* the texts that are allowed, which spaces separate; NULL for any */
    uint64_t reserved[2];
} yk_parameter_spec;

/* What a port's blocks are. An input of one precision is given rows of the other converted. */
typedef enum yk_port_type {
    YK_PORT_ROWS, /* YK_BLOCK_F32 or YK_BLOCK_F64, which may differ from block to block */
    YK_PORT_F32,
    YK_PORT_F64,
    YK_PORT_BYTES /* these can go only to another such port, in the same streaming phase */
} yk_port_type;

typedef struct yk_port_spec {
    const char *name;
    yk_port_type type;
    const char *help;
    /* 0 for an input of any width, or an output as wide as the first input. */
    int64_t columns;
    /* A side input is all of a table in one block: see yk_task_side(). Side inputs are listed last,
     * and numbered from 0 among themselves. Only they may be optional. */
    bool side, optional;
    /* Of an output: each block of the first input gives one with the same rows, position and key.
     * So ids and row numbers carry over, and column names unless the port sets its width. Other
     * outputs are put in order of `position`, then `key`, and no two blocks may have both the same.
     */
    bool keeps_rows;
    uint64_t reserved[2];
} yk_port_spec;

#define YK_PARAMETERS(...) ((const yk_parameter_spec[]){__VA_ARGS__, {.name = NULL}})
#define YK_PORTS(...) ((const yk_port_spec[]){__VA_ARGS__, {.name = NULL}})

/* An operator as graph files know it. Lists end with an entry without a name, and may be NULL. */
typedef struct yk_step_type {
    size_t size;
    const char *name;
    const char *help;
    const yk_parameter_spec *parameters;
    const yk_port_spec *inputs, *outputs;
    /* Its variants, mode, copies and so on. Yoke sets the name, the numbers of ports and the
     * context. If it gives no bound on its output, each port may emit as many rows as came in. */
    const yk_operator *definition;
    size_t state_bytes; /* of the context, which is the step's own and starts zeroed */
    /* Optional. Called once the inputs' widths are known and before any step computes. It reads the
     * parameters, refuses what it cannot do, and may change the step's copy of the definition. */
    yk_status (*set_up)(yk_step *step, yk_operator *definition);
    /* Optional. Frees what the context points to, after any call of `set_up`. */
    void (*tear_down)(void *context);
} yk_step_type;

/* A parameter's value, or else its default, or else 0 or NULL. Texts last as long as the step. */
YK_API bool yk_step_flag(const yk_step *step, const char *name);
YK_API int64_t yk_step_integer(const yk_step *step, const char *name);
YK_API double yk_step_number(const yk_step *step, const char *name);
YK_API const char *yk_step_text(const yk_step *step, const char *name);
YK_API const char *const *yk_step_texts(const yk_step *step, const char *name, size_t *count);

/* The job's only source of randomness. */
YK_API uint64_t yk_step_seed(const yk_step *step);

/* An input's width: 0 if it is absent, takes bytes, or has only feedback routes. */
YK_API int64_t yk_step_columns(const yk_step *step, int input);

/* Sets an output's width, and copies its columns' names unless `names` is NULL. For `set_up`. */
YK_API yk_status yk_step_set_columns(yk_step *step, int output, int64_t columns,
                                     const char *const *names);

/* Gives YK_EINPUT, with a message that starts with where the parameter or port is in the file. */
YK_API yk_status yk_step_refuse(const yk_step *step, const char *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* ---- What YK_PLUGIN() defines ---- */

typedef struct yk_plugin {
    const yk_step_type *const *types;   /* ends with NULL */
    const char *(*error_message)(void); /* shows which copy of Yoke the plug-in calls */
} yk_plugin;

/* An ELF note, which Yoke reads from the file before the system loads any of it. */
typedef struct yk_plugin_note {
    uint32_t owner_bytes, abi_bytes, type;
    char owner[8];
    uint32_t abi;
} yk_plugin_note;

#define YK_PLUGIN_NOTE(abi)                             \
    {                                                   \
        sizeof "Yoke", sizeof(uint32_t), 1, "Yoke", abi \
    }

/* Makes the library a plug-in with these operators. Use it once, outside any function. */
#define YK_PLUGIN(...)                                                        \
    __attribute__((section(".note.yoke"), used,                               \
                   aligned(4))) static const yk_plugin_note yk_plugin_abi =   \
        YK_PLUGIN_NOTE(YK_PLUGIN_ABI);                                        \
    static const yk_step_type *const yk_plugin_types[] = {__VA_ARGS__, NULL}; \
    YK_API const yk_plugin yoke_plugin = {yk_plugin_types, yk_error_message}

#endif
