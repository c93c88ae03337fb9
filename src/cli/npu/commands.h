/* The commands for AMD NPUs, and what they share. */
#ifndef CLI_NPU_COMMANDS_H
#define CLI_NPU_COMMANDS_H

#include "cli/open_trace.h"

extern const struct command aie_locations_command, aie_ct_command, aie_check_command, aie_compile_command,
    aie_report_command;

/* Those of every command that reads results, and those that name a script's control code. */
extern const struct flag aie_result_flags[], aie_code_flags[];

/* From --elf, --map, --csv and --kernel, with warnings going to the console. */
tks_aie_source aie_source_from_flags(const struct arguments *arguments);

#endif
