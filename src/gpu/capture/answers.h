/* All that reading a dispatch has learnt of its code. A portable copy holds this in place of code objects, results
 * files and listings, so it gives the same answers without any of the rules that chose among them. */
#ifndef GPU_CAPTURE_ANSWERS_H
#define GPU_CAPTURE_ANSWERS_H

#include "gpu/capture/listing.h"
#include "gpu/capture/load_addresses.h"

enum att_topic { ATT_ASKS_FUNCTION, ATT_ASKS_KERNEL_NAME, ATT_ASKS_LOAD };

/* It has no padding, so it can be a map's key. */
struct att_question {
    uint64_t topic;
    uint64_t manner; /* all else that the answer depends on, as one number */
    struct att_pc pc;
};

/* Only the member for its topic is set. */
struct att_answer {
    struct att_question question;
    const struct amdgpu_function *function;
    const char *kernel_name;
    struct att_load load;
};

/* Zeroed is empty. Its functions, and the texts that are not in its arena, belong to the trace. */
struct att_answers {
    ARRAY(struct att_answer) list; /* a question that found nothing is not in it */
    const struct amdgpu_chip *chip;
    uint64_t gpu_node;
    bool load_guessed, code_missing;
    ARRAY(const char *) files_used;
    struct warnings warnings;
    ARRAY(const struct amdgpu_function *) listed; /* the functions of a listing that records or totals refer to */
    struct arena arena;
};

/* Sorts the list, and drops answers to a question that is there already. */
void att_answers_sort(struct att_answers *answers);
/* The list must be sorted. NULL if it has no answer. */
const struct att_answer *att_answers_find(const struct att_answers *answers, struct att_question question);
void att_answers_free(struct att_answers *answers);

#endif
