/* The files that say what a design traces. */
#ifndef NPU_EVENTS_DESIGN_READERS_H
#define NPU_EVENTS_DESIGN_READERS_H

#include "npu/events/design/design.h"
#include "npu/events/words.h"

/* Tells the kind of file by its content. Fails unless it sets up a trace unit. Free the design also then. */
bool design_read(struct event_design *design, struct input input, tks_error *error);

/* The readers of each kind. */
bool design_read_mlir(struct event_design *design, const char *text, tks_error *error);
bool design_read_xdp(struct event_design *design, const char *name, const char *text, tks_error *error);
bool is_instruction_file(uint32_t first_word);
bool design_read_instructions(struct event_design *design, struct word_reader *reader, tks_error *error);

/* Sets both from the header of XDP's aie_event_timestamps.bin, and leaves them if it is another file. */
bool xdp_read_timestamps(struct input input, enum event_generation *generation, double *clock_mhz, tks_error *error);

#endif
