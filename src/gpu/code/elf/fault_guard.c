#include "gpu/code/elf/fault_guard.h"

#include "base/array.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>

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
static atomic_bool in_call;
static sigjmp_buf escape;

static bool is_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* By kill() or the like. No instruction caused it, so it does not come again when the handler returns. */
static bool was_sent(const siginfo_t *details)
{
    return details->si_code <= 0 || details->si_code == SI_USER || details->si_code == SI_QUEUE;
}

/* Does for the host's handler what the system would have done. Returning from ours restores the mask. */
static void call_handler(struct sigaction *earlier, int number, siginfo_t *details, void *context)
{
    struct sigaction action = *earlier;
    if ((unsigned)action.sa_flags & SA_RESETHAND)
        *earlier = (struct sigaction){.sa_handler = SIG_DFL};
    if (!(action.sa_flags & SA_NODEFER))
        sigaddset(&action.sa_mask, number);
    pthread_sigmask(SIG_BLOCK, &action.sa_mask, NULL);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, details, context);
    else
        action.sa_handler(number);
}

/* A real fault comes again on return, so a core dump shows where it was. */
static void end_process(int number, const siginfo_t *details)
{
    signal(number, SIG_DFL);
    if (was_sent(details))
        raise(number);
}

static struct sigaction *earlier_action(int number)
{
    size_t i = 0;
    while (i + 1 < COUNT_OF(faults) && faults[i] != number)
        i++;
    return &earlier_actions[i];
}

static void on_fault(int number, siginfo_t *details, void *context)
{
    if (in_call && pthread_equal(pthread_self(), guarded_thread) && !was_sent(details))
        siglongjmp(escape, 1);
    struct sigaction *earlier = earlier_action(number);
    /* The system lets no process ignore a real fault. */
    bool is_ignored = earlier->sa_handler == SIG_IGN && was_sent(details);
    if (is_handler(earlier))
        call_handler(earlier, number, details, context);
    else if (!is_ignored)
        end_process(number, details);
}

static void install(int number)
{
    /* This is noted first, since another thread may fault as soon as our handler is in place. */
    struct sigaction current;
    sigaction(number, NULL, &current);
    if (current.sa_sigaction != on_fault)
        *earlier_action(number) = current;
    /* Not blocking the signal in its handler spares each call a system call to save the mask. */
    struct sigaction action = {.sa_sigaction = on_fault,
                               .sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK | (current.sa_flags & SA_RESTART)};
    sigemptyset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

/* A handler that the host has set in the meantime stays. */
static void uninstall(int number)
{
    struct sigaction current;
    sigaction(number, NULL, &current);
    if (current.sa_sigaction == on_fault)
        sigaction(number, earlier_action(number), NULL);
}

void fault_guard_begin(void)
{
    pthread_mutex_lock(&lock);
    guarded_thread = pthread_self();
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        install(faults[i]);
}

void fault_guard_end(void)
{
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        uninstall(faults[i]);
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
