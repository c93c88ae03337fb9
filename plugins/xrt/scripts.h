/* The scripts of each kernel of a context, made once. The caller keeps other threads out. */
#ifndef XRT_SCRIPTS_H
#define XRT_SCRIPTS_H

#include "base/map.h"

/* The scripts of a kernel whose inferences are not all traced alike. */
struct plugin_sequence {
    const char **paths; /* for each inference from `first` on; NULL for one that is not profiled */
    size_t count;
    uint32_t first;
    bool ends;        /* after the last path; otherwise that serves all later inferences */
    uint64_t started; /* how many inferences have */
    const char *label;
    struct plugin_sequence *next; /* of the same context */
};

/* What a kernel name in one ELF is traced with. It has a text or a sequence, or neither if it cannot be traced. */
struct plugin_script {
    const char *text;
    struct plugin_sequence *sequence;
    const char *label; /* "KERNEL:INSTANCE", where that is known */
    bool provisional;  /* the name leaves several instances, and only the start hook learns which runs */
};

/* Set `context` and `slot`, and zero the rest. */
struct plugin_scripts {
    void *context; /* XRT's */
    uint32_t slot;
    struct map by_name; /* and by ELF */
    struct plugin_sequence *sequences;
    struct arena arena;
};

/* It lasts as long as `scripts`. A failure is told once. NULL, with a warning, when memory runs out. A provisional one
 * has the text or sequence of the instance that the settings name, if any. */
const struct plugin_script *plugin_find_script(struct plugin_scripts *scripts, const void *elf, const char *name);
/* Also warns of the inferences that the settings name and that never came. */
void plugin_scripts_end(struct plugin_scripts *scripts);

/* Whether no later inference is profiled. */
bool plugin_sequence_is_over(const struct plugin_sequence *sequence);
/* The script of the next inference; NULL if that is not profiled. */
const char *plugin_sequence_next(const struct plugin_sequence *sequence);

#endif
