/* The commands for AMD NPUs, and what they share. */
#ifndef CLI_NPU_COMMANDS_H
#define CLI_NPU_COMMANDS_H

#include "cli/open_trace.h"
#include "text/json_write.h"

extern const struct command aie_locations_command, aie_ct_command, aie_check_command, aie_compile_command,
    aie_report_command;

/* Those of every command that reads results, and those that name a script's control code. */
extern const struct flag aie_result_flags[], aie_code_flags[];

/* From --elf, --map, --csv and --kernel, with warnings going to the console. */
tks_aie_source aie_source_from_flags(const struct arguments *arguments, void *user);

print_fn aie_print_info, aie_print_report;

void aie_write_assumptions(const tks_aie_report *report);
void aie_write_runs_text(const tks_aie_report *report, bool only_faulty);
void aie_write_layers_text(const tks_aie_report *report, size_t top);

#endif
