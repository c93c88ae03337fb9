#include "gpu/view/registers/value_walk.h"

#include "model/search.h"

/* Of instructions in a row that leave no record. Compilers make a few. */
enum { MAX_SILENT_RUN = 64 };
/* Only a branch is stopped at more than once, while what lies down its other edge is unseen. */
enum { MAX_STOPS = 4 * AMDGPU_MAX_LINKS };

struct walker {
    const struct model *model;
    const struct model_level *level;
    struct amdgpu_value_search *search;
    struct amdgpu_value_path path;
    size_t first, end; /* the wave's records */
    struct label_set wanted;
    bool *is_passed;                      /* of each label */
    size_t closed_at[2 * AMDGPU_MAX_RUN]; /* for each part, the last record at which it was open */
};

/* Instructions of one function, from `first` to before `end`. */
struct run {
    const struct viewed_function *function;
    uint32_t first, end;
};

static struct run run_of_label(const struct walker *walker, size_t label)
{
    const struct viewed_function *function = viewed_function_of(code_view_of(walker->model), label);
    uint32_t index = function ? (uint32_t)(label - function->first_label) : 0;
    return (struct run){function, index, index + 1};
}

/* What a wave runs without a record after an instruction that has one. */
static struct run silent_after(struct run recorded, bool jumps)
{
    const struct amdgpu_step *steps = recorded.function->graph.function->steps;
    struct run run = {recorded.function, jumps ? steps[recorded.first].target : recorded.end, 0};
    if (run.first == TKS_NO_INSTRUCTION)
        return (struct run){recorded.function, 0, 0};
    run.end = run.first;
    while (steps[run.end].facts.class == AMDGPU_SILENT && run.end - run.first < MAX_SILENT_RUN)
        run.end++;
    return run;
}

static struct amdgpu_value_step step_in(struct run run, uint32_t instruction, size_t record)
{
    return (struct amdgpu_value_step){&run.function->liveness, instruction, run.function->first_label + instruction,
                                      record, .follows_calls = true};
}

static bool run_matters(const struct walker *walker, struct run run)
{
    for (uint32_t i = run.first; i < run.end; i++) {
        struct amdgpu_value_step step = step_in(run, i, 0);
        if (!walker->is_passed[step.row] && amdgpu_value_is_touched(walker->search, walker->path, step))
            return true;
    }
    return false;
}

/* The record of a context switch or a trap is no instruction of the wave. */
static bool is_interruption(struct model_item item)
{
    return item.style == TKS_GPU_CONTEXT;
}

static bool label_matters(const struct walker *walker, size_t label)
{
    struct run run = run_of_label(walker, label);
    if (!run.function)
        return true;
    return run_matters(walker, run) || run_matters(walker, silent_after(run, false)) ||
           run_matters(walker, silent_after(run, true));
}

/* Drops the labels that no longer matter: all such, or only `only`. */
static void narrow_wanted(struct walker *walker, size_t only)
{
    struct label_set *wanted = &walker->wanted;
    size_t kept = 0;
    for (size_t i = 0; i < wanted->sorted.count; i++) {
        size_t label = wanted->sorted.items[i];
        if ((only == SIZE_MAX || label == only) && !label_matters(walker, label))
            wanted->has[label] = false;
        else
            wanted->sorted.items[kept++] = label;
    }
    wanted->sorted.count = kept;
}

static void keep_open_until(struct walker *walker, size_t record)
{
    for (amdgpu_parts left = walker->path.open; left; left &= left - 1)
        walker->closed_at[__builtin_ctzll(left)] = record;
}

static void pass_run(struct walker *walker, struct run run, size_t record)
{
    for (uint32_t done = 0; done < run.end - run.first; done++) {
        uint32_t at = walker->search->backwards ? run.end - 1 - done : run.first + done;
        struct amdgpu_value_step step = step_in(run, at, record);
        amdgpu_value_pass(walker->search, &walker->path, step);
        walker->is_passed[step.row] = true;
    }
}

static void end_search(struct walker *walker, enum amdgpu_value_end why)
{
    walker->search->ends[why] |= walker->path.open;
    walker->path.open = 0;
}

static void pass_record(struct walker *walker, size_t record)
{
    struct model_item item = series_item(&walker->level->series, record);
    if (is_interruption(item))
        return;
    keep_open_until(walker, record);
    struct run own = run_of_label(walker, (size_t)item.label);
    if (!own.function) {
        end_search(walker, item.style == TKS_GPU_UNFINISHED ? AMDGPU_END_OF_TRACE : AMDGPU_END_OF_CODE);
        return;
    }
    amdgpu_parts open = walker->path.open;
    unsigned doubts = walker->search->doubts;
    bool omitted_reads = walker->search->omits_reads;
    struct run silent = silent_after(own, item.style == TKS_GPU_JUMP);
    pass_run(walker, walker->search->backwards ? silent : own, record);
    pass_run(walker, walker->search->backwards ? own : silent, record);
    bool wants_less =
        open != walker->path.open || doubts != walker->search->doubts || omitted_reads != walker->search->omits_reads;
    if (walker->path.open)
        narrow_wanted(walker, wants_less ? SIZE_MAX : (size_t)item.label);
}

static bool began_at_launch(const struct walker *walker)
{
    struct run run = run_of_label(walker, (size_t)series_item(&walker->level->series, walker->first).label);
    if (!run.function)
        return false;
    const struct amdgpu_function *function = run.function->graph.function;
    for (uint32_t at = run.first;; at--) {
        uint64_t offset = function->instructions[at].address - function->info.address;
        if (offset == 0 || offset == AMDGPU_PRELOAD_BYTES)
            return run.function->liveness.is_kernel;
        if (at == 0 || function->steps[at - 1].facts.class != AMDGPU_SILENT)
            return false;
    }
}

/* On RDNA an s_endpgm leaves no record. */
static bool ran_to_its_end(const struct walker *walker)
{
    struct model_item item = series_item(&walker->level->series, walker->end - 1);
    struct run last = run_of_label(walker, (size_t)item.label);
    if (!last.function)
        return false;
    const struct amdgpu_step *steps = last.function->graph.function->steps;
    struct run silent = silent_after(last, item.style == TKS_GPU_JUMP);
    return (steps[last.first].facts.flags | steps[silent.end].facts.flags) & AMDGPU_ENDS_WAVE;
}

static void walk_from(struct walker *walker, size_t origin)
{
    bool backwards = walker->search->backwards;
    size_t at = origin;
    for (size_t stops = 0; walker->path.open; stops++) {
        size_t first = backwards ? walker->first : at + 1, end = backwards ? at : walker->end;
        if (stops == MAX_STOPS) {
            end_search(walker, AMDGPU_END_OF_PATIENCE);
        } else if (sums_find(&walker->level->sums, &walker->level->series, first, end, &walker->wanted, backwards,
                             &at)) {
            pass_record(walker, at);
        } else {
            keep_open_until(walker, backwards ? walker->first : walker->end - 1);
            bool is_whole = backwards ? began_at_launch(walker) : ran_to_its_end(walker);
            end_search(walker, is_whole ? AMDGPU_END_OF_WAVE : AMDGPU_END_OF_TRACE);
        }
    }
}

static struct link_runs count_runs(const struct walker *walker, const struct amdgpu_value_link *link)
{
    const struct series *records = &walker->level->series;
    struct link_runs runs = {.first = link->record, .end = link->record + 1};
    if (series_item(records, link->record).label != (int64_t)link->row)
        return runs;
    bool can_repeat = !link->writes || link->is_partial;
    for (amdgpu_parts left = can_repeat ? link->parts : 0; left; left &= left - 1) {
        size_t closed_at = walker->closed_at[__builtin_ctzll(left)];
        runs.first = MIN(runs.first, closed_at);
        runs.end = MAX(runs.end, closed_at + 1);
    }
    runs.count = sums_count(&walker->level->sums, records, runs.first, runs.end, (int64_t)link->row);
    return runs;
}

static bool find_wanted(struct walker *walker)
{
    size_t count = walker->model->labels.count;
    bool ok = label_set_begin(&walker->wanted, count);
    walker->is_passed = calloc(count, sizeof *walker->is_passed);
    ok &= walker->is_passed != NULL;
    for (size_t label = 0; ok && label < count; label++)
        ok = !label_matters(walker, label) || label_set_add(&walker->wanted, label);
    return ok;
}

bool value_walk_wave(struct value_walk *walk, struct amdgpu_value_path path, struct execution origin)
{
    struct walker walker = {.model = origin.lane->model,
                            .level = model_level(origin.lane, LANE_INSTRUCTIONS),
                            .search = &walk->search,
                            .path = path};
    model_wave_range(origin.lane, origin.wave, &walker.first, &walker.end);
    bool ok = find_wanted(&walker);
    if (ok) {
        struct model_item item = series_item(&walker.level->series, origin.index);
        struct run own = run_of_label(&walker, (size_t)item.label);
        if (own.function && !walk->search.backwards)
            pass_run(&walker, silent_after(own, item.style == TKS_GPU_JUMP), origin.index);
        narrow_wanted(&walker, SIZE_MAX);
        walk_from(&walker, origin.index);
        for (size_t i = 0; i < walk->search.link_count; i++)
            walk->runs[i] = count_runs(&walker, &walk->search.links[i]);
    }
    label_set_free(&walker.wanted);
    free(walker.is_passed);
    return ok;
}
