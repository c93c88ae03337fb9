/* Fills the tracks of occupancy, counters, shader data and the other SIMD. */
#include "gpu/read/decoded.h"
#include "gpu/view/load/engine.h"

#include <inttypes.h>
#include <stdio.h>

enum { KERNEL_COLOURS = 8 };

/* Kernels are named after loading, when their code is known. */
static struct kernel_label kernel_at(struct loader *loader, struct att_pc start)
{
    pthread_mutex_lock(&loader->lock);
    size_t at = 0;
    while (at < loader->kernels.count && !att_pc_equal(loader->kernels.items[at].start, start))
        at++;
    struct kernel_label kernel = {start, loader->wave_label, STYLE_WAVE};
    if (at < loader->kernels.count) {
        kernel = loader->kernels.items[at];
    } else if (at < ATT_MAX_KERNELS && !att_pc_is_null(start)) {
        char name[80];
        snprintf(name, sizeof name, "kernel at 0x%" PRIx64 " in code object %" PRIu64, start.address, start.object);
        kernel = (struct kernel_label){start, model_label(loader->model, name),
                                       model_style_for(loader->model, at % KERNEL_COLOURS)};
        if (!ARRAY_PUSH(&loader->kernels, kernel))
            loader->model->out_of_memory = true;
    }
    pthread_mutex_unlock(&loader->lock);
    return kernel;
}

static struct cu_load *cu_of(struct engine_load *engine, unsigned number)
{
    if (engine->cus[number])
        return engine->cus[number];
    struct cu_load *cu = engine->cus[number] = calloc(1, sizeof *cu);
    if (!cu) {
        engine->loader->model->out_of_memory = true;
        return NULL;
    }
    char name[40];
    snprintf(name, sizeof name, "%s%s %u", number >= 128 ? "SA1 " : "", load_cu_word(engine->loader->isa),
             number % 128);
    cu->track = load_add_track(
        engine, SECTION_CUS, number,
        (struct model_track_spec){MODEL_THIN, name, .tag = load_tag(ROLE_CU, engine->number, number, 0, 0)});
    return cu;
}

static void change_running(struct engine_load *engine, int64_t time, int change)
{
    if (!engine->occupancy) {
        char name[40];
        snprintf(name, sizeof name, "engine %u", engine->number);
        engine->occupancy = load_add_track(engine, SECTION_OCCUPANCY, 0,
                                           (struct model_track_spec){MODEL_COUNTER, name, .unit = "waves",
                                                                     .unit_of_one = "wave", .style = STYLE_COUNTER});
    } else if (time > engine->running_since) {
        model_add(engine->occupancy, 0,
                  (struct model_item){engine->running_since, time - engine->running_since, .detail = engine->running});
    }
    engine->running_since = MAX(engine->running_since, time);
    engine->running += change;
}

static void end_resident(struct engine_load *engine, struct cu_load *cu, unsigned slot, int64_t time)
{
    if (!cu->slots[slot].running)
        return;
    int64_t start = cu->slots[slot].start;
    model_add(cu->track, cu->slots[slot].row,
              (struct model_item){start, MAX(time - start, 0), .label = cu->slots[slot].kernel.label,
                                  .style = cu->slots[slot].kernel.style, .detail = slot});
    cu->row_taken[cu->slots[slot].row] = cu->slots[slot].running = false;
    change_running(engine, time, -1);
}

static void add_occupancy(struct engine_load *engine, const tks_gpu_occupancy *event)
{
    /* Time 0 stands for a start that the trace does not hold. */
    struct cu_load *cu = event->time > 0 ? cu_of(engine, event->cu) : NULL;
    unsigned slot = (event->simd * 32u + event->slot) % TKS_GPU_LANES;
    if (!cu)
        return;
    end_resident(engine, cu, slot, event->time);
    if (!event->start)
        return;
    struct att_pc start = {event->code_object, event->address};
    if (!engine->has_start || !att_pc_equal(start, engine->kernel.start))
        engine->kernel = kernel_at(engine->loader, start);
    engine->first_start = engine->has_start ? engine->first_start : event->time;
    engine->has_start = true;
    uint8_t row = 0;
    while (row + 1 < CU_ROWS && cu->row_taken[row])
        row++;
    cu->row_taken[row] = cu->slots[slot].running = true;
    cu->slots[slot].start = event->time;
    cu->slots[slot].kernel = engine->kernel;
    cu->slots[slot].row = row;
    change_running(engine, event->time, 1);
}

static struct model_track *add_counter_track(struct engine_load *engine, unsigned cu, unsigned counter)
{
    const struct att_decoded *decoded = engine->loader->capture->decoded;
    char name[200];
    if (decoded && counter < decoded->counter_name_count)
        snprintf(name, sizeof name, "CU %u %s", cu, decoded->counter_names[counter]);
    else
        snprintf(name, sizeof name, "CU %u counter %u", cu, counter);
    return load_add_track(engine, SECTION_COUNTERS, cu * 16 + counter,
                          (struct model_track_spec){MODEL_COUNTER, name, .unit = "per sample", .style = STYLE_COUNTER});
}

/* A sample counts what happened since the one before. After a pause, that is a sample of zeros at the same time. */
static void add_counters(struct engine_load *engine, const tks_gpu_counters *sample)
{
    unsigned series = sample->cu % 16u * 4 + sample->bank % 4u;
    int64_t *last = &engine->counter_times[series], gap = *last ? sample->time - *last : 0;
    if (gap > 0)
        engine->counter_interval = engine->counter_interval ? MIN(engine->counter_interval, gap) : gap;
    int64_t duration = gap > 0 ? gap : engine->counter_interval;
    for (unsigned i = 0; i < 4; i++) {
        struct model_track **track = &engine->counters[series * 4 + i];
        if (!*track)
            *track = add_counter_track(engine, sample->cu, sample->bank % 4u * 4 + i);
        model_add(*track, 0, (struct model_item){sample->time - duration, duration, .detail = sample->counts[i]});
    }
    *last = sample->time;
}

static void add_shader_data(struct engine_load *engine, const tks_gpu_shader_data *data)
{
    if (!engine->shader_data) {
        engine->shader_data =
            load_add_track(engine, SECTION_WAVES, TKS_GPU_LANES + 1,
                           (struct model_track_spec){MODEL_MARKS, "shader data",
                                                     .tag = load_tag(ROLE_SHADER_DATA, engine->number, 0, 0, 0)});
        engine->shader_data_label = model_label(engine->loader->model, "s_ttracedata");
    }
    uint64_t detail = load_tag(ROLE_NONE, 0, data->cu & 0xff, data->simd, data->slot) << 32 | (uint32_t)data->value;
    model_add(engine->shader_data, 0,
              (struct model_item){data->time, .label = engine->shader_data_label, .style = STYLE_SHADER_DATA,
                                  .detail = (int64_t)detail});
}

static void add_other_simd(struct engine_load *engine, const tks_gpu_other_simd *record)
{
    if (!engine->other_simd)
        engine->other_simd = load_add_track(
            engine, SECTION_WAVES, TKS_GPU_LANES,
            (struct model_track_spec){MODEL_SLICES, "other SIMD", .pool = load_pool(engine, 0),
                                      .tag = load_tag(ROLE_OTHER_SIMD, engine->number, record->cu, 0, 0)});
    unsigned category = MIN(record->category, TKS_GPU_UNFINISHED);
    model_add(engine->other_simd, 0,
              (struct model_item){record->time, record->cycles, .label = engine->loader->category_labels[category],
                                  .style = category});
}

void load_events(struct engine_load *engine, tks_gpu_event_kind kind, const void *events, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (kind == TKS_GPU_OCCUPANCY) {
            add_occupancy(engine, (const tks_gpu_occupancy *)events + i);
        } else if (kind == TKS_GPU_COUNTERS) {
            add_counters(engine, (const tks_gpu_counters *)events + i);
        } else if (kind == TKS_GPU_SHADER_DATA) {
            add_shader_data(engine, (const tks_gpu_shader_data *)events + i);
        } else if (kind == TKS_GPU_OTHER_SIMD) {
            add_other_simd(engine, (const tks_gpu_other_simd *)events + i);
        } else {
            engine->last_sample = ((const tks_gpu_realtime *)events)[i];
            engine->first_sample = engine->first_sample.ticks ? engine->first_sample : engine->last_sample;
        }
    }
}

void load_close_events(struct engine_load *engine)
{
    for (size_t number = 0; number < COUNT_OF(engine->cus); number++) {
        for (unsigned slot = 0; engine->cus[number] && slot < TKS_GPU_LANES; slot++)
            end_resident(engine, engine->cus[number], slot, engine->running_since);
        free(engine->cus[number]);
        engine->cus[number] = NULL;
    }
}
