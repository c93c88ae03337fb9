#include "apple/view/load.h"

#include "apple/view/load_steps.h"
#include "os/folder.h"

#include <inttypes.h>

/* Of events. Each costs about 100 bytes. */
enum { DEFAULT_LIMIT = 50000000 };

static void add_facts(const struct loader *loader)
{
    const struct kdebug_clock *clock = &loader->pass->clock;
    const char *machine = kdebug_text(kdebug_member(loader->walk->machine, "hw_model"), "");
    if (machine[0])
        model_fact(loader->model, "", "%s", machine);
    model_fact(loader->model, "records", "%" PRIu64, loader->walk->record_count);
    if (loader->walk->record_count > 0 && clock->has_wall_time) {
        char date[PUT_SLACK];
        *put_date(date, kdebug_wall_microseconds(clock, loader->origin)) = '\0';
        model_fact(loader->model, "", "from %s UTC", date);
    }
    if (kdebug_is_synthetic(loader->walk->machine))
        model_note(loader->model, MODEL_NOTE, "This trace is synthetic: it was generated, not recorded.");
    if (loader->walk->record_count == 0)
        model_note(loader->model, MODEL_NOTE, "This trace has no kdebug records.");
}

static void free_loader(void *context)
{
    struct loader *loader = context;
    void *const lists[] = {loader->rows.items,
                           loader->spans.items,
                           loader->wakes.items,
                           loader->logs.items,
                           loader->sample_text.text.items,
                           loader->cpu_rows.items};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        free(lists[i]);
    id_map_free(&loader->threads);
    id_map_free(&loader->cpus);
    id_map_free(&loader->names);
    id_map_free(&loader->longest_ranges);
    id_map_free(&loader->view.tracks);
    profile_free(&loader->profile);
    kdebug_totals_free(&loader->totals);
    kdebug_walk_free(loader->walk);
    arena_free(&loader->arena);
    free(loader);
}

/* Takes over the pass. NULL when memory runs out. */
static struct loader *new_loader(tks_kdebug *pass, struct model *model)
{
    struct loader *loader = calloc(1, sizeof *loader);
    if (!loader) {
        tks_kdebug_close(pass);
        return NULL;
    }
    loader->walk = kdebug_walk_new(pass, &loader_visitor, loader);
    if (!loader->walk) {
        free(loader);
        return NULL;
    }
    loader->pass = pass;
    loader->model = model;
    loader->profile.namer = pass->namer;
    loader->limit = model->item_limit ? MIN(model->item_limit, UINT32_MAX) : DEFAULT_LIMIT;
    return loader;
}

static uint64_t find_origin(const struct loader *loader)
{
    uint64_t origin = loader->walk->earliest;
    if (loader->walk->record_count == 0)
        for (size_t i = 0; i < loader->logs.count; i++)
            origin = MIN(origin, loader->logs.items[i].time);
    return origin;
}

/* The samples' times count from the clock's origin, which is not always the timeline's. */
static bool offer_profile(struct loader *loader)
{
    struct apple_view *view = &loader->view;
    struct apple_profile *profile = &loader->profile;
    view->shift = kdebug_nanoseconds_between(&loader->pass->clock, loader->origin, loader->pass->clock.origin);
    for (size_t i = 0; i < profile->samples.count; i++)
        profile->samples.items[i].time = (int64_t)((uint64_t)profile->samples.items[i].time + (uint64_t)view->shift);
    profile_finish(profile);
    view->profile = profile->samples.count > 0 ? profile : NULL;
    for (size_t i = 0; i < loader->threads.capacity; i++) {
        const struct lane *lane = loader->threads.entries[i].value;
        if (lane && lane->track && !id_map_set(&view->tracks, lane->thread->tid, lane->track))
            return false;
    }
    model_set_family_view(loader->model, view, view->profile != NULL);
    return true;
}

/* Queries name places too, while they hold the model's lock, so no warning may reach the model from them. */
static void end_warnings(struct loader *loader)
{
    namer_finish(loader->pass->namer);
    loader->pass->source.on_warning = NULL;
}

/* False when memory runs out, or if the user cancels during CPU Trace. */
static bool fill_model(struct loader *loader)
{
    tks_kdebug *pass = loader->pass;
    /* What came before damage, or before the user cancelled, is still shown. */
    kdebug_walk_run(loader->walk);
    loader->origin = find_origin(loader);
    kdebug_warn_of_guessed_timebase(pass);
    add_facts(loader);
    if (pass->source.error.status == TKS_ERROR_MEMORY)
        return false;
    if (!kdebug_totals_finish(&loader->totals, pass) || !loader_add_tracks(loader))
        return false;
    /* The details of an event read the profile, so that must be complete before anyone can ask for them. */
    if (!offer_profile(loader))
        return false;
    loader_add_tables(loader);
    bool ok = loader_add_totals(loader) && (loader->model->cancelled || loader_add_cpu_trace(loader));
    end_warnings(loader);
    return ok;
}

bool kdebug_load(tks_kdebug *pass, struct model *model, tks_error *error)
{
    struct loader *loader = new_loader(pass, model);
    if (!loader)
        return fail_memory(error);
    model_set_up(model, (struct model_setup){.unit = MODEL_NANOSECONDS,
                                             .files = &pass->source.name,
                                             .file_count = 1,
                                             .context = loader,
                                             .describe = loader_describe,
                                             .free_context = free_loader});
    model_set_title(model, path_name(pass->source.name));

    bool is_filled = fill_model(loader);
    if (!is_filled && !model->cancelled)
        kdebug_fail_memory(&pass->source);
    if (pass->source.error.status == TKS_ERROR_INPUT) {
        model_note(model, MODEL_WARNING, "%s", pass->source.error.message);
        return true;
    }
    if (error_hand_over(&pass->source.error, error) != TKS_OK)
        return false;
    return is_filled || fail_stopped(error);
}
