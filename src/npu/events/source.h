/* The files of one capture. A reader of a container fills this with its members. */
#ifndef NPU_EVENTS_SOURCE_H
#define NPU_EVENTS_SOURCE_H

#include "base/arena.h"
#include "os/input.h"
#include "tickscope/trace.h"

typedef ARRAY(struct input) input_list;

struct event_source {
    const char *name;   /* for messages */
    input_list traces;  /* XDP writes a file for each stream */
    input_list designs; /* those that may say what the slots watch, the likeliest first */
    bool design_is_given;
    input_list programs;   /* the ELFs of the cores */
    bool program_is_given; /* it is one file: for the core that it is named for, or else for every core */
    const char *design_path, *program_path; /* the files or folders that the user named, or NULL */
    struct input timestamps;                /* XDP's, which has the clock and the generation; its name may be NULL */
    double clock_mhz;                       /* the user's; 0 if none was given */

    tks_options options;      /* only its callbacks */
    struct warnings warnings; /* from the search for these files */
    struct arena arena;
};

#endif
