/* Keeping a dispatch's answers for a portable copy, and giving those that a copy has kept. */
#ifndef GPU_CAPTURE_RECALL_H
#define GPU_CAPTURE_RECALL_H

#include "gpu/capture/dispatch_code.h"

/* The caller of these two holds the library's lock. */

/* False unless the dispatch is of a copy. Then this fills in the answer to its question, if the original had one. */
bool att_recall(const struct att_code *code, struct att_answer *answer);
/* Does nothing unless the code has a `record`. */
void att_record(struct att_code *code, const struct att_answer *answer);

/* After the last question: recalls and records what came of them all, such as the warnings and the files used. */
void att_conclude(struct att_code *code);

#endif
