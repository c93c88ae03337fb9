/* Findings about the launch, the main thread, system calls, wake-ups and the disk. */
#include "apple/report/explain/explanation.h"
#include "base/text.h"

enum { MILLISECOND = 1000000, SECOND = 1000 * MILLISECOND };
/* Apple's own guides ask for a launch within 400 ms and an answer within 100, and call 250 a hang. */
enum { SLOW_LAUNCH = 400 * MILLISECOND, NOTICEABLE = 100 * MILLISECOND, HANG = 250 * MILLISECOND };
enum {
    LEAST_FAILURES = 100,
    LEAST_WAKES = 200,
    LEAST_WAKES_A_SECOND = 1000,
    LEAST_TRANSFERS = 100,
    SMALL_TRANSFER = 16 << 10
};
enum { EINTR_OF_DARWIN = 4, EAGAIN_OF_DARWIN = 35, EINPROGRESS_OF_DARWIN = 36, ETIMEDOUT_OF_DARWIN = 60 };

static const struct {
    const char *part; /* of Instruments' name */
    const char *subject, *advice;
} phase_kinds[] = {
    {"Static Runtime", "Static initialisers are",
     "Find the +load methods, C++ constructors of globals and constructor functions that run here, and make that work "
     "lazy. Where they are a system library's, see whether a framework that links it can go."},
    {"System Interface", "Loading and linking the libraries is",
     "Link fewer dynamic libraries: merge your own frameworks or link them statically, and drop those that are "
     "unused."},
    {"Process Creation", "Creating the process is",
     "No code of the program runs yet. The first launch after a build also checks its signature, and Instruments holds "
     "the process while it attaches, so record a second launch before you change anything."},
    {"FinishLaunching", "The application delegate is",
     "Do only what the first frame needs here. Move the rest to a background queue, or to when it is first used."},
    {"Initial Frame", "Drawing the first frame is",
     "Show fewer and simpler views first, and fill in the rest afterwards."},
    {"Scene", "Creating the first scene is", "Load a smaller storyboard or view hierarchy first."},
    {"Kit Initialization", "Setting up the user interface's framework is",
     "Keep the initialisers of the application's class and of its delegate short."},
};

/* Less work does not shorten a phase in which the process mostly waits, so that is the first thing to know. */
static const char *describe_phase(struct apple_explanation *explanation, const struct activity_phase *phase,
                                  bool is_renamed)
{
    struct page *texts = &explanation->texts;
    const struct apple_profile *profile = &explanation->activity->profile;
    const char *name = is_renamed ? page_format(texts, "Instruments calls it \"%s\". ", phase->name) : "";
    if (profile->unit != PROFILE_NANOSECONDS || profile->samples.count == 0)
        return page_format(texts, "%sHow much of it the process ran is not known.", name);
    struct weighed_stacks ran;
    texts->failed |= !profile_weigh(profile, scope_of_place(phase->place, phase->process), &ran);
    bool mostly_waited = ran.weight < (uint64_t)place_length(phase->place) / 2;
    const char *weight = page_weight(texts, profile->unit, ran.weight);
    weighed_stacks_free(&ran);
    if (!mostly_waited)
        return page_format(texts, "%sThe process ran for %s in it.", name, weight);
    return page_format(texts,
                       "%sThe samples show the process running for only %s of it. For the rest it waited, or was not "
                       "sampled: a recording with thread states shows on what.",
                       name, weight);
}

static void find_slow_launch(struct apple_explanation *explanation)
{
    struct page *texts = &explanation->texts;
    const struct launch *launch = &explanation->launch;
    /* A program without an interface never ends its last phase, which then is all that it did. */
    if (!launch->is_complete || launch->length <= 0)
        return;
    const struct activity_phase *longest = launch->phases.items[0];
    for (size_t i = 1; i < launch->phases.count; i++)
        if (place_length(launch->phases.items[i]->place) > place_length(longest->place))
            longest = launch->phases.items[i];
    size_t kind = 0;
    while (kind < COUNT_OF(phase_kinds) && !strstr(longest->name, phase_kinds[kind].part))
        kind++;
    bool is_known = kind < COUNT_OF(phase_kinds);
    const char *subject = is_known ? phase_kinds[kind].subject : page_format(texts, "\"%s\" is", longest->name);
    apple_add_finding(explanation,
                      (struct apple_finding){"launch",
                                             page_format(texts, "%s the longest phase of the launch: %s of %s", subject,
                                                         page_duration(texts, place_length(longest->place)),
                                                         page_duration(texts, launch->length)),
                                             describe_phase(explanation, longest, is_known),
                                             is_known ? phase_kinds[kind].advice
                                                      : "Move what the first frame does not need out of this phase.",
                                             launch->length > SLOW_LAUNCH ? APPLE_HIGH : APPLE_MEDIUM, longest->place,
                                             true, scope_of_place(longest->place, longest->process)});
}

/* The main thread of a program without a run loop is meant to be busy, and may wait as long as it likes. */
static bool has_run_loop(const struct apple_explanation *explanation, const struct kdebug_process *process)
{
    static const char *const names[] = {"UIApplicationMain", "NSApplicationMain", "-[NSApplication run]"};
    if (explanation->launch.is_complete && explanation->launch.phases.items[0]->process == process)
        return true;
    for (size_t i = 0; i < explanation->running.stacks.count; i++) {
        const struct weighed_stack *weighed = &explanation->running.stacks.items[i];
        /* They are among the outermost frames. */
        for (size_t depth = weighed->stack->depth, seen = 0; weighed->process == process && depth > 0 && seen < 16;
             seen++) {
            const char *name = weighed->stack->frames[--depth]->function->name;
            for (size_t k = 0; k < COUNT_OF(names); k++)
                if (text_equal(name, names[k]))
                    return true;
        }
    }
    return false;
}

static bool is_in_launch(const struct launch *launch, const struct stretch *stretch)
{
    if (!launch->is_complete || launch->phases.items[0]->process != stretch->place.thread->process)
        return false;
    return stretch->place.start < launch->phases.items[0]->place.start + launch->length;
}

/* Without a stack, a run loop that has nothing to do cannot be told from a wait for an answer. */
static bool may_be_idle(const struct stretch *stretch)
{
    return stretch->kind == STRETCH_BLOCKED && !stretch->stack && (!stretch->call || is_waiting_call(stretch->call));
}

/* The longest of this kind that a user would notice, or NULL. Sets `*count` to how many its thread has. */
static const struct stretch *longest_stretch(const struct apple_explanation *explanation, enum stretch_kind kind,
                                             size_t *count)
{
    enum { MAX_PROCESSES_ASKED = 64 };
    const struct activity *activity = explanation->activity;
    const struct stretch *longest = NULL;
    const struct kdebug_process *without_loop[MAX_PROCESSES_ASKED];
    size_t asked = 0;
    *count = 0;
    for (size_t i = 0; i < activity->stretches.count; i++) {
        const struct stretch *stretch = &activity->stretches.items[i];
        const struct kdebug_process *process = stretch->place.thread->process;
        if (stretch->kind != kind || place_length(stretch->place) < NOTICEABLE || may_be_idle(stretch) ||
            is_in_launch(&explanation->launch, stretch))
            continue;
        size_t known = 0;
        while (known < asked && without_loop[known] != process)
            known++;
        if (!longest && known == asked && asked < MAX_PROCESSES_ASKED) {
            /* A thread that waits in a call is worth a word even where no stack shows what its program is. */
            if ((kind == STRETCH_BLOCKED && stretch->call) || has_run_loop(explanation, process))
                longest = stretch;
            else
                without_loop[asked++] = process;
        }
        *count += longest && stretch->place.thread == longest->place.thread;
    }
    return longest;
}

static const char *main_thread_detail(struct page *texts, const struct stretch *stretch, size_t count)
{
    return page_format(texts, "That is %s%s, from %s on. It has %zu such stretch%s of 100 ms or more.",
                       page_thread(texts, stretch->place.thread),
                       stretch->is_guessed ? ", which is a guess at the main thread" : "",
                       page_duration(texts, stretch->place.start), count, count == 1 ? "" : "es");
}

static void find_busy_main_thread(struct apple_explanation *explanation)
{
    struct page *texts = &explanation->texts;
    size_t count;
    const struct stretch *busy = longest_stretch(explanation, STRETCH_BUSY, &count);
    if (!busy)
        return;
    apple_add_finding(explanation,
                      (struct apple_finding){
                          "main_thread_busy",
                          page_format(texts, "The main thread is busy for %s on end",
                                      page_duration(texts, place_length(busy->place))),
                          main_thread_detail(texts, busy, count),
                          "The interface cannot answer while one piece of work runs. Move that work to a background "
                          "queue, or do it in smaller pieces.",
                          place_length(busy->place) >= HANG ? APPLE_HIGH : APPLE_MEDIUM, busy->place, true,
                          scope_of_place(busy->place, NULL)});
}

static void find_blocked_main_thread(struct apple_explanation *explanation)
{
    struct page *texts = &explanation->texts;
    size_t count;
    const struct stretch *wait = longest_stretch(explanation, STRETCH_BLOCKED, &count);
    if (!wait)
        return;
    const char *where =
        wait->call ? wait->call : page_function(texts, wait->stack->depth ? wait->stack->frames[0] : NULL);
    const char *call = wait->call_text ? page_format(texts, " The call is %s.", wait->call_text) : "";
    const char *waker = wait->waker ? page_format(texts, " It was woken by %s.", page_thread(texts, wait->waker)) : "";
    struct profile_scope waiting = scope_of_place(wait->place, NULL);
    waiting.states = SCOPE_WAITING;
    apple_add_finding(
        explanation,
        (struct apple_finding){
            "main_thread_blocked",
            page_format(texts, "The main thread is blocked for %s in %s",
                        page_duration(texts, place_length(wait->place)), where),
            page_format(texts, "%s%s%s", main_thread_detail(texts, wait, count), call, waker),
            "If the program has an interface, it hangs meanwhile. Make the call asynchronous or move it to "
            "another thread; for a lock, shorten what its holder does.",
            place_length(wait->place) >= HANG ? APPLE_HIGH : APPLE_MEDIUM, wait->place, true, waiting});
}

static const char *advice_on_calls(const struct call_total *calls)
{
    static const char *const lock_calls[] = {"ulock_wait", "psynch_mutexwait", "psynch_rw_"};
    for (size_t i = 0; i < COUNT_OF(lock_calls); i++)
        if (text_starts(calls->name, lock_calls[i]))
            return "This call waits for a lock, or for work on another thread. See which thread ends the wait, and "
                   "shorten what that one does meanwhile.";
    if (place_length(calls->longest) >= calls->time / 10)
        return "A few calls take most of it. See what they wait for, and whether anything waits for them.";
    return "Many short calls add up. Do more in each, for example with a larger buffer.";
}

static void find_slow_calls(struct apple_explanation *explanation)
{
    struct page *texts = &explanation->texts;
    const struct activity *activity = explanation->activity;
    for (size_t i = 0; i < activity->calls.list.count; i++) {
        const struct call_total *calls = activity->calls.list.items[i];
        if (is_waiting_call(calls->name))
            continue;
        if (calls->time < LEAST_STRETCH || calls->time < activity->duration / 10)
            return;
        apple_add_finding(
            explanation,
            (struct apple_finding){
                "slow_calls",
                page_format(texts, "%s spends %s in %s", process_label(calls->process),
                            page_duration(texts, calls->time), calls->name),
                page_format(texts,
                            "It calls it %s time%s, and the longest takes %s%s%s. A call's time includes its waits.",
                            page_number(texts, (int64_t)calls->count), calls->count == 1 ? "" : "s",
                            page_duration(texts, place_length(calls->longest)), calls->example ? ": " : "",
                            calls->example ? calls->example : ""),
                advice_on_calls(calls), APPLE_MEDIUM, calls->longest, .has_scope = false});
        return;
    }
}

/* These are how a call says "not yet", and a correct program gets many. */
static bool is_routine(const struct call_total *failure)
{
    int32_t error = failure->error;
    if (failure->is_of_mach || is_waiting_call(failure->name))
        return true;
    return error == EINTR_OF_DARWIN || error == EAGAIN_OF_DARWIN || error == EINPROGRESS_OF_DARWIN ||
           error == ETIMEDOUT_OF_DARWIN;
}

static void find_failing_calls(struct apple_explanation *explanation)
{
    struct page *texts = &explanation->texts;
    const struct total_list *failures = &explanation->activity->failures;
    for (size_t i = 0; i < failures->list.count; i++) {
        const struct call_total *failure = failures->list.items[i];
        if (is_routine(failure) || failure->count < LEAST_FAILURES)
            continue;
        apple_add_finding(
            explanation,
            (struct apple_finding){
                "failing_calls",
                page_format(texts, "%s fails %s times with %s in %s", failure->name,
                            page_number(texts, (int64_t)failure->count), page_error_name(texts, failure),
                            process_label(failure->process)),
                page_format(texts, "Those calls take %s.%s%s", page_duration(texts, failure->time),
                            failure->example ? " The first is " : "", failure->example ? failure->example : ""),
                "If the program searches or retries, remember the answer, or shorten the search.",
                failure->time >= LEAST_STRETCH ? APPLE_MEDIUM : APPLE_LOW, failure->longest, .has_scope = false});
        return;
    }
}

static void find_frequent_wakes(struct apple_explanation *explanation)
{
    struct page *texts = &explanation->texts;
    const struct activity *activity = explanation->activity;
    for (size_t i = 0; activity->duration > 0 && i < activity->wakes.list.count; i++) {
        const struct wake_total *wakes = activity->wakes.list.items[i];
        double rate = (double)wakes->count * (double)SECOND / (double)activity->duration;
        /* An interrupt wakes from whichever thread it meets, mostly the kernel's idle ones. */
        if (wakes->count < LEAST_WAKES || rate < (double)LEAST_WAKES_A_SECOND || kdebug_pid(wakes->waker->process) <= 0)
            continue;
        apple_add_finding(
            explanation, (struct apple_finding){
                             "frequent_wakes", page_format(texts, "One thread wakes another %.0f times a second", rate),
                             page_format(texts, "%s wakes %s %s times.", page_thread(texts, wakes->waker),
                                         page_thread(texts, wakes->woken), page_number(texts, (int64_t)wakes->count)),
                             "Each wake-up costs a context switch. Hand the work over in batches.", APPLE_MEDIUM,
                             wakes->longest, .has_scope = false});
        return;
    }
}

static void find_small_transfers(struct apple_explanation *explanation)
{
    struct page *texts = &explanation->texts;
    const struct total_list *disk = &explanation->activity->disk;
    const struct disk_total *most = NULL;
    for (size_t i = 0; i < disk->list.count; i++) {
        const struct disk_total *each = disk->list.items[i];
        uint64_t count = each->reads + each->writes;
        bool is_small = count >= LEAST_TRANSFERS && (each->read_bytes + each->written_bytes) / count <= SMALL_TRANSFER;
        if (is_small && each->file && (!most || count > most->reads + most->writes))
            most = each;
    }
    if (!most)
        return;
    uint64_t count = most->reads + most->writes;
    apple_add_finding(
        explanation,
        (struct apple_finding){
            "small_transfers",
            page_format(texts, "%s goes to the disk %s times for one file", process_label(most->process),
                        page_number(texts, (int64_t)count)),
            page_format(texts, "The file is %s. A transfer has %s bytes on average, and all take %s.", most->file,
                        page_number(texts, (int64_t)((most->read_bytes + most->written_bytes) / count)),
                        page_duration(texts, most->time)),
            most->writes > most->reads ? "Collect the writes, and sync less often: one transaction for many changes."
                                       : "Read the file in larger pieces and in order, or ask for it ahead of time.",
            most->time >= LEAST_STRETCH ? APPLE_MEDIUM : APPLE_LOW, most->longest, .has_scope = false});
}

void apple_find_in_activity(struct apple_explanation *explanation)
{
    find_slow_launch(explanation);
    find_blocked_main_thread(explanation);
    find_busy_main_thread(explanation);
    find_slow_calls(explanation);
    find_failing_calls(explanation);
    find_frequent_wakes(explanation);
    find_small_transfers(explanation);
}
