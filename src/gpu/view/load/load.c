#include "gpu/read/decoded.h"
#include "gpu/read/dispatch_title.h"
#include "gpu/view/code_view.h"
#include "gpu/view/load/engine.h"

#include <inttypes.h>

enum { MATRIX = 1, VECTOR, VECTOR_MEMORY, LOCAL_MEMORY, SCALAR, SCALAR_MEMORY };

/* In the order of their numbers. The categories have the colours of the ATT Trace Viewer, which the viewer offers as a
 * preset. Its own defaults depend on the theme, and are in viewer/src/drawing/looks.ts. */
static const struct {
    struct model_style style;
    uint8_t pipe;
} styles[STYLE_CAUSES] = {
    {{"NONE", "#777777", true}, 0},
    {{"SMEM", "#cad256", true}, SCALAR_MEMORY},
    {{"SALU", "#5e31c9", true}, SCALAR},
    {{"VMEM", "#e59138", true}, VECTOR_MEMORY},
    {{"FLAT", "#d4b18c", true}, VECTOR_MEMORY},
    {{"LDS", "#a87329", true}, LOCAL_MEMORY},
    {{"VALU", "#ae74d8", true}, VECTOR},
    {{"JUMP", "#8e7cc3", true}, SCALAR},
    {{"NEXT", "#b4a7d6", true}, SCALAR},
    {{"IMMED", "#7f228c", true}, 0},
    {{"CONTEXT", "#76a5af", true}, 0},
    {{"MESSAGE", "#b8c318", true}, 0},
    {{"BVH", "#8eb87a", true}, VECTOR_MEMORY},
    {{"UNFINISHED", "#999999", true}, 0},
    {{"MFMA", "#114d05", true}, MATRIX},
    {{"stall", "#f90617", true}, 0},
    {{"wave idle", "#8a8f98", false}, 0},
    {{"wave executing", "#3fa15b", false}, 0},
    {{"wave waiting", "#d9b13b", false}, 0},
    {{"wave stalled", "#d9534f", false}, 0},
    {{"wave", "#8a8f98", false}, 0},
    {{"counter", "#4f8fd1", false}, 0},
    {{"shader data", "#2fa7b5", false}, 0},
    {{"barrier", "#7f228c", true}, 0},
};

static bool begin_engine(void *user, const tks_gpu_engine *which, void **state)
{
    struct loader *loader = user;
    pthread_mutex_lock(&loader->lock);
    struct engine_load *engine = *state = arena_alloc(&loader->arena, sizeof *engine);
    bool ok = engine && ARRAY_PUSH(&loader->engines, engine);
    if (ok) {
        engine->loader = loader;
        engine->number = which->number;
    } else {
        loader->model->out_of_memory = true;
    }
    pthread_mutex_unlock(&loader->lock);
    return ok;
}

static bool take_piece(void *state, const tks_gpu_piece *piece)
{
    struct engine_load *engine = state;
    struct model *model = engine->loader->model;
    uint64_t before = atomic_fetch_add(&engine->loader->records, piece->record_count);
    uint64_t room = model->item_limit ? model->item_limit - MIN(before, model->item_limit) : UINT64_MAX;
    tks_gpu_piece taken = *piece;
    if (piece->record_count > room) {
        taken.record_count = (size_t)room;
        taken.span_count = 0;
        taken.last = false;
    }
    load_relay_piece(engine, &taken);
    return piece->record_count <= room && !model->cancelled && !model->out_of_memory;
}

static bool take_events(void *state, tks_gpu_event_kind kind, const void *events, size_t count)
{
    load_relay_events(state, kind, events, count);
    return true;
}

static void close_engine(void *state)
{
    struct engine_load *engine = state;
    relay_finish(engine->relay);
    load_close_waves(engine);
    load_close_events(engine);
    free(engine->looks.items);
    for (size_t i = 0; i < engine->tracks.count; i++)
        model_finish_track(engine->tracks.items[i]);
}

static void write_name(const tks_gpu_dispatch *dispatch, const tks_gpu_summary *summary, struct out *name)
{
    out_dispatch_title(name, dispatch, summary && summary->kernel_count > 0 ? summary : NULL, 0);
}

static const char *kernel_name(const struct loader *loader, const tks_gpu_summary *summary, struct att_pc start)
{
    for (size_t i = 0; i < loader->functions.count; i++) {
        const struct amdgpu_function *function = loader->functions.items[i]->function;
        if (function->info.code_object == start.object && start.address >= function->info.address &&
            start.address < function->end)
            return function->info.name;
    }
    return summary->kernel_count == 1 ? summary->kernels[0] : "";
}

static void keep_code_facts(struct loader *loader, const tks_gpu_summary *summary)
{
    struct model *model = loader->model;
    for (size_t i = 0; i < loader->kernels.count; i++) {
        const char *name = kernel_name(loader, summary, loader->kernels.items[i].start);
        if (name[0])
            model_rename_label(model, loader->kernels.items[i].label, name);
    }
    for (size_t i = 0; i < summary->code_file_count; i++) {
        const char *resolved = path_resolve(&loader->arena, summary->code_files[i]);
        model_add_code_file(model, resolved ? resolved : summary->code_files[i]);
    }
}

/* Without records there is no timeline, but the listing still shows where the cycles went. */
static void load_totals(struct loader *loader, const struct att_listing *listing)
{
    for (size_t i = 0; i < listing->rows.count; i++) {
        const struct att_listing_row *row = &listing->rows.items[i];
        const struct loaded_function *loaded =
            row->instruction != TKS_NO_INSTRUCTION ? load_function_of(loader, row->instruction) : NULL;
        if (loaded)
            model_add_totals(loader->model,
                             loaded->first_label + (row->instruction - loaded->function->info.first_instruction),
                             row->totals);
    }
    if (listing->is_pc_sampling)
        model_set_coverage(loader->model, MODEL_SAMPLES);
    model_note(loader->model, MODEL_NOTE, "This is a listing with totals. It has no records, so there is no timeline.");
}

static void set_title(struct loader *loader, const tks_gpu_summary *summary)
{
    struct out name = {0};
    write_name(&loader->capture->info, summary, &name);
    model_set_title(loader->model, out_string(&name));
    loader->arena.failed |= name.failed;
    out_free(&name);
}

/* The reading was stopped, so there is no summary to take the title from. */
static void tell_of_limit(struct loader *loader)
{
    struct model *model = loader->model;
    set_title(loader, NULL);
    model_set_coverage(model, MODEL_PART);
    model_note(model, MODEL_WARNING, "Only the first %" PRIu64 " instructions are loaded, as the event limit asks.",
               model->item_limit);
}

static bool end_dispatch(void *user, const tks_gpu_summary *summary)
{
    struct loader *loader = user;
    struct model *model = loader->model;
    set_title(loader, summary);
    if (summary->chip[0] || summary->family[0])
        model_fact(model, "", "%s", summary->chip[0] ? summary->chip : summary->family);
    if (att_recorded_totals(summary)) {
        load_totals(loader, att_recorded_totals(summary));
    } else {
        model_fact(model, summary->waves == 1 ? "wave" : "waves", "%" PRIu64, summary->waves);
        model_fact(model, summary->records == 1 ? "instruction" : "instructions", "%" PRIu64, summary->records);
    }
    loader->emptiness_explained = summary->why_empty != NULL;
    if (summary->why_empty)
        model_note(model, MODEL_WARNING, "This capture has no instructions. %s", summary->why_empty);
    if (summary->load_address_guessed)
        model_note(model, MODEL_NOTE,
                   "The load address is a guess: the trace has none, and this is the only kernel at hand.");
    keep_code_facts(loader, summary);
    load_note_summary(loader, summary);
    return true;
}

/* The number alone would not do: an archive can hold several containers. */
static uint64_t part_of_container(const struct att_capture *capture)
{
    uint64_t part = capture->info.number;
    for (size_t i = 0; i < capture->engines.count; i++)
        part += capture->engines.items[i].files->input.size;
    return part;
}

static void set_up(struct loader *loader)
{
    const struct att_capture *capture = loader->capture;
    struct model *model = loader->model;
    ARRAY(const char *) files = {0};
    const char *code_json = capture->own_listings[ATT_OWN_CODE_JSON].path;
    const char *listing = code_json ? code_json : capture->own_listings[ATT_OWN_STATS_CSV].path;
    bool ok = capture->info.form != TKS_GPU_TOTALS || ARRAY_PUSH(&files, listing);
    const struct att_container_stream *contained = att_capture_contained(capture);
    for (size_t i = 0; i < capture->engines.count && !contained; i++)
        for (size_t k = 0; ok && k < capture->engines.items[i].file_count; k++)
            ok = ARRAY_PUSH(&files, capture->engines.items[i].files[k].input.path);
    const char *container = contained ? input_holding_file(&contained->container->stored) : NULL;
    if (container)
        ok = ARRAY_PUSH(&files, container);
    struct model_setup setup = {MODEL_CYCLES,
                                files.items,
                                files.count,
                                model,
                                load_describe,
                                code_view_free,
                                .part = contained ? part_of_container(capture) : 0,
                                .has_code = true,
                                .isa = loader->isa,
                                .source_folder = capture->decoded_folder,
                                .rules.stall_style = STYLE_STALL};
    for (size_t i = 0; i < STYLE_CAUSES; i++) {
        model_style(model, styles[i].style.name, styles[i].style.color, styles[i].style.in_legend);
        setup.rules.channels[i] = styles[i].pipe;
    }
    for (size_t cause = 0; cause < CAUSE_COUNT; cause++)
        model_style(model, gpu_causes[cause].label, "#8a8f98", true);
    setup.rules.is_wait[TKS_GPU_IMMED] = true;
    setup.rules.is_wait[STYLE_BARRIER] = true;
    model_set_up(model, setup);
    free(files.items);
    if (!ok)
        model->out_of_memory = true;
    for (size_t i = 0; i < COUNT_OF(loader->category_labels); i++)
        loader->category_labels[i] = model_label(model, styles[i].style.name);
    loader->wave_label = model_label(model, "wave");
    if (capture->info.synthetic)
        model_note(model, MODEL_NOTE, "This capture is synthetic: no GPU recorded it, and its timing is made up.");
}

bool gpu_load_dispatch(struct att_reader *reader, size_t dispatch, struct model *model, tks_error *error)
{
    struct loader loader = {.reader = reader,
                            .capture = &reader->inventory.captures.items[dispatch],
                            .model = model,
                            .isa = att_dispatch_isa(reader, dispatch),
                            .lock = PTHREAD_MUTEX_INITIALIZER};
    set_up(&loader);
    tks_gpu_visitor visitor = {.user = &loader,
                               .flags = TKS_GPU_WANT_SPANS,
                               .begin_engine = begin_engine,
                               .piece = take_piece,
                               .events = take_events,
                               .end_dispatch = end_dispatch,
                               .free_state = close_engine,
                               .only = &loader.capture->info};
    bool ok = att_reader_read(reader, &visitor, false, error) || loader.emptiness_explained;
    if (model->item_limit && loader.records > model->item_limit) {
        tell_of_limit(&loader);
        ok = true;
    }
    load_align_clocks(&loader);
    load_code_view(&loader);
    for (size_t i = 0; i < loader.engines.count; i++)
        free(loader.engines.items[i]->tracks.items);
    free(loader.engines.items);
    free(loader.functions.items);
    map_free(&loader.by_function);
    free(loader.kernels.items);
    if (loader.arena.failed)
        model->out_of_memory = true;
    arena_free(&loader.arena);
    pthread_mutex_destroy(&loader.lock);
    return ok;
}

static bool name_by_summary(void *user, const tks_gpu_summary *summary)
{
    write_name(summary->dispatch, summary, user);
    return true;
}

bool gpu_name_dispatch(struct att_reader *reader, size_t dispatch, bool reads, struct out *name)
{
    const tks_gpu_dispatch *info = &reader->inventory.captures.items[dispatch].info;
    if (!reads)
        write_name(info, NULL, name);
    tks_gpu_visitor visitor = {.user = name, .end_dispatch = name_by_summary, .only = info};
    tks_error error;
    if (reads && !att_reader_read(reader, &visitor, true, &error) && error.status != TKS_ERROR_INPUT)
        return false;
    return true;
}
