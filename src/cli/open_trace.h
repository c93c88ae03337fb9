/* Opening a trace by the flags of a command that reads one. */
#ifndef CLI_OPEN_TRACE_H
#define CLI_OPEN_TRACE_H

#include "cli/console.h"

/* Warnings and progress go to the console. The lists that `options` points to live in `arena`. */
bool options_from_flags(const struct arguments *arguments, struct arena *arena, tks_options *options, tks_error *error);

/* NULL on failure. */
tks_trace *open_operand(const struct arguments *arguments, size_t index, tks_error *error);

typedef bool use_trace_fn(tks_trace *trace, const struct arguments *arguments, tks_error *error);

/* Opens the first operand, lets `use` read it, and reports any error. */
enum exit_status with_trace(const struct arguments *arguments, use_trace_fn *use);

#endif
