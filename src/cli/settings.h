/* What the command line asked for, and the tables of commands and options that describe it. */
#ifndef YK_CLI_SETTINGS_H
#define YK_CLI_SETTINGS_H

#include "yoke/dataset.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

typedef struct cli_list {
    const char **items;
    size_t count;
} cli_list;

/* The files that a job can write. */
typedef enum cli_role {
    CLI_RESULT,
    CLI_DISTANCES,
    CLI_PAIRS,
    CLI_PROBABILITIES,
    CLI_CENTERS,
    CLI_AREAS,
    CLI_MAP, /* this and the next are opened and published for each slide */
    CLI_GEOJSON,
    CLI_MODEL,
    CLI_TRACE, /* this and the next record the run, and are published apart from its results */
    CLI_REPORT,
    CLI_ROLES
} cli_role;

/* Text is NULL, and a number without a default is 0, unless its option was given. */
typedef struct cli_settings {
    const struct cli_command *command;
    cli_list operands, queries;
    const char *outputs[CLI_ROLES], *output_format;

    int64_t k, restarts, max_iter, sample;
    const char *init, *metric, *weights, *weights_file;
    double tol;
    bool spherical, squared;
    const char *max_distance, *min_similarity, *within;

    struct cli_mlp_settings {
        const char *hidden, *task, *activation, *scale, *optimizer, *start;
        int64_t epochs, batch_size, patience;
        double learning_rate, l2, beta1, beta2, epsilon, momentum, validation, tol;
        bool full_batch, no_nesterov, no_shuffle, early_stopping;
    } mlp;

    const char *columns, *missing, *format;
    const char *id, *id_file, *query_id, *query_id_file;
    const char *target, *target_file, *query_target_file;
    char delimiter;
    const char *decimal, *comment, *quotes;
    yk_table_options table; /* parsing completes it from those three */
    const char *first_index, *threshold;
    bool transpose, keep_formulas;
    bool header, no_header, float32;

    struct {
        const char *text, *decode_error, *kind;
        double alpha;
        bool uniform_prior, log;
    } bayes;

    struct {
        cli_list annotations;
        const char *groups;
        double mpp, tile;
        bool full_resolution, keep_glass;
    } slide;

    const char *devices, *spill_dir, *policy;
    int64_t threads;
    size_t memory, device_memory;
    uint64_t seed;
    double cluster_timeout;
    bool json, quiet, progress, help;
    const char *runtime_option; /* one that was given, of those that a batch's jobs share */

    struct cli_governor_settings {
        const char *rule, *power_scope;
        double temp_limit, power_limit; /* negative unless given */
        bool allow_hardware_changes;
        bool for_server; /* its --governor has no rule */
    } governor;

    const char *checkpoint;
    double checkpoint_every;

    cli_list sets, plugins;
    bool dot, check, schema;

    int64_t jobs;
    const char *scenario_seed;
    const char *revive, *forget;

    struct cli_remote_settings {
        const char *listen, *key_file, *user, *log, *name, *role, *add_to, *servers, *from, *to;
        size_t quota, message_limit;
        int64_t most_connections, most_per_key;
        double timeout;
        bool balance;
    } remote;

    const char *save_profile, *storage;
    int64_t iterations;
    double core_price, gpu_price; /* negative unless given */
} cli_settings;

/* One bit for each command. */
enum {
    CLI_KMEANS = 1 << 0,
    CLI_SEARCH = 1 << 1,
    CLI_CLASSIFY = 1 << 2,
    CLI_REGRESS = 1 << 3,
    CLI_PREDICT = 1 << 4,
    CLI_INSPECT = 1 << 5,
    CLI_DEVICES = 1 << 6,
    CLI_SIMULATE = 1 << 7,
    CLI_BATCH = 1 << 8,
    CLI_PLAN = 1 << 9, /* beside a job's bit, it takes that job's options */
    CLI_SLIDE_TRAIN = 1 << 12,
    CLI_SLIDE_CLASSIFY = 1 << 13,
    CLI_SIMILAR = 1 << 15,
    CLI_DEDUP = 1 << 18,
    CLI_GRAPH = 1 << 20,
    CLI_MLP = 1 << 21,
    CLI_BAYES = 1 << 24,
    CLI_REMOTE = 1 << 25, /* serve and all of remote, which add some of the next five */
    CLI_SERVE = 1 << 26,
    CLI_KEYGEN = 1 << 27,
    CLI_CONTROL = 1 << 28,
    CLI_MOVERS = 1 << 29,
    CLI_MIGRATE = 1 << 30,
    /* Their result is --model, so nothing goes to standard output. */
    CLI_TRAINERS = CLI_MLP | CLI_BAYES,
    CLI_VOTES = CLI_CLASSIFY | CLI_REGRESS,
    CLI_KNN = CLI_SEARCH | CLI_VOTES,
    CLI_ROW_JOBS = CLI_KMEANS | CLI_DEDUP | CLI_SIMILAR | CLI_KNN | CLI_PREDICT | CLI_TRAINERS,
    CLI_SLIDES = CLI_SLIDE_TRAIN | CLI_SLIDE_CLASSIFY,
    CLI_JOBS = CLI_ROW_JOBS | CLI_SLIDES,
    CLI_RESUMABLE = CLI_GRAPH | CLI_BATCH | CLI_BAYES | CLI_MLP | CLI_KNN | CLI_DEDUP |
                    CLI_SIMILAR | CLI_SLIDE_CLASSIFY | CLI_KMEANS |
                    CLI_PREDICT, /* they take --checkpoint */
    /* Every rank of a cluster runs these. Rank 0 runs the others alone. */
    CLI_SPREAD = CLI_GRAPH | CLI_SLIDE_CLASSIFY | CLI_BAYES | CLI_MLP | CLI_KNN | CLI_DEDUP |
                 CLI_SIMILAR | CLI_KMEANS | CLI_PREDICT | CLI_BATCH | CLI_DEVICES,
    CLI_RUNNERS = CLI_JOBS | CLI_GRAPH | CLI_BATCH,
    CLI_READERS = CLI_ROW_JOBS | CLI_INSPECT,
    CLI_ALL = CLI_RUNNERS | CLI_INSPECT | CLI_PLAN | CLI_DEVICES
};

struct cli_run;

typedef struct cli_command {
    const char *name; /* one word or more */
    unsigned bit;
    const char *usage;       /* what follows the name */
    const char *operands[2]; /* what it needs at least, in words; with none, it takes none */
    const char *summary, *description;
    const char *examples;          /* lines; those that start with # explain the next */
    void (*more_help)(FILE *file); /* optional: what follows the examples */
    yk_status (*check)(const cli_settings *settings); /* optional: what the table cannot say */
    yk_status (*run)(struct cli_run *run);
} cli_command;

/* How an option's value is read, and the type of its field. */
typedef enum cli_kind {
    CLI_FLAG,     /* bool */
    CLI_TEXT,     /* const char * */
    CLI_CHOICE,   /* const char *: one of the words in `value`, which bars separate */
    CLI_PATHS,    /* cli_list: every word up to the next option */
    CLI_REPEATED, /* cli_list: one value each time that the option is given */
    CLI_COUNT,    /* int64_t, from 1 */
    CLI_AMOUNT,   /* int64_t, from 0 */
    CLI_SEED,     /* uint64_t */
    CLI_NUMBER,   /* double, from 0 */
    CLI_BYTES,    /* size_t */
    CLI_SEPARATOR /* char */
} cli_kind;

/* An option, or with only `heading` set, the start of a group of them. */
typedef struct cli_option {
    const char *name; /* with its dashes */
    const char *value;
    cli_kind kind;
    size_t field; /* its offset in cli_settings */
    unsigned commands;
    const char *help;
    const char *letter;   /* a short form, with its dash */
    const char *fallback; /* the default, as it would be typed */
    const char *implied; /* if set, the value is optional and follows a =; without one it is this */
    unsigned required;   /* the commands that need it */
    const char *heading;
} cli_option;

extern const cli_command cli_kmeans, cli_search, cli_classify, cli_regress, cli_dedup, cli_predict,
    cli_batch, cli_plan, cli_plan_kmeans, cli_plan_search, cli_inspect, cli_devices, cli_simulate;

extern const cli_command cli_graph, cli_similar, cli_bayes, cli_mlp, cli_slide_train,
    cli_slide_classify;

extern const cli_command cli_serve, cli_keygen, cli_revoke, cli_status, cli_migrate, cli_drain,
    cli_resume, cli_balance;

extern const cli_command *const cli_commands[]; /* ends with NULL */
extern const cli_option cli_options[];
extern const size_t cli_option_count;

/* What the first words of a command line name. */
typedef struct cli_naming {
    const cli_command *command; /* NULL if they are only the start of some names, as "knn" is */
    char name[80];
    size_t words;
} cli_naming;

yk_status cli_find_command(char **words, size_t count, cli_naming *naming);
bool cli_asks_for_help(const char *word);

/* Reads the words after the command's name. Release `settings` whether or not it succeeds. */
yk_status cli_parse(const cli_command *command, char **words, size_t count, cli_settings *settings);
void cli_settings_release(cli_settings *settings);

/* If these words begin with the option of some job's output, its value; otherwise NULL. */
const char *cli_output_named(char **words, size_t count);

/* Whether the text is one of the words that bars separate. */
bool cli_is_choice(const char *text, const char *choices);

/* Stores an option's value, which is NULL for a flag, in its field. Not for lists. */
yk_status cli_set(cli_settings *settings, const cli_option *option, const char *text);

/* Lists the commands whose names start with `prefix`. */
void cli_print_overview(FILE *file, const char *prefix);
void cli_print_help(FILE *file, const cli_command *command);

#endif
