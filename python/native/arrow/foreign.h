/* Python for code that a consumer of Arrow data calls: on any thread, with or without the interpreter's lock, and
 * perhaps while the interpreter ends or after it has. */
#ifndef NATIVE_ARROW_FOREIGN_H
#define NATIVE_ARROW_FOREIGN_H

#include "native.h"

/* Takes the interpreter's lock. False once the interpreter is ending, which kills a thread that asks for the lock. */
bool enter_python(PyGILState_STATE *lock);
void leave_python(PyGILState_STATE lock);

/* Turns other threads away from now on. Returns whether some are still inside. */
bool close_python(void);

/* A reference that any thread can give up. */
struct loan {
    PyObject *object;
    struct loan *next;
};

/* Needs the lock. NULL, with an exception, when memory runs out. */
struct loan *loan_begin(PyObject *object);

/* Never waits for the lock, since the thread that has it may be waiting for this one. The reference is dropped when
 * the main thread next runs Python code, or at the next enter_python(). */
void loan_end(struct loan *loan);

#endif
