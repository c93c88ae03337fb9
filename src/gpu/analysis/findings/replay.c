#include "gpu/analysis/findings/replay.h"

#include <math.h>

/* A wave on its way. Times count from the first step of its group. */
struct runner {
    const struct gpu_sampled_wave *wave;
    size_t at;
    double now;
};

struct replay {
    const struct gpu_sample *sample;
    const struct gpu_row *rows;
    const struct gpu_edit *edits;
    double *issued; /* the time of each of the sample's steps */
    double timed_cycles;
};

static void move_to(struct replay *replay, struct runner *runner, double time)
{
    if (replay->sample->steps.items[runner->wave->offset + runner->at].is_timed)
        replay->timed_cycles += time - runner->now;
    runner->now = time;
}

static void spend(struct replay *replay, struct runner *runner, enum gpu_part_name part, int64_t cycles)
{
    double saved = replay->edits[runner->wave->steps[runner->at].row].saved[part];
    move_to(replay, runner, runner->now + (1 - saved) * (double)cycles);
}

/* When the wave issued the same load before. A load that runs for the first time could come at the wave's start. */
static double prefetch_time(const struct replay *replay, const struct gpu_sampled_wave *wave, uint32_t load)
{
    uint32_t pass_before = replay->sample->steps.items[wave->offset + load].pass_before;
    return replay->issued[wave->offset + (pass_before != GPU_NONE ? pass_before : 0)];
}

/* When the wait that the runner stands at can end, as far as one kind of operation goes. */
static double returned_at(const struct replay *replay, const struct runner *runner, enum gpu_awaited kind)
{
    const struct gpu_sampled_wave *wave = runner->wave;
    const struct gpu_sampled_step *sampled = &replay->sample->steps.items[wave->offset + runner->at];
    const struct gpu_sampled_operation *awaited = &sampled->awaited[kind];
    if (awaited->step == GPU_NONE)
        return -INFINITY;
    double latency = awaited->latency * (1 - replay->edits[wave->steps[awaited->step].row].latency_saved);
    double returned = replay->issued[wave->offset + awaited->step] + latency;
    switch (replay->edits[wave->steps[runner->at].row].waits[kind]) {
    case WAIT_EASED:
        return awaited->blocked ? returned : -INFINITY;
    case WAIT_DROPPED:
        return -INFINITY;
    case WAIT_PREFETCHED:
        return prefetch_time(replay, wave, awaited->step) + latency;
    default:
        return returned;
    }
}

static void take_wait(struct replay *replay, struct runner *runner)
{
    const struct gpu_step *step = &runner->wave->steps[runner->at];
    const struct gpu_sampled_step *sampled = &replay->sample->steps.items[runner->wave->offset + runner->at];
    /* Nothing in the sample explains its stall, so that stays. */
    if (step->stall > 0 && !sampled->awaited[AWAITS_MEMORY].blocked && !sampled->awaited[AWAITS_OTHER].blocked) {
        spend(replay, runner, PART_STALL, step->stall);
        return;
    }
    double end = runner->now + MIN(step->stall, gpu_tick(replay->sample->run));
    for (enum gpu_awaited kind = 0; kind < AWAITED_KINDS; kind++) {
        double returned = returned_at(replay, runner, kind);
        end = MAX(end, returned);
    }
    move_to(replay, runner, end);
}

/* Within a burst, the memory queue lets instructions in at its own pace, however soon they come. */
static void take_stall(struct replay *replay, struct runner *runner)
{
    const struct gpu_sampled_wave *wave = runner->wave;
    const struct gpu_step *step = &wave->steps[runner->at];
    uint32_t before = replay->sample->steps.items[wave->offset + runner->at].burst_before;
    if (before == GPU_NONE || replay->edits[step->row].saved[PART_STALL] > 0) {
        spend(replay, runner, PART_STALL, step->stall);
        return;
    }
    double interval = (double)(step_issued(step) - step_issued(&wave->steps[before]));
    move_to(replay, runner, MAX(runner->now, replay->issued[wave->offset + before] + interval));
}

/* Runs a wave to its end, or to its arrival at a barrier. */
static void run_on(struct replay *replay, struct runner *runner)
{
    for (; runner->at < runner->wave->count; runner->at++) {
        const struct gpu_step *step = &runner->wave->steps[runner->at];
        enum gpu_kind kind = replay->rows[step->row].kind;
        spend(replay, runner, PART_GAP, runner->at > 0 ? step->tried - step_end(step - 1) : 0);
        replay->issued[runner->wave->offset + runner->at] = runner->now;
        if (kind == KIND_BARRIER)
            return;
        if (kind == KIND_WAIT)
            take_wait(replay, runner);
        else
            take_stall(replay, runner);
        replay->issued[runner->wave->offset + runner->at] = runner->now;
        spend(replay, runner, PART_ISSUE, step->issue);
    }
}

static const struct gpu_step *barrier_of(const struct runner *runner)
{
    return runner->at < runner->wave->count ? &runner->wave->steps[runner->at] : NULL;
}

/* Lists the runners at the barrier that was released first in the trace. Returns how many there are. */
static size_t next_meeting(const struct replay *replay, struct runner *runners, size_t count, struct runner **met)
{
    int64_t release = INT64_MAX;
    for (size_t i = 0; i < count; i++)
        if (barrier_of(&runners[i]))
            release = MIN(release, step_end(barrier_of(&runners[i])));
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        const struct gpu_step *barrier = barrier_of(&runners[i]);
        if (barrier && step_end(barrier) - release <= gpu_release_tolerance(replay->sample->run))
            met[size++] = &runners[i];
    }
    return size;
}

/* When all have come. The edit is that of the instruction at which the first one waits. */
static double completion_of(const struct replay *replay, struct runner *const *met, size_t size)
{
    const struct runner *first = met[0];
    double last = first->now, sum = 0;
    for (size_t i = 0; i < size; i++) {
        first = met[i]->now < first->now ? met[i] : first;
        last = MAX(last, met[i]->now);
        sum += met[i]->now;
    }
    enum gpu_barrier_edit edit = replay->edits[barrier_of(first)->row].barrier;
    return edit == BARRIER_ON_TIME ? first->now : edit == BARRIER_BALANCED ? sum / (double)size : last;
}

static void release(struct replay *replay, struct runner *const *met, size_t size)
{
    double completion = completion_of(replay, met, size);
    int64_t last_recorded = INT64_MIN;
    for (size_t i = 0; i < size; i++)
        last_recorded = MAX(last_recorded, barrier_of(met[i])->tried);
    for (size_t i = 0; i < size; i++) {
        /* This is the passage, and any wait for a wave that is not in the trace. */
        int64_t after_last = step_end(barrier_of(met[i])) - last_recorded;
        move_to(replay, met[i], completion + (double)after_last);
        met[i]->at++;
        run_on(replay, met[i]);
    }
}

static void replay_group(struct replay *replay, const struct gpu_sampled_wave *waves, size_t count)
{
    struct runner runners[GPU_MAX_ARRIVALS];
    struct runner *met[GPU_MAX_ARRIVALS];
    for (size_t i = 0; i < count; i++) {
        runners[i] = (struct runner){&waves[i], .now = (double)(waves[i].steps->tried - waves->steps->tried)};
        run_on(replay, &runners[i]);
    }
    for (size_t size; (size = next_meeting(replay, runners, count, met)) > 0;)
        release(replay, met, size);
}

bool gpu_replay(const struct gpu_sample *sample, const struct gpu_edit *edits, double *cycles)
{
    const struct gpu_explanation *explanation = sample->run->explanation;
    const struct gpu_sampled_wave *waves = sample->waves.items;
    struct replay replay = {sample, explanation->rows.items, edits,
                            .issued = calloc(sample->steps.count + 1, sizeof *replay.issued)};
    bool ok = replay.issued != NULL;
    for (size_t first = 0, end = 0; ok && first < sample->waves.count; first = end) {
        while (end < MIN(sample->waves.count, first + GPU_MAX_ARRIVALS) &&
               waves[end].wave->group == waves[first].wave->group)
            end++;
        replay_group(&replay, waves + first, end - first);
    }
    free(replay.issued);
    *cycles = replay.timed_cycles;
    return ok;
}
