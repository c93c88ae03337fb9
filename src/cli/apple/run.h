/* From the flags of a command that reads an Apple trace to the library's options. */
#ifndef CLI_APPLE_RUN_H
#define CLI_APPLE_RUN_H

#include "cli/registry.h"

/* The names of the flags that have two spellings. */
#define KDEBUG_COUNT_FLAG "-c|--count"
#define KDEBUG_CLASS_FLAG "-cf|--class-filters"
#define KDEBUG_SUBCLASS_FLAG "-sf|--subclass-filters"
#define KDEBUG_OUTPUT_FLAG "-o|--output"

extern const struct command *const kdebug_commands[];

/* These two open the first operand, where "-" is standard input. */
enum exit_status kdebug_run_report(const struct arguments *arguments, tks_kdebug_report_kind kind);
enum exit_status kdebug_run_extract(const struct arguments *arguments);

/* Leaves the two as they are without --timebase. */
bool kdebug_timebase_from_flags(const struct arguments *arguments, struct arena *arena, uint32_t *numerator,
                                uint32_t *denominator, tks_error *error);

#endif
