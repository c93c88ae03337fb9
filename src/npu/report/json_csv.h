/* What the JSON of `explain` and `diff` shares with that of the report. */
#ifndef NPU_REPORT_JSON_CSV_H
#define NPU_REPORT_JSON_CSV_H

#include "text/json_write.h"
#include "tickscope/aie.h"

/* The members for a program's device, clock and stream width. */
void aie_write_assumptions(struct json_writer *json, const tks_aie_program *program);

#endif
