/* The five functions that XRT calls. They run on the application's threads, at once, and must never fail it.
 *
 * One lock guards the contexts and their scripts. Writing a run's file, and XRT's compiling it, happen outside it. */
#include "base/text.h"
#include "npu/setup/ct_write.h"
#include "npu/setup/settings.h"
#include "os/atomic_file.h"
#include "os/folder.h"
#include "xrt/files.h"
#include "xrt/scripts.h"
#include "xrt/shim.h"

#include <pthread.h>

#define HOOK __attribute__((visibility("default")))

HOOK void updateAIEDtraceDevice(void *key, bool is_context);
HOOK void aieDtraceRunConstructor(void *run, void *key, uint32_t uid, const char *kernel, void *elf);
HOOK void aieDtraceRunStart(void *unused, void *key, uint32_t uid, const char *kernel);
HOOK void aieDtraceRunWait(void *unused, void *key, uint32_t uid, const char *kernel, int ert_state);
HOOK void endAIEDtracePoll(void *key);

/* A run whose script may change at a start: it is provisional, or one of a sequence. */
struct tracked {
    void *run;
    uint32_t uid;
    const void *elf;
    const struct plugin_script *script;
    bool is_unsettled;    /* its instance is not known yet */
    bool is_detached;     /* XRT traces it no more */
    const char *own_path; /* the file with its uid in the name, or NULL */
    const char *own_text; /* what that holds */
    const char *attached; /* the path that XRT has */
};

/* XRT's pointer is the key, since contexts that follow each other share a slot. */
struct context {
    void *key;
    struct context *next;
    bool traced, has_slot, has_runs;
    struct plugin_scripts scripts;
    struct map tracked; /* by uid */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct context *contexts;
static bool any_context_seen;

static struct context **link_to(const void *key)
{
    struct context **link = &contexts;
    while (*link && (*link)->key != key)
        link = &(*link)->next;
    return link;
}

static struct context *find_or_add_context(void *key)
{
    struct context **link = link_to(key);
    if (*link || !key || !shim_flag(AIE_KEY_ENABLE))
        return *link;
    *link = calloc(1, sizeof **link);
    if (!*link) {
        plugin_warn("a context's runs may not be traced: out of memory");
        return NULL;
    }
    if (!any_context_seen)
        shim_set_default("Debug.dtrace_output_json_format", "true");
    **link = (struct context){.key = key, .traced = !any_context_seen || !shim_flag(AIE_KEY_ONE_PARTITION)};
    (*link)->scripts.context = key;
    any_context_seen = true;
    return *link;
}

/* Other plugins submit kernels of their own. */
static bool is_the_users(const char *kernel)
{
    return !kernel || !text_starts(kernel, "XDP_KERNEL");
}

static bool learn_slot(struct context *context)
{
    if (context->has_slot)
        return true;
    context->has_slot = shim_slot(context->key, &context->scripts.slot);
    context->traced = context->has_slot;
    if (!context->has_slot)
        plugin_warn("a context's runs are not traced: this XRT does not tell its slot");
    return context->has_slot;
}

static bool attach(void *run, uint32_t uid, const char *path)
{
    char why[512];
    bool ok = shim_attach(run, path, why, sizeof why);
    if (!ok)
        plugin_warn("run %u is not traced: XRT did not take %s: %s", uid, path, why);
    return ok;
}

/* Makes the run's own file hold `text`. Its path goes in `arena`. */
static bool write_own_file(const struct context *context, struct tracked *run, const char *text, struct arena *arena)
{
    tks_error error;
    bool ok;
    if (run->own_path) {
        ok = file_save(run->own_path, text, strlen(text), &error);
    } else {
        run->own_path =
            plugin_save_script(text, (struct plugin_owner){context->scripts.slot, run->uid, NULL}, arena, &error);
        ok = run->own_path != NULL;
    }
    if (!ok) {
        plugin_warn("run %u is not traced: %s", run->uid, error.message);
        return false;
    }
    run->own_text = text;
    return true;
}

/* What a run is to be traced with: a file that exists, or else a text for its own file. */
struct wanted {
    const char *path, *text;
    bool may_be_none; /* no later inference is profiled either */
};

/* With the lock held. XRT names a result for its run only if the run had some script before it was started, so a run
 * that may get a real one later has a stand-in until then. */
static struct wanted wanted_for(const struct tracked *run)
{
    const struct plugin_script *script = run->script;
    if (!script->sequence)
        return (struct wanted){.text = script->text ? script->text : aie_empty_script};
    bool is_over = plugin_sequence_is_over(script->sequence) && !run->is_unsettled;
    return (struct wanted){plugin_sequence_next(script->sequence), aie_idle_script, is_over};
}

static bool give_script(const struct context *context, struct tracked *run, struct wanted wanted, struct arena *arena)
{
    bool is_rewritten = !wanted.path && wanted.text != run->own_text;
    if (is_rewritten && !write_own_file(context, run, wanted.text, arena))
        return false;
    const char *path = wanted.path ? wanted.path : run->own_path;
    if (path == run->attached && !is_rewritten)
        return true;
    if (!attach(run->run, run->uid, path))
        return false;
    run->attached = path;
    return true;
}

/* With the lock held. Moves the run's own path to the context. False when memory runs out. */
static bool keep_own_path(struct context *context, struct tracked *run)
{
    bool is_attached = run->attached == run->own_path;
    run->own_path = arena_string(&context->scripts.arena, run->own_path);
    if (is_attached)
        run->attached = run->own_path;
    if (!run->own_path)
        run->own_text = NULL;
    return run->own_path != NULL;
}

/* With the lock held. False when memory runs out. */
static bool track(struct context *context, struct tracked run)
{
    struct map_entry *entry = map_put(&context->tracked, &run.uid, sizeof run.uid);
    if (!entry || (run.own_path && !keep_own_path(context, &run)))
        return false;
    entry->value = arena_copy(&context->scripts.arena, &run, sizeof run);
    return entry->value != NULL;
}

static void note_run(struct context *context, const struct tracked *run)
{
    pthread_mutex_lock(&lock);
    context->has_runs = true;
    bool may_change = run->is_unsettled || run->script->sequence;
    if (may_change && !track(context, *run))
        plugin_warn("run %u keeps its first script: out of memory", run->uid);
    pthread_mutex_unlock(&lock);
    plugin_record(&(struct aie_log_entry){AIE_LOG_CREATE, aie_time_now(), context->scripts.slot, run->uid,
                                          .kernel = run->script->label, .script = path_name(run->attached)});
}

/* With the lock held. False if the run is not to be traced. */
static bool choose_script(struct context *context, struct tracked *run, const char *kernel, struct wanted *wanted)
{
    if (!context || !context->traced || !learn_slot(context))
        return false;
    const struct plugin_script *script = plugin_find_script(&context->scripts, run->elf, kernel ? kernel : "");
    if (!script || !(script->text || script->sequence || script->provisional))
        return false;
    run->script = script;
    run->is_unsettled = script->provisional;
    *wanted = wanted_for(run);
    return !wanted->may_be_none;
}

void updateAIEDtraceDevice(void *key, bool is_context)
{
    pthread_mutex_lock(&lock);
    if (is_context)
        find_or_add_context(key);
    pthread_mutex_unlock(&lock);
}

/* A run keeps its context alive, so the context and its scripts stay while a hook of one of its runs is at work. */
void aieDtraceRunConstructor(void *run, void *key, uint32_t uid, const char *kernel, void *elf)
{
    if (!run || !is_the_users(kernel))
        return;
    struct tracked tracked = {.run = run, .uid = uid, .elf = elf};
    struct wanted wanted;
    pthread_mutex_lock(&lock);
    struct context *context = find_or_add_context(key);
    bool is_traced = choose_script(context, &tracked, kernel, &wanted);
    pthread_mutex_unlock(&lock);
    struct arena arena = {0};
    if (is_traced && give_script(context, &tracked, wanted, &arena))
        note_run(context, &tracked);
    arena_free(&arena);
}

/* Learns a run's instance, before its first start. */
static void settle(struct context *context, struct tracked *run)
{
    unsigned failures = shim_memory_failures();
    char *instance = shim_instance(run->run);
    pthread_mutex_lock(&lock);
    const struct plugin_script *script = instance ? plugin_find_script(&context->scripts, run->elf, instance) : NULL;
    pthread_mutex_unlock(&lock);
    bool is_named = instance != NULL;
    free(instance);
    if (script && !script->provisional)
        run->script = script;
    else if (!script && (is_named || shim_memory_failures() != failures))
        plugin_warn("run %u does not get the script of its instance: out of memory", run->uid);
    else if (!run->script->text && !run->script->sequence)
        plugin_warn("run %u is not traced: XRT does not tell its instance; set " AIE_KEY_INSTANCE, run->uid);
    run->is_unsettled = false;
}

/* Gives a run the script of the inference that is starting. */
static void prepare_start(struct context *context, struct tracked *run)
{
    if (run->is_unsettled)
        settle(context, run);
    else if (!run->script->sequence || run->is_detached)
        return;
    pthread_mutex_lock(&lock);
    struct wanted wanted = wanted_for(run);
    if (run->script->sequence)
        run->script->sequence->started++;
    pthread_mutex_unlock(&lock);

    run->is_detached = wanted.may_be_none && shim_detach(run->run);
    if (run->is_detached)
        return;
    struct arena arena = {0};
    bool had_own_file = run->own_path != NULL;
    give_script(context, run, wanted, &arena);
    pthread_mutex_lock(&lock);
    if (!had_own_file && run->own_path && !keep_own_path(context, run))
        plugin_warn("the log does not name the script of run %u: out of memory", run->uid);
    pthread_mutex_unlock(&lock);
    arena_free(&arena);
}

/* NULL if it has no traced run. */
static struct context *context_with_runs(void *key, uint32_t uid, const char *kernel, struct tracked **run)
{
    pthread_mutex_lock(&lock);
    struct context *context = is_the_users(kernel) ? *link_to(key) : NULL;
    context = context && context->has_runs ? context : NULL;
    *run = context ? map_get(&context->tracked, &uid, sizeof uid) : NULL;
    pthread_mutex_unlock(&lock);
    return context;
}

void aieDtraceRunStart(void *unused, void *key, uint32_t uid, const char *kernel)
{
    (void)unused;
    /* First, since the report pairs this with the time in the name of the result, which XRT has just taken. */
    struct aie_log_entry entry = {AIE_LOG_START, aie_time_now(), .uid = uid};
    struct tracked *run;
    struct context *context = context_with_runs(key, uid, kernel, &run);
    if (!context)
        return;
    entry.slot = context->scripts.slot;
    if (run) {
        prepare_start(context, run);
        if (run->is_detached)
            return;
        entry.kernel = run->script->label;
        entry.script = run->attached ? path_name(run->attached) : NULL;
    }
    plugin_record(&entry);
}

void aieDtraceRunWait(void *unused, void *key, uint32_t uid, const char *kernel, int ert_state)
{
    (void)unused;
    struct tracked *run;
    struct context *context = context_with_runs(key, uid, kernel, &run);
    if (context && !(run && run->is_detached))
        plugin_record(&(struct aie_log_entry){AIE_LOG_WAIT, aie_time_now(), context->scripts.slot, uid,
                                              .ert_state = (uint32_t)ert_state});
}

static void warn_of_runlists(const struct context *context)
{
    size_t count = 0;
    for (size_t i = 0; i < context->tracked.capacity; i++) {
        const struct tracked *run = context->tracked.entries[i].key ? context->tracked.entries[i].value : NULL;
        count += run && run->is_unsettled && run->own_text == aie_empty_script;
    }
    if (count > 0)
        plugin_warn("%zu runs of kernels with several instances were never started on their own. If they ran in a "
                    "runlist they were not traced; set " AIE_KEY_INSTANCE,
                    count);
}

/* The context is being destroyed, so its pointer is only a key. */
void endAIEDtracePoll(void *key)
{
    pthread_mutex_lock(&lock);
    struct context **link = link_to(key), *context = *link;
    if (context)
        *link = context->next;
    pthread_mutex_unlock(&lock);
    if (!context)
        return;
    if (context->has_runs)
        plugin_record(
            &(struct aie_log_entry){.event = AIE_LOG_END, .time = aie_time_now(), .slot = context->scripts.slot});
    warn_of_runlists(context);
    map_free(&context->tracked);
    plugin_scripts_end(&context->scripts);
    free(context);
}
