/* Picks the waves to replay, and finds what each of their waits depends on. */
#include "gpu/analysis/findings/replay.h"
#include "gpu/analysis/wait_replay.h"

enum { MAX_SAMPLED_STEPS = 1 << 18, BURST_REACH = 32, LANE = 0 };

struct sampler {
    struct gpu_sample *sample;
    const struct gpu_explanation *explanation;
    struct wait_replay replay;
    struct wait_use_cache *uses; /* of each row */
    size_t *last_passes;         /* for each row, the sample's last step of it so far, plus 1 */
    uint32_t least_latencies[AWAITED_KINDS];
};

static enum gpu_awaited kind_of(const struct sampler *sampler, uint32_t row)
{
    return sampler->explanation->rows.items[row].kind == KIND_MEMORY ? AWAITS_MEMORY : AWAITS_OTHER;
}

static uint32_t length_of(int64_t cycles)
{
    return (uint32_t)MAX(MIN(cycles, UINT32_MAX), 0);
}

/* A wait that blocked shows when its operation returned. Of any other, it shows only that it was there in time. */
static void note_awaited(struct sampler *sampler, const struct gpu_sampled_wave *wave, size_t at,
                         struct wait_links links)
{
    const struct gpu_step *wait = &wave->steps[at];
    const struct gpu_link *blamed = step_link(sampler->explanation, wait);
    struct gpu_sampled_step *sampled = &sampler->sample->steps.items[wave->offset + at];
    for (size_t i = 0; i < links.count; i++) {
        const struct amdgpu_operation *operation = &links.items[i].operation;
        enum gpu_awaited kind = kind_of(sampler, operation->instruction);
        struct gpu_sampled_operation *awaited = &sampled->awaited[kind];
        bool blocked = blamed && blamed->producer == operation->instruction;
        bool is_newer = awaited->step == GPU_NONE || operation->record > awaited->step;
        if (blocked != awaited->blocked ? !blocked : !is_newer)
            continue;
        int64_t returned = blocked ? step_issued(wait) : wait->tried;
        *awaited = (struct gpu_sampled_operation){
            (uint32_t)operation->record, length_of(returned - step_issued(&wave->steps[operation->record])), blocked};
    }
    for (size_t kind = 0; kind < AWAITED_KINDS; kind++)
        if (sampled->awaited[kind].blocked)
            sampler->least_latencies[kind] = MIN(sampler->least_latencies[kind], sampled->awaited[kind].latency);
}

/* A function that the main loop calls is part of it. */
static bool is_timed(const struct gpu_explanation *explanation, uint32_t row, bool was_timed)
{
    if (explanation->main_loop == GPU_NONE || gpu_loop_holds(explanation, explanation->main_loop, row))
        return true;
    const tks_gpu_instruction *instruction = explanation->rows.items[row].instruction;
    uint32_t header = explanation->loops.items[explanation->main_loop].header;
    return was_timed && instruction && instruction->function != explanation->rows.items[header].instruction->function;
}

/* For a memory instruction that stalled, the one shortly before it with no wait or barrier between them. */
static uint32_t find_burst_before(const struct gpu_explanation *explanation, const struct gpu_sampled_wave *wave,
                                  size_t at)
{
    const struct gpu_row *rows = explanation->rows.items;
    if (rows[wave->steps[at].row].kind != KIND_MEMORY || wave->steps[at].stall == 0)
        return GPU_NONE;
    for (size_t before = at; before-- > 0 && at - before <= BURST_REACH;) {
        enum gpu_kind kind = rows[wave->steps[before].row].kind;
        if (kind == KIND_MEMORY)
            return (uint32_t)before;
        if (kind == KIND_WAIT || kind == KIND_BARRIER || kind == KIND_BRANCH)
            break;
    }
    return GPU_NONE;
}

/* Returns the wave's pass before through the same instruction. */
static uint32_t note_pass(struct sampler *sampler, const struct gpu_sampled_wave *wave, size_t at)
{
    size_t *last_pass = &sampler->last_passes[wave->steps[at].row];
    uint32_t before = *last_pass > wave->offset ? (uint32_t)(*last_pass - 1 - wave->offset) : GPU_NONE;
    *last_pass = wave->offset + at + 1;
    return before;
}

static bool add_steps(struct sampler *sampler, const struct gpu_sampled_wave *wave)
{
    struct gpu_sample *sample = sampler->sample;
    if (!wait_replay_begin_wave(&sampler->replay, LANE) || !ARRAY_RESERVE(&sample->steps, wave->offset + wave->count))
        return false;
    bool timed = false;
    for (size_t at = 0; at < wave->count; at++) {
        const struct gpu_step *step = &wave->steps[at];
        timed = is_timed(sampler->explanation, step->row, timed);
        if (timed)
            sample->timed_cycles += step_end(step) - (at > 0 ? step_end(step - 1) : step->tried);
        const tks_gpu_instruction *instruction = sampler->explanation->rows.items[step->row].instruction;
        struct wait_step replayed = {wait_replay_use(&sampler->replay, instruction, &sampler->uses[step->row]), at,
                                     step->row};
        sample->steps.items[sample->steps.count++] =
            (struct gpu_sampled_step){{{.step = GPU_NONE}, {.step = GPU_NONE}},
                                      note_pass(sampler, wave, at),
                                      find_burst_before(sampler->explanation, wave, at),
                                      timed};
        struct wait_links links = wait_replay_step_with_links(&sampler->replay, LANE, replayed);
        if (links.count > 0)
            note_awaited(sampler, wave, at, links);
    }
    return true;
}

struct period {
    int64_t begin, end;
};

/* Of a group that is too long for a sample, a stretch from its first pass through the main loop. */
static struct period period_of(const struct gpu_explanation *explanation, const struct gpu_wave *wave,
                               size_t group_size)
{
    size_t most = MAX_SAMPLED_STEPS / group_size, first = 0;
    if (wave->step_count <= most)
        return (struct period){INT64_MIN, INT64_MAX};
    while (first < wave->step_count - most - 1 && !is_timed(explanation, wave->steps[first].row, false))
        first++;
    return (struct period){wave->steps[first].tried, wave->steps[first + most].tried};
}

static size_t first_step_from(const struct gpu_wave *wave, int64_t time)
{
    size_t found;
    PARTITION_POINT(found, wave->step_count, i, wave->steps[i].tried < time);
    return found;
}

static bool add_group(struct sampler *sampler, const struct gpu_wave *const *waves, size_t count)
{
    const struct gpu_wave *longest = waves[0];
    for (size_t i = 1; i < count; i++)
        if (waves[i]->step_count > longest->step_count)
            longest = waves[i];
    struct period period = period_of(sampler->explanation, longest, count);
    for (size_t i = 0; i < count; i++) {
        size_t first = first_step_from(waves[i], period.begin), end = first_step_from(waves[i], period.end);
        struct gpu_sampled_wave wave = {waves[i], waves[i]->steps + first, end - first, sampler->sample->steps.count};
        if (wave.count > 0 && (!ARRAY_PUSH(&sampler->sample->waves, wave) || !add_steps(sampler, &wave)))
            return false;
    }
    return true;
}

static int by_group(const void *left, const void *right)
{
    const struct gpu_wave *a = *(const struct gpu_wave *const *)left, *b = *(const struct gpu_wave *const *)right;
    return a->group != b->group ? COMPARE(a->group, b->group) : COMPARE(a, b);
}

/* Takes a group whenever the sample has fallen behind its share of the steps so far, which spreads it evenly. */
static bool add_groups(struct sampler *sampler, const struct gpu_wave **waves)
{
    const struct gpu_explanation *explanation = sampler->explanation;
    size_t count = explanation->waves.count;
    double share = (double)MAX_SAMPLED_STEPS / (double)explanation->summary.records, due = 0;
    for (size_t i = 0; i < count; i++)
        waves[i] = &explanation->waves.items[i];
    array_sort((void *)waves, count, sizeof *waves, by_group);
    for (size_t first = 0, end = 0; first < count; first = end) {
        bool is_behind = (double)sampler->sample->steps.count <= due;
        for (; end < count && waves[end]->group == waves[first]->group; end++)
            due += share * (double)waves[end]->step_count;
        if (is_behind && !add_group(sampler, waves + first, end - first))
            return false;
    }
    return true;
}

/* An operation that came in time is taken to be as quick as any that was seen, as befits a ceiling. */
static void shorten_unseen_latencies(struct sampler *sampler)
{
    for (size_t i = 0; i < sampler->sample->steps.count; i++) {
        for (size_t kind = 0; kind < AWAITED_KINDS; kind++) {
            struct gpu_sampled_operation *awaited = &sampler->sample->steps.items[i].awaited[kind];
            uint32_t least = sampler->least_latencies[kind];
            if (!awaited->blocked)
                awaited->latency = least == UINT32_MAX ? 0 : MIN(awaited->latency, least);
        }
    }
}

bool gpu_take_sample(const struct gpu_run *run, struct gpu_sample *sample)
{
    const struct gpu_explanation *explanation = run->explanation;
    *sample = (struct gpu_sample){.run = run};
    struct sampler sampler = {sample, explanation, {.isa = run->isa}, .least_latencies = {UINT32_MAX, UINT32_MAX}};
    sampler.uses = calloc(explanation->rows.count, sizeof *sampler.uses);
    sampler.last_passes = calloc(explanation->rows.count, sizeof *sampler.last_passes);
    const struct gpu_wave **waves = (const struct gpu_wave **)calloc(explanation->waves.count, sizeof *waves);
    bool ok = sampler.uses && sampler.last_passes && waves && add_groups(&sampler, waves);
    shorten_unseen_latencies(&sampler);
    wait_replay_free(&sampler.replay);
    free(sampler.uses);
    free(sampler.last_passes);
    free((void *)waves);
    return ok;
}

void gpu_sample_free(struct gpu_sample *sample)
{
    free(sample->waves.items);
    free(sample->steps.items);
}
