/* The guard in a host that has its own handlers for faults, as a JVM does. Each case runs in a process of its own,
 * since a failure ends it. */
#include "gpu/code/elf/fault_guard.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "unit.h"

enum { HOST_FAULTS = 3, MOST_SECONDS = 20 };

/* cmocka's assertions cannot report from another process. The exit status is the line, cut to a byte that is not 0. */
#define REQUIRE(condition) ((condition) ? (void)0 : _exit(__LINE__ % 255 + 1))

static volatile char *forbidden_page;

static sigjmp_buf recovery;
static _Thread_local volatile bool expects_fault;

/* What the host's handler has seen. */
static volatile sig_atomic_t host_calls;
static void *volatile faulting_address;
static sigset_t mask_in_handler;

static void recover_plainly(int number)
{
    (void)number;
    REQUIRE(expects_fault);
    host_calls++;
    pthread_sigmask(SIG_BLOCK, NULL, &mask_in_handler);
    siglongjmp(recovery, 1);
}

static void recover_with_details(int number, siginfo_t *details, void *context)
{
    REQUIRE(context != NULL);
    faulting_address = details->si_addr;
    recover_plainly(number);
}

static void count_and_return(int number)
{
    (void)number;
    host_calls++;
}

static void set_action(struct sigaction action)
{
    sigemptyset(&action.sa_mask);
    sigaddset(&action.sa_mask, SIGUSR1);
    REQUIRE(sigaction(SIGSEGV, &action, NULL) == 0);
}

static struct sigaction current_action(void)
{
    struct sigaction action;
    sigaction(SIGSEGV, NULL, &action);
    return action;
}

static void fault(void *unused)
{
    (void)unused;
    *forbidden_page = 1;
}

static void *fault_and_recover(void *unused)
{
    expects_fault = true;
    if (sigsetjmp(recovery, 1) == 0)
        fault(unused);
    expects_fault = false;
    return NULL;
}

static void fault_on_another_thread(void)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, fault_and_recover, NULL) == 0);
    pthread_join(thread, NULL);
}

static void fault_after_the_host(void *unused)
{
    for (int i = 0; i < HOST_FAULTS; i++)
        fault_on_another_thread();
    fault(unused);
}

static void fault_after_a_sent_signal(void *went_on)
{
    raise(SIGSEGV);
    *(volatile bool *)went_on = true;
    fault(NULL);
}

static void survive_beside_the_host(void)
{
    fault_guard_begin();
    REQUIRE(!fault_guard_call(fault_after_the_host, NULL));
    fault_guard_end();
    REQUIRE(host_calls == HOST_FAULTS);
    REQUIRE(sigismember(&mask_in_handler, SIGUSR1) && sigismember(&mask_in_handler, SIGSEGV));
}

static void a_handler_with_details_gets_other_threads_faults(void)
{
    set_action((struct sigaction){.sa_sigaction = recover_with_details, .sa_flags = SA_SIGINFO});
    survive_beside_the_host();
    REQUIRE(faulting_address == forbidden_page);
    REQUIRE(current_action().sa_sigaction == recover_with_details);
}

static void a_plain_handler_gets_other_threads_faults(void)
{
    set_action((struct sigaction){.sa_handler = recover_plainly});
    survive_beside_the_host();
    REQUIRE(current_action().sa_handler == recover_plainly);
}

static void a_fault_between_calls_is_the_host_s(void)
{
    set_action((struct sigaction){.sa_handler = recover_plainly});
    fault_guard_begin();
    fault_and_recover(NULL);
    REQUIRE(!fault_guard_call(fault, NULL));
    fault_guard_end();
    REQUIRE(host_calls == 1);
}

static void a_one_shot_handler_runs_once(void)
{
    set_action((struct sigaction){.sa_handler = recover_plainly, .sa_flags = (int)SA_RESETHAND});
    fault_guard_begin();
    fault_on_another_thread();
    REQUIRE(!fault_guard_call(fault, NULL));
    fault_guard_end();
    REQUIRE(host_calls == 1 && current_action().sa_handler == SIG_DFL);
}

static void go_on_after_a_sent_signal(void (*handler)(int))
{
    bool went_on = false;
    set_action((struct sigaction){.sa_handler = handler});
    fault_guard_begin();
    REQUIRE(!fault_guard_call(fault_after_a_sent_signal, &went_on));
    fault_guard_end();
    REQUIRE(went_on);
}

static void a_sent_signal_is_the_host_s(void)
{
    go_on_after_a_sent_signal(count_and_return);
    REQUIRE(host_calls == 1);
}

static void an_ignored_signal_stays_ignored(void)
{
    go_on_after_a_sent_signal(SIG_IGN);
}

static void a_handler_set_meanwhile_stays(void)
{
    fault_guard_begin();
    set_action((struct sigaction){.sa_handler = recover_plainly});
    fault_guard_end();
    REQUIRE(current_action().sa_handler == recover_plainly);
}

static void a_fault_with_no_handler(void)
{
    set_action((struct sigaction){.sa_handler = SIG_DFL});
    fault_guard_begin();
    fault_guard_call(fault_after_the_host, NULL);
}

static void a_fault_that_is_ignored(void)
{
    set_action((struct sigaction){.sa_handler = SIG_IGN});
    fault_guard_begin();
    fault_guard_call(fault_after_the_host, NULL);
}

static void a_sent_signal_with_no_handler(void)
{
    go_on_after_a_sent_signal(SIG_DFL);
}

struct scenario {
    void (*run)(void);
};

static int wait_status_of(const struct scenario *scenario)
{
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        alarm(MOST_SECONDS);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        forbidden_page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, open("/dev/zero", O_RDONLY), 0);
        REQUIRE(forbidden_page != MAP_FAILED);
        scenario->run();
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

static void ends_well(void **state)
{
    assert_int_equal(wait_status_of(*state), 0);
}

static void ends_by_the_signal(void **state)
{
    int status = wait_status_of(*state);
    assert_true(WIFSIGNALED(status));
    assert_int_equal(WTERMSIG(status), SIGSEGV);
}

#define CASE(run, check) ((struct CMUnitTest){#run, check, NULL, NULL, &(struct scenario){run}})

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_handler_with_details_gets_other_threads_faults, ends_well),
        CASE(a_plain_handler_gets_other_threads_faults, ends_well),
        CASE(a_fault_between_calls_is_the_host_s, ends_well),
        CASE(a_one_shot_handler_runs_once, ends_well),
        CASE(a_sent_signal_is_the_host_s, ends_well),
        CASE(an_ignored_signal_stays_ignored, ends_well),
        CASE(a_handler_set_meanwhile_stays, ends_well),
        CASE(a_fault_with_no_handler, ends_by_the_signal),
        CASE(a_fault_that_is_ignored, ends_by_the_signal),
        CASE(a_sent_signal_with_no_handler, ends_by_the_signal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
