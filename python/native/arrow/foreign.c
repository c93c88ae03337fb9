#include "arrow/foreign.h"

#include <pthread.h>
#include <stdatomic.h>

static atomic_int threads_inside;
static atomic_bool is_closed;
static _Thread_local bool has_closed; /* this thread runs the exit handlers, and later ones may still read a table */

static _Atomic(struct loan *) ended_loans;
static atomic_bool is_drop_scheduled;

static void forget_other_threads(void)
{
    threads_inside = 0;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_other_threads);
}

/* The count goes up before the flag is read, and close_python() does the reverse, so one always sees the other. */
static bool step_inside(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    threads_inside++;
    if (!is_closed || (has_closed && Py_IsInitialized()))
        return true;
    threads_inside--;
    return false;
}

bool close_python(void)
{
    has_closed = true;
    is_closed = true;
    return threads_inside > 0;
}

static int drop_ended_loans(void *unused)
{
    (void)unused;
    is_drop_scheduled = false;
    struct loan *loan = atomic_exchange(&ended_loans, NULL);
    while (loan) {
        struct loan *next = loan->next;
        Py_DECREF(loan->object);
        free(loan);
        loan = next;
    }
    return 0;
}

bool enter_python(PyGILState_STATE *lock)
{
    if (!step_inside())
        return false;
    *lock = PyGILState_Ensure();
    /* The main thread runs no Python code during a query, and memory must stay flat all the same. */
    drop_ended_loans(NULL);
    return true;
}

void leave_python(PyGILState_STATE lock)
{
    PyGILState_Release(lock);
    threads_inside--;
}

struct loan *loan_begin(PyObject *object)
{
    struct loan *loan = calloc(1, sizeof *loan);
    if (!loan) {
        PyErr_NoMemory();
        return NULL;
    }
    Py_INCREF(object);
    loan->object = object;
    return loan;
}

void loan_end(struct loan *loan)
{
    struct loan *first = ended_loans;
    do
        loan->next = first;
    while (!atomic_compare_exchange_weak(&ended_loans, &first, loan));
    if (!step_inside())
        return;
    /* Python's queue of pending calls is short, so this takes only one place in it. */
    bool was_scheduled = atomic_exchange(&is_drop_scheduled, true);
    if (!was_scheduled && Py_AddPendingCall(drop_ended_loans, NULL) != 0)
        is_drop_scheduled = false;
    threads_inside--;
}
