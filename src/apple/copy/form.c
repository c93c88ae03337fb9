/* A new form.template, with just what instruments/form.c and form_images.c read of one run. The real one also has the
 * device's name and id, the host's, the target's environment and arguments, and the state of Instruments' windows. */
#include "apple/instruments/form.h"
#include "apple/copy/lists.h"
#include "apple/symbols/readable_name.h"
#include "base/text.h"
#include "os/folder.h"

#include <stdio.h>

#define RUNS_KEY "com.apple.xray.run.data"
#define KERNELS_KEY "com.apple.xray.symbolstore.kern.signatures"
#define STORES_KEY "com.apple.xray.symbolstoremanager.symbolstores"
#define CACHES_KEY "com.apple.xray.symbolstore.sharedcache.signatures"
#define SIGNATURE_KEY "com.apple.xray.symbolstore.signature"

struct rewriting {
    struct copying *copying;
    struct keyed form;
    uint32_t run;
    plist_t objects;
    struct id_map numbers; /* of the new objects, by the old values that they stand for */
};

/* Gives what takes the place of a value in the new archive. The value may be NULL. */
typedef plist_t rewrite_fn(struct rewriting *rewriting, const struct kdebug_value *value);

static plist_t nothing(void)
{
    return plist_new_uid(0);
}

static plist_t refer_to(struct rewriting *rewriting, plist_t object)
{
    plist_array_append_item(rewriting->objects, object);
    return plist_new_uid(plist_array_get_size(rewriting->objects) - 1);
}

static const struct kdebug_value *member(struct rewriting *rewriting, const struct kdebug_value *object,
                                         const char *key)
{
    return keyed_member(&rewriting->form, object, key);
}

static plist_t object_with(struct rewriting *rewriting, const char *key, plist_t value)
{
    plist_t object = plist_new_dict();
    plist_dict_set_item(object, key, value);
    return refer_to(rewriting, object);
}

static plist_t dictionary_of(struct rewriting *rewriting, plist_t keys, plist_t values)
{
    plist_t object = plist_new_dict();
    plist_dict_set_item(object, "NS.keys", keys);
    plist_dict_set_item(object, "NS.objects", values);
    return refer_to(rewriting, object);
}

static bool is_number(const struct kdebug_value *value)
{
    return value && (value->kind == VALUE_UNSIGNED || value->kind == VALUE_NEGATIVE);
}

/* A number, a text or data. Many objects may share one, and then still do. */
static plist_t plain_value(struct rewriting *rewriting, const struct kdebug_value *value)
{
    if (is_number(value))
        return plist_new_uint(value->number);
    const char *text = keyed_text(&rewriting->form, value);
    const struct kdebug_value *data = keyed_data(&rewriting->form, value);
    if (!text && !data)
        return nothing();
    struct copying *copying = rewriting->copying;
    uint64_t *number = id_map_obtain(&rewriting->numbers, (uintptr_t)value, &copying->arena, sizeof *number);
    copying->arena.failed |= !number;
    if (number && *number == 0) {
        *number = plist_array_get_size(rewriting->objects);
        plist_t object = text ? list_text(copying, text) : list_data(copying, data->bytes, data->size);
        plist_array_append_item(rewriting->objects, object);
    }
    return plist_new_uid(number ? *number : 0);
}

static plist_t list_of(struct rewriting *rewriting, const struct kdebug_value *list, rewrite_fn *rewrite)
{
    plist_t values = plist_new_array();
    for (struct keyed_item item = keyed_items(&rewriting->form, list); keyed_next(&rewriting->form, &item);)
        plist_array_append_item(values, rewrite(rewriting, item.value));
    return object_with(rewriting, "NS.objects", values);
}

static plist_t entries_of(struct rewriting *rewriting, const struct kdebug_value *dictionary, rewrite_fn *rewrite_key,
                          rewrite_fn *rewrite_value)
{
    plist_t keys = plist_new_array();
    plist_t values = plist_new_array();
    for (struct keyed_item item = keyed_items(&rewriting->form, dictionary); keyed_next(&rewriting->form, &item);) {
        plist_array_append_item(keys, rewrite_key(rewriting, item.key));
        plist_array_append_item(values, rewrite_value(rewriting, item.value));
    }
    return dictionary_of(rewriting, keys, values);
}

/* Of a dictionary by run. */
static plist_t entry_of_run(struct rewriting *rewriting, const struct kdebug_value *by_run, rewrite_fn *rewrite)
{
    plist_t keys = plist_new_array();
    plist_t values = plist_new_array();
    plist_array_append_item(keys, plist_new_uint(rewriting->run));
    plist_array_append_item(values, rewrite(rewriting, keyed_numbered(&rewriting->form, by_run, rewriting->run)));
    return dictionary_of(rewriting, keys, values);
}

struct kept_member {
    const char *key;
    rewrite_fn *rewrite;
};

static plist_t members_of(struct rewriting *rewriting, const struct kdebug_value *object,
                          const struct kept_member *kept, size_t count)
{
    plist_t members = plist_new_dict();
    for (size_t i = 0; i < count; i++) {
        const struct kdebug_value *value = member(rewriting, object, kept[i].key);
        if (value)
            plist_dict_set_item(members, kept[i].key, kept[i].rewrite(rewriting, value));
    }
    return members;
}

static plist_t run_info(struct rewriting *rewriting, const struct kdebug_value *info)
{
    static const struct kept_member kept[] = {{"_instrumentVersion", plain_value},
                                              {"_templateName", plain_value},
                                              {"_targetModel", plain_value},
                                              {"_targetPlatform", plain_value},
                                              {"_targetOperatingSystem", plain_value}};
    return refer_to(rewriting, members_of(rewriting, info, kept, COUNT_OF(kept)));
}

static plist_t summary_line(struct rewriting *rewriting, const struct kdebug_value *value)
{
    const char *line = keyed_text(&rewriting->form, value);
    return line && form_line_has_fact(line) ? plain_value(rewriting, value) : nothing();
}

static plist_t summary(struct rewriting *rewriting, const struct kdebug_value *lines)
{
    return list_of(rewriting, lines, summary_line);
}

static plist_t name_of_program(struct rewriting *rewriting, const struct kdebug_value *value)
{
    const char *path = keyed_text(&rewriting->form, value);
    return path ? refer_to(rewriting, list_text(rewriting->copying, path_name(path))) : nothing();
}

static plist_t process(struct rewriting *rewriting, const struct kdebug_value *data)
{
    static const struct kept_member kept[] = {
        {"_pid", plain_value}, {"displayName", plain_value}, {"_execname", name_of_program}};
    return refer_to(rewriting, members_of(rewriting, data, kept, COUNT_OF(kept)));
}

static plist_t processes(struct rewriting *rewriting, const struct kdebug_value *list)
{
    return list_of(rewriting, list, process);
}

/* Chooses how the member with this number is rewritten. NULL leaves it out. */
typedef rewrite_fn *choose_fn(const keyed_members *members, size_t number);

/* An object whose members are $0, $1 and so on. */
static plist_t unnamed_members(struct rewriting *rewriting, const struct kdebug_value *object, choose_fn *choose)
{
    keyed_members members = {0};
    rewriting->copying->arena.failed |= !keyed_unnamed(&rewriting->form, object, &members);
    plist_t rewritten = plist_new_dict();
    for (size_t i = 0; i < members.count; i++) {
        char key[32];
        snprintf(key, sizeof key, "$%zu", i);
        rewrite_fn *rewrite = choose(&members, i);
        plist_dict_set_item(rewritten, key, rewrite ? rewrite(rewriting, members.items[i]) : nothing());
    }
    free((void *)members.items);
    return refer_to(rewriting, rewritten);
}

static plist_t symbol_name(struct rewriting *rewriting, const struct kdebug_value *value)
{
    const char *symbol = keyed_text(&rewriting->form, value);
    if (!symbol)
        return nothing();
    struct out name = {0};
    out_portable_name(&name, symbol);
    rewriting->copying->arena.failed |= !out_string(&name);
    plist_t text = list_text(rewriting->copying, name.failed ? "" : name.text.items);
    out_free(&name);
    return refer_to(rewriting, text);
}

static plist_t image_of_symbol(struct rewriting *rewriting, const struct kdebug_value *image)
{
    return object_with(rewriting, "$1", plain_value(rewriting, member(rewriting, image, "$1")));
}

static plist_t only_number(struct rewriting *rewriting, const struct kdebug_value *value)
{
    return is_number(value) ? plain_value(rewriting, value) : nothing();
}

static rewrite_fn *choose_in_old_symbol(const keyed_members *members, size_t number)
{
    (void)members;
    static rewrite_fn *const first[] = {symbol_name, plain_value, image_of_symbol, NULL};
    return number < COUNT_OF(first) ? first[number] : only_number;
}

static plist_t old_symbol(struct rewriting *rewriting, const struct kdebug_value *symbol)
{
    return unnamed_members(rewriting, symbol, choose_in_old_symbol);
}

static rewrite_fn *choose_in_old_process(const keyed_members *members, size_t number)
{
    enum { COUNT = 4 };
    static rewrite_fn *const first[] = {NULL, plain_value, plain_value, NULL, only_number};
    if (number < COUNT_OF(first))
        return first[number];
    return number - COUNT_OF(first) < kdebug_number(members->items[COUNT], 0) ? old_symbol : NULL;
}

static plist_t old_process(struct rewriting *rewriting, const struct kdebug_value *data)
{
    return unnamed_members(rewriting, data, choose_in_old_process);
}

/* A count comes first, and then each pid and its process in turn. */
static rewrite_fn *choose_in_old_processes(const keyed_members *members, size_t number)
{
    (void)members;
    return number > 0 && number % 2 == 0 ? old_process : only_number;
}

static plist_t old_processes(struct rewriting *rewriting, const struct kdebug_value *by_pid)
{
    return unnamed_members(rewriting, by_pid, choose_in_old_processes);
}

static plist_t run_data(struct rewriting *rewriting, const struct kdebug_value *run)
{
    static const struct kept_member kept[] = {{"startTime", plain_value},     {"runningTime", plain_value},
                                              {"runInfo", run_info},          {"recordingInfoSummary", summary},
                                              {"processDatas", processes},    {"target", process},
                                              {"symbolsByPid", old_processes}};
    return refer_to(rewriting, members_of(rewriting, run, kept, COUNT_OF(kept)));
}

static plist_t runs(struct rewriting *rewriting, const struct kdebug_value *object)
{
    return object_with(rewriting, "$1", entry_of_run(rewriting, member(rewriting, object, "$1"), run_data));
}

static plist_t kernels(struct rewriting *rewriting, const struct kdebug_value *by_run)
{
    return entry_of_run(rewriting, by_run, plain_value);
}

static plist_t plain_values(struct rewriting *rewriting, const struct kdebug_value *list)
{
    return list_of(rewriting, list, plain_value);
}

/* The key is the device's id, a dot and the pid. */
static plist_t key_of_store(struct rewriting *rewriting, const struct kdebug_value *value)
{
    const char *key = keyed_text(&rewriting->form, value);
    const char *dot = key ? strrchr(key, '.') : NULL;
    uint64_t pid;
    return dot && text_to_u64(dot + 1, &pid) ? refer_to(rewriting, plist_new_string(dot)) : nothing();
}

static plist_t store(struct rewriting *rewriting, const struct kdebug_value *object)
{
    static const struct kept_member kept[] = {{SIGNATURE_KEY, plain_value}, {"dsc_load_addresses", plain_values}};
    return refer_to(rewriting, members_of(rewriting, object, kept, COUNT_OF(kept)));
}

static plist_t stores_of_run(struct rewriting *rewriting, const struct kdebug_value *by_process)
{
    return entries_of(rewriting, by_process, key_of_store, store);
}

static plist_t stores(struct rewriting *rewriting, const struct kdebug_value *by_run)
{
    return entry_of_run(rewriting, by_run, stores_of_run);
}

static plist_t cache(struct rewriting *rewriting, const struct kdebug_value *signatures)
{
    return entries_of(rewriting, signatures, plain_value, plain_value);
}

static plist_t caches(struct rewriting *rewriting, const struct kdebug_value *by_uuid)
{
    return entries_of(rewriting, by_uuid, plain_value, cache);
}

static plist_t rewrite_form(struct rewriting *rewriting)
{
    static const struct kept_member kept[] = {
        {RUNS_KEY, runs}, {KERNELS_KEY, kernels}, {STORES_KEY, stores}, {CACHES_KEY, caches}};
    rewriting->objects = plist_new_array();
    plist_array_append_item(rewriting->objects, plist_new_string("$null"));
    plist_t archive = plist_new_dict();
    plist_dict_set_item(archive, "$top", members_of(rewriting, rewriting->form.top, kept, COUNT_OF(kept)));
    plist_dict_set_item(archive, "$objects", rewriting->objects);
    return archive;
}

/* A device that its owner has not named is called after its model, which must stay. `model` may be NULL. */
static void learn_device_ids(struct rewriting *rewriting, const char *model)
{
    static const char *const keys[] = {"_deviceIdentifier",  "deviceIdentifier",   "_deviceHostName",
                                       "_deviceDisplayName", "_deviceDescription", "_targetName",
                                       "_hostName",          "_hostUUID"};
    struct keyed *form = &rewriting->form;
    struct device_ids *ids = &rewriting->copying->ids;
    const struct kdebug_value *own_stores =
        keyed_numbered(form, member(rewriting, form->top, STORES_KEY), rewriting->run);
    for (struct keyed_item item = keyed_items(form, own_stores); keyed_next(form, &item);) {
        const char *key = keyed_text(form, item.key);
        const char *dot = key ? strrchr(key, '.') : NULL;
        if (dot)
            device_ids_add(ids, key, (size_t)(dot - key));
    }
    for (size_t i = 0; i < form->objects.count; i++) {
        for (size_t k = 0; k < COUNT_OF(keys); k++) {
            const char *id = keyed_text(form, member(rewriting, form->objects.items[i], keys[k]));
            if (id && !(model && strstr(model, id)))
                device_ids_add(ids, id, strlen(id));
        }
    }
}

bool copy_form(struct copying *copying, const struct recording *recording)
{
    const struct bundle *bundle = &copying->trace->bundle;
    const struct bundle_file *file = bundle_file_at(bundle, NULL, "form.template");
    uint64_t budget = KDEBUG_FREE_BUDGET + bundle->stored_bytes * KDEBUG_BUDGET_PER_BYTE;
    struct kdebug_source source = {.name = bundle->name, .memory_budget = budget, .document_budget = budget};
    struct rewriting rewriting = {.copying = copying, .run = recording->run};
    /* One that is damaged gives nothing to a reader, and might still give the device away. */
    bool is_read = file && keyed_read(&rewriting.form, &source, file);
    bool ok = error_hand_over(&source.error, copying->error) == TKS_OK;
    if (ok && is_read) {
        uint64_t steps = rewriting.form.steps_left;
        learn_device_ids(&rewriting, recording->facts.model);
        rewriting.form.steps_left = steps;
        ok = copy_as_list(copying, file, rewrite_form(&rewriting));
    }
    keyed_free(&rewriting.form);
    id_map_free(&rewriting.numbers);
    return ok;
}
