/* The tracks of CPUs, threads and logs, and what their slices say. */
#include "apple/view/colors.h"
#include "apple/view/load_steps.h"
#include "base/put.h"

#include <inttypes.h>

/* With more, only the busiest processes start unfolded. */
enum { UNFOLDED_TRACKS = 40 };
enum { FIRST_ERROR_LEVEL = 16 };

static int outer_first(const void *a, const void *b)
{
    const struct row *x = a, *y = b;
    if (x->start != y->start)
        return COMPARE(x->start, y->start);
    return x->end != y->end ? COMPARE(y->end, x->end) : COMPARE(x->order, y->order);
}

static int earlier_log_first(const void *a, const void *b)
{
    const struct log_row *x = a, *y = b;
    return x->time != y->time ? COMPARE(x->time, y->time) : strcmp(x->log.message, y->log.message);
}

static int by_number(const void *a, const void *b)
{
    const struct lane *x = *(struct lane *const *)a, *y = *(struct lane *const *)b;
    return x->thread ? COMPARE(x->thread->tid, y->thread->tid) : COMPARE(x->cpu, y->cpu);
}

static struct model_item item_of(const struct loader *loader, uint64_t start, uint64_t end, enum detail_kind kind,
                                 size_t index)
{
    int64_t time = loader_time(loader, start);
    return (struct model_item){time, loader_time(loader, end) - time, .detail = detail_of(kind, index)};
}

/* Idle time is left blank. */
static bool is_drawn(const struct loader *loader, const struct kdebug_span *span)
{
    return !kdebug_thread_find(&loader->pass->threads, span->tid)->is_idle;
}

/* The tracks of a process. */
struct group {
    int32_t pid;
    uint64_t weight, order;
    size_t tracks;
    bool folded;
};

static int heavier_first(const void *a, const void *b)
{
    const struct group *x = *(struct group *const *)a, *y = *(struct group *const *)b;
    return x->weight != y->weight ? COMPARE(y->weight, x->weight) : COMPARE(x->pid, y->pid);
}

static struct group *group_of(struct loader *loader, struct id_map *groups, const struct lane *lane)
{
    int32_t pid = kdebug_pid(lane->thread->process);
    struct group *group = id_map_obtain(groups, (uint32_t)pid, &loader->arena, sizeof *group);
    if (group)
        group->pid = pid;
    return group;
}

/* Processes come by their CPU time, or where that is not known by their events. */
static bool order_groups(struct loader *loader, struct id_map *groups, struct lane *const *lanes)
{
    for (size_t i = 0; i < loader->threads.count; i++) {
        struct group *group = group_of(loader, groups, lanes[i]);
        const struct kdebug_cpu_total *total = id_map_get(&loader->totals.by_thread, lanes[i]->thread->tid);
        if (!group)
            return false;
        group->weight += (total ? total->time - total->idle_time : 0) + lanes[i]->slice_count;
        group->tracks += lanes[i]->has_spans || lanes[i]->slice_count > 0;
    }
    struct group **sorted = id_map_sorted(groups, &loader->arena, heavier_first);
    for (size_t i = 0, tracks = 0; sorted && i < groups->count; i++) {
        tracks += sorted[i]->tracks;
        sorted[i]->order = ORDER_PROCESSES + i;
        sorted[i]->folded = i > 0 && tracks > UNFOLDED_TRACKS;
    }
    return sorted;
}

static void add_track(struct loader *loader, struct lane *lane, struct model_track_spec spec)
{
    struct kdebug_title name = lane_name(loader, lane);
    spec.name = name.text;
    if (lane->has_spans || lane->slice_count > 0)
        lane->track = model_add_track(loader->model, spec);
}

static bool add_lanes(struct loader *loader)
{
    for (size_t i = 0; i < loader->rows.count; i++)
        loader->rows.items[i].lane->slice_count += loader->rows.items[i].category != CATEGORY_PLUMBING;
    for (size_t i = 0; i < loader->spans.count; i++) {
        const struct kdebug_span *span = &loader->spans.items[i];
        struct lane *cpu = id_map_get(&loader->cpus, span->cpu);
        struct lane *thread = id_map_get(&loader->threads, span->tid);
        cpu->has_spans = true;
        thread->has_spans = is_drawn(loader, span);
    }
    struct lane **cpus = id_map_sorted(&loader->cpus, &loader->arena, by_number);
    struct lane **threads = id_map_sorted(&loader->threads, &loader->arena, by_number);
    struct id_map groups = {0};
    bool ok = cpus && threads && order_groups(loader, &groups, threads);
    for (size_t i = 0; ok && i < loader->cpus.count; i++)
        add_track(loader, cpus[i], (struct model_track_spec){.group = "CPUs", .order = ORDER_CPUS});
    for (size_t i = 0; ok && i < loader->threads.count; i++) {
        const struct group *group = group_of(loader, &groups, threads[i]);
        add_track(loader, threads[i],
                  (struct model_track_spec){
                      .group = lane_process(threads[i]), .order = group->order, .folded = group->folded});
    }
    id_map_free(&groups);
    return ok;
}

static int64_t label_of_lane(struct loader *loader, struct lane *lane)
{
    if (!lane->label) {
        char text[sizeof(struct kdebug_title) + KDEBUG_MAX_PROCESS_NAME + PUT_SLACK];
        struct kdebug_title name = lane_name(loader, lane);
        /* A narrow slice shows only the start, so that is what tells threads apart. */
        if (lane->thread && lane->thread->name)
            snprintf(text, sizeof text, "%s of %s", name.text, lane_process(lane));
        else
            snprintf(text, sizeof text, "%s %s", lane->thread ? lane_process(lane) : "on", name.text);
        lane->label = model_label(loader->model, text);
    }
    return lane->label;
}

static void add_wake(struct loader *loader, size_t index)
{
    const struct wake *wake = &loader->wakes.items[index];
    if (!wake->is_answered || !wake->woken->has_spans)
        return;
    struct model_item item = item_of(loader, wake->time, wake->run_time, DETAIL_WAKE, index);
    item.label = model_label(loader->model, "runnable");
    item.style = model_style(loader->model, "Runnable", "#c9b458", true);
    model_add(wake->woken->track, 0, item);
    /* An interrupt wakes from whichever thread it met, which may be an idle one. */
    const struct lane *cpu = id_map_get(&loader->cpus, wake->cpu);
    const struct model_track *from = wake->waker->track ? wake->waker->track : cpu->track;
    if (from)
        model_add_flow(loader->model,
                       (struct model_flow){from, wake->woken->track, item.start, item.start + item.duration});
}

/* Spans come in the order of their ends, so a thread's wake-ups can be put between them. */
static void add_spans_and_wakes(struct loader *loader)
{
    size_t wakes = 0;
    for (size_t i = 0; i < loader->spans.count; i++) {
        const struct kdebug_span *span = &loader->spans.items[i];
        for (; wakes < loader->wakes.count && loader->wakes.items[wakes].time < span->end; wakes++)
            add_wake(loader, wakes);
        if (!is_drawn(loader, span))
            continue;
        struct lane *cpu = id_map_get(&loader->cpus, span->cpu);
        struct lane *thread = id_map_get(&loader->threads, span->tid);
        struct model_item item = item_of(loader, span->start, span->end, DETAIL_SPAN, i);
        item.label = label_of_lane(loader, thread);
        item.style = model_style_for(loader->model, span->tid);
        model_add(cpu->track, 0, item);
        item.label = label_of_lane(loader, cpu);
        item.style = model_style(loader->model, "Running", COLOR_RUNNING, true);
        model_add(thread->track, 0, item);
    }
    for (; wakes < loader->wakes.count; wakes++)
        add_wake(loader, wakes);
}

static void add_rows(struct loader *loader)
{
    static const char *const colors[] = {
        [CATEGORY_BSD_CALL] = COLOR_BSD_CALL,       [CATEGORY_MACH_CALL] = COLOR_MACH_CALL,
        [CATEGORY_FAILED_CALL] = COLOR_FAILED_CALL, [CATEGORY_FAULT] = COLOR_FAULT,
        [CATEGORY_SAMPLE] = COLOR_SAMPLE,           [CATEGORY_OTHER] = COLOR_OTHER_EVENT,
    };
    int64_t styles[COUNT_OF(colors)];
    for (unsigned i = 0; i < COUNT_OF(colors); i++)
        styles[i] = model_style(loader->model, kdebug_category_name(i), colors[i], true);
    for (size_t i = 0; i < loader->rows.count; i++) {
        const struct row *row = &loader->rows.items[i];
        if (row->category == CATEGORY_PLUMBING)
            continue;
        size_t level = 0;
        while (level + 1 < NESTING_LEVELS && row->lane->level_ends[level] > row->start)
            level++;
        row->lane->level_ends[level] = row->end;
        struct model_item item = item_of(loader, row->start, row->end, DETAIL_ROW, i);
        item.label = row->name->label;
        item.style = styles[row->category];
        model_add(row->lane->track, level + row->lane->has_spans, item);
    }
}

static void add_logs(struct loader *loader)
{
    struct model *model = loader->model;
    struct model_track_spec spec = {
        .kind = MODEL_MARKS, .name = "Messages", .group = "Logs", .order = ORDER_LOGS, .tag = TRACK_LOGS};
    loader->log_track = loader->logs.count > 0 ? model_add_track(model, spec) : NULL;
    for (size_t i = 0; i < loader->logs.count; i++) {
        const struct log_row *row = &loader->logs.items[i];
        int64_t style = row->log.level >= FIRST_ERROR_LEVEL ? model_style(model, "Error log", COLOR_ERROR_LOG, true)
                                                            : model_style(model, "Log", COLOR_LOG, true);
        model_add(loader->log_track, 0,
                  (struct model_item){loader_time(loader, row->time), .label = model_label(model, row->log.message),
                                      .style = style, .detail = (int64_t)i});
    }
}

/* The kernel's bookkeeping has no slices, but its rows lead to their times. */
static void cover_rows(const struct loader *loader)
{
    int64_t end = 0;
    for (size_t i = 0; i < loader->rows.count; i++)
        if (loader->rows.items[i].category == CATEGORY_PLUMBING)
            end = MAX(end, loader_time(loader, loader->rows.items[i].end));
    model_extend_timeline(loader->model, end);
}

bool loader_add_tracks(struct loader *loader)
{
    ARRAY_SORT(&loader->rows, outer_first);
    ARRAY_SORT(&loader->logs, earlier_log_first);
    if (!add_lanes(loader))
        return false;
    add_spans_and_wakes(loader);
    add_rows(loader);
    add_logs(loader);
    cover_rows(loader);
    return true;
}

static void describe_thread(const struct loader *loader, const char *role, const struct lane *lane,
                            struct model_details *details)
{
    model_detail(details, role, "%s%s%s", lane_name(loader, lane).text, lane->thread ? " of " : "", lane_process(lane));
}

static void describe_log(const tks_kdebug_log *log, struct model_details *details)
{
    const char *const texts[][2] = {{"level", kdebug_log_level_name(log->level)},
                                    {"process", log->process},
                                    {"sender", log->sender},
                                    {"subsystem", log->subsystem},
                                    {"category", log->category}};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (texts[i][1][0])
            model_detail(details, texts[i][0], "%s", texts[i][1]);
    model_detail(details, "thread", "%" PRIu64, log->tid);
}

static void describe_row(const struct loader *loader, const struct row *row, struct model_details *details)
{
    model_detail(details, "event", "%s", row->text);
    if (row->name->prototype)
        model_detail(details, "prototype", "%s", row->name->prototype);
    if (row->is_unfinished)
        model_detail(details, "end", "not in the trace");
    describe_thread(loader, "thread", row->lane, details);
    model_detail(details, "started on", "CPU %u, at tick %" PRIu64, row->cpu, row->start);
}

void loader_describe(void *context, const struct model_track *track, size_t level, const struct model_item *item,
                     struct model_details *details)
{
    const struct loader *loader = context;
    size_t index = (size_t)item->detail / DETAIL_KINDS;
    if (track->spec.tag == TRACK_CALLS) {
        model_detail(details, "cycles", "%" PRId64, item->detail);
        model_detail(details, "depth", "%zu", level);
        model_detail(details, "note", "the call is a guess, and its times are approximate");
    } else if (track->spec.tag == TRACK_LOGS) {
        describe_log(&loader->logs.items[item->detail].log, details);
    } else if (item->detail % DETAIL_KINDS == DETAIL_ROW) {
        describe_row(loader, &loader->rows.items[index], details);
    } else if (item->detail % DETAIL_KINDS == DETAIL_WAKE) {
        describe_thread(loader, "woken by", loader->wakes.items[index].waker, details);
    } else {
        describe_thread(loader, "thread", id_map_get(&loader->threads, loader->spans.items[index].tid), details);
        model_detail(details, "CPU", "%" PRIu32, loader->spans.items[index].cpu);
    }
}
