/* The machine's devices, and which of them are to be checked. */
#ifndef YK_BENCH_GPU_CHECK_SURVEY_H
#define YK_BENCH_GPU_CHECK_SURVEY_H

#include "device/choice.h"

#include <stdio.h>

/* A copy of what matters of a card, which outlives the process that listed it. */
typedef struct found_device {
    char name[YK_CARD_TEXT];
    char card[YK_CARD_TEXT]; /* its preferred name, which is the same through every API */
    char model[YK_CARD_TEXT], driver[YK_CARD_TEXT], compiler[YK_CARD_TEXT];
    char problem[4 * YK_CARD_TEXT];
    size_t memory;
    bool real; /* a physical GPU */
    bool chosen;
} found_device;

typedef struct survey {
    const char *names; /* as `--devices` takes them; NULL for every GPU through every API */
    int count;
    found_device devices[YK_MAX_DEVICES];
    char absences[2][4 * YK_CARD_TEXT];
    int threads;
    bool real; /* all that were chosen are physical GPUs */
} survey;

/* A part, on a survey. It fails if no device is chosen. */
yk_status take_survey(void *context);

void write_survey(FILE *report, const survey *found);

#endif
