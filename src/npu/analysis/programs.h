/* Gathers the layers of all runs into programs, with medians, spread and outliers. */
#ifndef NPU_ANALYSIS_PROGRAMS_H
#define NPU_ANALYSIS_PROGRAMS_H

#include "npu/analysis/verdict.h"

/* `also`, if not NULL, sees each run as it is read. */
tks_aie_report *aie_report_make(struct aie_reader *reader, const tks_aie_report_options *options, aie_reading_fn *also,
                                void *user, tks_error *error);
/* What the verdict of one of the report's layers rests on. */
const struct aie_judgement *aie_judgement_of(const tks_aie_layer *layer);
/* The DDR channels of which a layer, or any layer of a program, has counters. Only `ports` is set. */
struct aie_captured aie_channels_of_layer(const tks_aie_layer *layer);
struct aie_captured aie_channels_of_program(const tks_aie_program *program);
/* The GB/s of the channels that were captured; NaN if that is not known. */
double aie_rate_of(const tks_aie_layer *layer, enum aie_direction way);
void aie_report_free(tks_aie_report *report);

/* Warns if a run's tallies cannot be true. */
void aie_check_tallies(struct aie_reader *reader, const struct aie_reading *reading, const struct aie_tally *tallies);

#endif
