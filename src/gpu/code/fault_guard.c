#include "gpu/code/fault_guard.h"

#include "base/array.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#define CHECK_LEAKS(on) ((on) ? __lsan_enable() : __lsan_disable())
#else
#define CHECK_LEAKS(on) ((void)0)
#endif

/* ThreadSanitizer blocks all signals in a handler, whatever its flags say. */
#ifdef __SANITIZE_THREAD__
enum { SAVES_MASK = 1 };
#else
enum { SAVES_MASK = 0 };
#endif

static const int faults[] = {SIGSEGV, SIGBUS, SIGILL};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct sigaction earlier_actions[COUNT_OF(faults)];
static pthread_t guarded_thread;
static volatile sig_atomic_t in_call;
static sigjmp_buf escape;

static void restore_actions(void)
{
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigaction(faults[i], &earlier_actions[i], NULL);
}

static void on_fault(int number)
{
    (void)number;
    if (in_call && pthread_equal(pthread_self(), guarded_thread))
        siglongjmp(escape, 1);
    restore_actions(); /* the instruction faults again on return */
}

void fault_guard_begin(void)
{
    pthread_mutex_lock(&lock);
    guarded_thread = pthread_self();
    /* Not blocking the signal in its handler spares each call a system call to save the mask. */
    struct sigaction action = {.sa_handler = on_fault, .sa_flags = SA_NODEFER | SA_ONSTACK};
    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigaction(faults[i], &action, &earlier_actions[i]);
}

void fault_guard_end(void)
{
    restore_actions();
    pthread_mutex_unlock(&lock);
}

bool fault_guard_call(void (*work)(void *context), void *context)
{
    volatile bool returned = false;
    CHECK_LEAKS(false); /* work that faults cannot free what it holds: for LLVM, a few hundred bytes */
    if (sigsetjmp(escape, SAVES_MASK) == 0) {
        in_call = true;
        work(context);
        returned = true;
    }
    in_call = false;
    CHECK_LEAKS(true);
    return returned;
}
