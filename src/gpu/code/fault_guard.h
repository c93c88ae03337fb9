/* Survives a memory fault in code that is not ours. LLVM's disassembler has one on some words that no compiler
 * writes, which a damaged code object, data among the code or a wrong chip can all give it. */
#ifndef GPU_CODE_FAULT_GUARD_H
#define GPU_CODE_FAULT_GUARD_H

#include <stdbool.h>

/* Between these two the process's handlers for memory faults are ours, and a second thread's begin waits.
 * A fault outside fault_guard_call() goes to the handler that was there before. */
void fault_guard_begin(void);
void fault_guard_end(void);

/* False if `work` faulted. Only for the thread that began. */
bool fault_guard_call(void (*work)(void *context), void *context);

#endif
