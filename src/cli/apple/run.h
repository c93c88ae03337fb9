/* From the flags of a command that reads an Apple trace to the library's options. */
#ifndef CLI_APPLE_RUN_H
#define CLI_APPLE_RUN_H

#include "cli/registry.h"

/* The names of the flags that have two spellings. */
#define KDEBUG_COUNT_FLAG "-c|--count"
#define KDEBUG_CLASS_FLAG "-cf|--class-filters"
#define KDEBUG_SUBCLASS_FLAG "-sf|--subclass-filters"
#define KDEBUG_OUTPUT_FLAG "-o|--output"
#define KDEBUG_SYSCALL_FLAG "-s|--syscall"
#define KDEBUG_EVENT_FLAG "-e|--event"
#define KDEBUG_MATCH_FLAG "-m|--match"
#define KDEBUG_MATCH_ANY_CASE_FLAG "-mi|--match-insensitive"
#define KDEBUG_EXCLUDE_FLAG "-v|--invert-match"
#define KDEBUG_EXCLUDE_ANY_CASE_FLAG "-vi|--invert-match-insensitive"
#define KDEBUG_REGEX_FLAG "-r|--regex"
#define KDEBUG_REGEX_ANY_CASE_FLAG "-ri|--insensitive-regex"

#define KDEBUG_RUN_FLAG                                                                                                \
    {                                                                                                                  \
        "--run", FLAG_NUMBER, "N", "this run of an Instruments bundle (default: the last with data)"                   \
    }
#define KDEBUG_SYMBOLS_FLAG                                                                                            \
    {                                                                                                                  \
        "--symbols", FLAG_PATH, "DIR", "name functions from the Mach-O files and dSYMs here; may be repeated"          \
    }

extern const struct command *const kdebug_commands[];
extern const struct flag kdebug_choice_flags[];

/* These two open the first operand, where "-" is standard input. */
enum exit_status kdebug_run_report(const struct arguments *arguments, tks_kdebug_report_kind kind);
enum exit_status kdebug_run_extract(const struct arguments *arguments);
enum exit_status kdebug_run_events(const struct arguments *arguments);

/* Gives 0 without --run. */
bool kdebug_run_from_flags(const struct arguments *arguments, uint32_t *run, tks_error *error);
/* Leaves the two as they are without --timebase. */
bool kdebug_timebase_from_flags(const struct arguments *arguments, struct arena *arena, uint32_t *numerator,
                                uint32_t *denominator, tks_error *error);

#endif
