/* Survives a memory fault in code that is not ours. LLVM's disassembler has one on some words that no compiler
 * writes, which a damaged code object, data among the code or a wrong chip can all give it. */
#ifndef GPU_CODE_FAULT_GUARD_H
#define GPU_CODE_FAULT_GUARD_H

#include <stdbool.h>

/* Between these two the process's handlers for memory faults are ours, and a second thread's begin waits.
 * A fault on another thread or outside fault_guard_call(), and a signal that a process sent, go to the handler that was
 * there before. The guard stays in place, since a host such as a JVM faults on purpose and goes on. */
void fault_guard_begin(void);
void fault_guard_end(void);

/* False if `work` faulted. Only for the thread that began. */
bool fault_guard_call(void (*work)(void *context), void *context);

#endif
