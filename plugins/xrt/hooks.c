/* The five functions that XRT calls. They run on the application's threads, at once, and must never fail it.
 *
 * One lock guards the contexts and the programs. Writing a run's file, and XRT's compiling it, happen outside it. */
#include "base/text.h"
#include "npu/setup/ct_write.h"
#include "npu/setup/settings.h"
#include "os/atomic_file.h"
#include "xrt/files.h"
#include "xrt/programs.h"
#include "xrt/shim.h"

#include <pthread.h>
#include <unistd.h>

#define HOOK __attribute__((visibility("default")))

HOOK void updateAIEDtraceDevice(void *key, bool is_context);
HOOK void aieDtraceRunConstructor(void *run, void *key, uint32_t uid, const char *kernel, void *elf);
HOOK void aieDtraceRunStart(void *unused, void *key, uint32_t uid, const char *kernel);
HOOK void aieDtraceRunWait(void *unused, void *key, uint32_t uid, const char *kernel, int ert_state);
HOOK void endAIEDtracePoll(void *key);

/* What a kernel name in one ELF is traced with. */
struct script {
    const char *text;  /* NULL if it cannot be traced */
    const char *label; /* "KERNEL:INSTANCE", where that is known */
    bool provisional;  /* the name leaves several instances, and only the start hook learns which runs */
};

/* A run whose script is provisional. */
struct pending {
    void *run;
    const void *elf;
    const char *path;
    const struct script *script;
};

/* XRT's pointer is the key, since contexts that follow each other share a slot. */
struct context {
    void *key;
    struct context *next;
    bool traced, has_slot, has_runs;
    uint32_t slot;
    struct map scripts; /* by ELF and name */
    struct map pending; /* by uid */
    struct arena arena;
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
    any_context_seen = true;
    return *link;
}

/* Settings are asked of XRT, not read from xrt.ini, since applications also set them from code. */
static bool choose_counters(unsigned columns, struct aie_setup *setup, struct warnings *warnings, tks_error *error)
{
    char *values[] = {shim_setting(AIE_KEY_RUNTIME_CONFIG), shim_setting(AIE_KEY_INTERFACE_METRICS),
                      shim_setting(AIE_KEY_CORE_METRICS)};
    struct aie_settings settings = {values[0], values[1], values[2]};
    bool ok = columns > 0 ? aie_settings_apply(&settings, &aie_ve2, columns, setup, warnings, error)
                          : fail(error, TKS_ERROR_INPUT, "neither XRT nor the ELF says how wide the partition is");
    for (size_t i = 0; i < COUNT_OF(values); i++)
        free(values[i]);
    return ok;
}

/* `code` is NULL if the ELF gave none, and `error` then says why. */
static const char *write_text(struct context *context, const struct aie_code *code, unsigned columns, tks_error *error)
{
    struct aie_code listed = {0};
    struct aie_setup setup = {0};
    struct warnings warnings = {0};
    struct out out = {0};
    bool ok = code && aie_ct_require_places(code, error);
    if (!ok && access(TKS_AIE_USUAL_CSV, F_OK) == 0) {
        ok = aie_code_from_csv(&listed, input_of_file(TKS_AIE_USUAL_CSV), &warnings, error);
        listed.is_aie4 = code && code->is_aie4;
        code = &listed;
    }
    ok = ok && choose_counters(columns, &setup, &warnings, error) &&
         aie_ct_write(code, &setup, TKS_AIE_DIALECT_HEAD, &out, &warnings, error);
    for (size_t i = 0; i < warnings.list.count; i++) {
        /* Attaching such a script would hang the application. */
        if (text_equal(warnings.list.items[i]->code, AIE_TOO_LARGE))
            ok = fail(error, TKS_ERROR_INPUT, "%s", warnings.list.items[i]->message);
        else
            plugin_warn("%s", warnings.list.items[i]->message);
    }
    const char *text = ok ? arena_text(&context->arena, out.text.items, out.text.count) : NULL;
    if (ok && !text)
        fail_memory(error);
    out_free(&out);
    warnings_free(&warnings);
    aie_setup_free(&setup);
    aie_code_free(&listed);
    return text;
}

static bool has_name(const struct aie_code *code, const char *name)
{
    size_t length = strlen(name);
    return text_starts(code->label, name) && (code->label[length] == ':' || !code->label[length]);
}

/* Where the name leaves several instances, this gives the one that the settings name, if any. */
static const struct aie_code *choose_code(const struct plugin_program *program, const char *name, bool *several)
{
    const struct aie_code *named = NULL, *preferred = NULL;
    char *setting = shim_setting(AIE_KEY_INSTANCE);
    for (size_t i = 0; i < program->codes.count; i++) {
        const struct aie_code *code = &program->codes.items[i];
        if (program->codes.count > 1 && !has_name(code, name))
            continue;
        *several = named != NULL;
        named = code;
        preferred = setting && text_equal(code->label, setting) ? code : preferred;
    }
    free(setting);
    return *several ? preferred : named;
}

static void make_script(struct context *context, const struct plugin_program *program, const char *name,
                        struct script *script)
{
    const struct aie_code *code = choose_code(program, name, &script->provisional);
    script->label = arena_string(&context->arena, code && code->label[0] ? code->label : name);
    if (script->provisional && !code) {
        /* XRT names a result for its run only if the run had some script before it was started. */
        script->text = aie_empty_script;
        return;
    }
    tks_error error = program->failure;
    if (program->codes.count > 0)
        fail(&error, TKS_ERROR_INPUT, "its ELF has no kernel of that name");
    unsigned columns = shim_columns(context->key);
    script->text = write_text(context, code, columns ? columns : program->columns, &error);
    if (!script->text)
        plugin_warn("runs of %s are not traced: %s", name, error.message);
    if (!script->text && script->provisional)
        script->text = aie_empty_script;
}

/* A failure is remembered too, so it is told once. NULL when memory runs out. */
static const struct script *obtain_script(struct context *context, const void *elf, const char *name)
{
    unsigned failures = shim_memory_failures();
    uint64_t key[] = {plugin_identify(elf), hash_bytes(0, name, strlen(name))};
    struct map_entry *entry = map_put(&context->scripts, key, sizeof key);
    if (!entry)
        return NULL;
    struct script *script = entry->value;
    if (!script) {
        script = arena_alloc(&context->arena, sizeof *script);
        if (!script)
            return NULL;
        make_script(context, plugin_program(elf, key[0]), name, script);
    }
    /* It may be another ELF's, or have been made with defaults in place of the user's settings. */
    if (shim_memory_failures() != failures || !script->label)
        return NULL;
    entry->value = script;
    return script;
}

static const struct script *find_script(struct context *context, const void *elf, const char *name)
{
    const struct script *script = obtain_script(context, elf, name);
    if (!script)
        plugin_warn("a run of %s is not traced: out of memory", name);
    return script;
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
    context->has_slot = shim_slot(context->key, &context->slot);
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

/* False when memory runs out. */
static bool add_pending(struct context *context, uint32_t uid, struct pending pending)
{
    struct map_entry *entry = map_put(&context->pending, &uid, sizeof uid);
    pending.path = arena_string(&context->arena, pending.path);
    if (!entry || !pending.path)
        return false;
    entry->value = arena_copy(&context->arena, &pending, sizeof pending);
    return entry->value != NULL;
}

static void note_run(struct context *context, uint32_t uid, struct pending pending)
{
    pthread_mutex_lock(&lock);
    context->has_runs = true;
    if (pending.script->provisional && !add_pending(context, uid, pending))
        plugin_warn("run %u does not get the script of its instance: out of memory", uid);
    pthread_mutex_unlock(&lock);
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
    pthread_mutex_lock(&lock);
    struct context *context = find_or_add_context(key);
    const struct script *script =
        context && context->traced && learn_slot(context) ? find_script(context, elf, kernel ? kernel : "") : NULL;
    pthread_mutex_unlock(&lock);
    if (!script || !script->text)
        return;
    struct arena arena = {0};
    tks_error error;
    const char *path = plugin_save_script(script->text, context->slot, uid, &arena, &error);
    if (!path) {
        plugin_warn("run %u is not traced: %s", uid, error.message);
    } else if (attach(run, uid, path)) {
        note_run(context, uid, (struct pending){run, elf, path, script});
        plugin_record(&(struct aie_log_entry){AIE_LOG_CREATE, aie_time_now(), context->slot, uid,
                                              .kernel = script->label, .script = strrchr(path, '/') + 1});
    }
    arena_free(&arena);
}

static bool replace_script(const struct pending *pending, uint32_t uid, const char *text)
{
    tks_error error;
    if (file_save(pending->path, text, strlen(text), &error))
        return attach(pending->run, uid, pending->path);
    plugin_warn("run %u does not get the script of its instance: %s", uid, error.message);
    return false;
}

/* Gives a run the script of its own instance, before its first start. */
static void settle(struct context *context, uint32_t uid, struct pending *pending)
{
    unsigned failures = shim_memory_failures();
    char *instance = shim_instance(pending->run);
    pthread_mutex_lock(&lock);
    const struct script *script = instance ? find_script(context, pending->elf, instance) : NULL;
    pthread_mutex_unlock(&lock);
    bool is_named = instance != NULL;
    free(instance);
    const char *text = script && script->text ? script->text : aie_empty_script;
    if (script && !script->provisional) {
        if (text_equal(text, pending->script->text) || replace_script(pending, uid, text))
            pending->script = script;
    } else if (!script && (is_named || shim_memory_failures() != failures)) {
        plugin_warn("run %u does not get the script of its instance: out of memory", uid);
    } else if (pending->script->text == aie_empty_script) {
        plugin_warn("run %u is not traced: XRT does not tell its instance; set " AIE_KEY_INSTANCE, uid);
    }
    pending->run = NULL;
}

/* NULL if it has no traced run. */
static struct context *context_with_runs(void *key, uint32_t uid, const char *kernel, struct pending **pending)
{
    pthread_mutex_lock(&lock);
    struct context *context = is_the_users(kernel) ? *link_to(key) : NULL;
    context = context && context->has_runs ? context : NULL;
    *pending = context ? map_get(&context->pending, &uid, sizeof uid) : NULL;
    pthread_mutex_unlock(&lock);
    return context;
}

void aieDtraceRunStart(void *unused, void *key, uint32_t uid, const char *kernel)
{
    (void)unused;
    /* First, since the report pairs this with the time in the name of the result, which XRT has just taken. */
    struct aie_time_text time = aie_time_now();
    struct pending *pending;
    struct context *context = context_with_runs(key, uid, kernel, &pending);
    if (pending && pending->run)
        settle(context, uid, pending);
    if (context)
        plugin_record(&(struct aie_log_entry){AIE_LOG_START, time, context->slot, uid,
                                              .kernel = pending ? pending->script->label : NULL});
}

void aieDtraceRunWait(void *unused, void *key, uint32_t uid, const char *kernel, int ert_state)
{
    (void)unused;
    struct pending *pending;
    struct context *context = context_with_runs(key, uid, kernel, &pending);
    if (context)
        plugin_record(&(struct aie_log_entry){AIE_LOG_WAIT, aie_time_now(), context->slot, uid,
                                              .ert_state = (uint32_t)ert_state});
}

static void warn_of_runlists(const struct context *context)
{
    size_t count = 0;
    for (size_t i = 0; i < context->pending.capacity; i++) {
        const struct pending *pending = context->pending.entries[i].key ? context->pending.entries[i].value : NULL;
        count += pending && pending->run && pending->script->text == aie_empty_script;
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
        plugin_record(&(struct aie_log_entry){.event = AIE_LOG_END, .time = aie_time_now(), .slot = context->slot});
    warn_of_runlists(context);
    map_free(&context->scripts);
    map_free(&context->pending);
    arena_free(&context->arena);
    free(context);
}
