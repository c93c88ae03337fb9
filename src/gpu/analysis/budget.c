/* The budget, and hidden latency by the rules of AMD's decoder package. */
#include "gpu/analysis/pipes.h"

/* Work in another pipe can hide all of a step. Work in its own pipe or a lesser one cannot hide its issue. */
struct cover {
    uint8_t pipe;
    bool hides_issue;
};

/* The first counts only if it hides more. */
static const struct cover covers[KIND_WAIT][2] = {
    [KIND_MATRIX] = {{PIPE_VECTOR, false}, {PIPE_MATRIX, false}},
    [KIND_VECTOR] = {{PIPE_VECTOR, false}, {PIPE_MATRIX, true}},
    [KIND_MEMORY] = {{PIPES_TO_VECTOR, true}, {PIPE_MEMORY, false}},
    [KIND_LDS] = {{PIPES_TO_VECTOR, true}, {PIPE_MEMORY, false}},
    [KIND_SCALAR] = {{PIPES_TO_MEMORY, true}, {PIPE_SCALAR, false}},
};
static const struct cover any_work = {PIPES_TO_SCALAR, true};

struct walk {
    const coverage *pipes;
    size_t cursors[PIPE_COUNT];
};

struct hidden {
    int64_t parts[PART_COUNT], sum;
};

static inline struct hidden hidden_by(struct walk *walk, struct cover cover, const struct gpu_parts *parts)
{
    struct hidden hidden = {0};
    size_t count = cover.hides_issue ? PART_COUNT : PART_ISSUE, *cursor = &walk->cursors[cover.pipe];
    const coverage *busy = &walk->pipes[cover.pipe];
    if (parts->times[count] == parts->times[0])
        return hidden;
    int64_t start = coverage_before(busy, cursor, parts->times[0]), before = start;
    for (size_t part = 0; part < count; part++) {
        int64_t after = coverage_before(busy, cursor, parts->times[part + 1]);
        hidden.parts[part] = after - before;
        before = after;
    }
    hidden.sum = before - start;
    return hidden;
}

static void add_edge(struct gpu_explanation *explanation, const struct gpu_wave *wave, struct walk *walk,
                     enum gpu_cause cause, int64_t begin, int64_t end)
{
    int64_t hidden = hidden_by(walk, any_work, &(struct gpu_parts){.times = {begin, end, end, end}}).sum;
    struct gpu_place place = {(uint32_t)(wave - explanation->waves.items), begin, end};
    keep_longer(cause == CAUSE_LAUNCH ? &explanation->longest_launch : &explanation->longest_exit, place);
    explanation->budget[cause] =
        tally_sum(explanation->budget[cause], (struct gpu_tally){end - begin, end - begin - hidden});
}

void gpu_tally_wave(struct gpu_explanation *explanation, const struct gpu_wave *wave, const coverage pipes[PIPE_COUNT])
{
    struct walk walk = {.pipes = pipes};
    for (size_t pipe = 0; pipe < PIPE_COUNT; pipe++)
        walk.cursors[pipe] = 1;
    const struct gpu_step *end = wave->steps + wave->step_count;
    add_edge(explanation, wave, &walk, CAUSE_LAUNCH, wave->begin, wave->steps->tried);
    for (const struct gpu_step *step = wave->steps; step != end; step++) {
        struct gpu_row *row = &explanation->rows.items[step->row];
        struct gpu_parts parts = step_parts(explanation, wave, step);
        struct hidden hidden = hidden_by(&walk, row->kind < KIND_BRANCH ? covers[row->kind][1] : any_work, &parts);
        if (row->kind < KIND_BRANCH && hidden.sum < parts.times[PART_COUNT] - parts.times[0]) {
            struct hidden other = hidden_by(&walk, covers[row->kind][0], &parts);
            hidden = other.sum > hidden.sum ? other : hidden;
        }
        struct gpu_tally tallies[PART_COUNT];
        for (size_t part = 0; part < PART_COUNT; part++) {
            int64_t cycles = parts.times[part + 1] - parts.times[part];
            tallies[part] = (struct gpu_tally){cycles, cycles - hidden.parts[part]};
            explanation->budget[parts.causes[part]] = tally_sum(explanation->budget[parts.causes[part]], tallies[part]);
        }
        row->cost.gap = tally_sum(row->cost.gap, tallies[PART_GAP]);
        if (parts.causes[PART_GAP] == CAUSE_BRANCH)
            row->cost.after_branch += tallies[PART_GAP].cycles;
        row->cost.stall = tally_sum(row->cost.stall, tallies[PART_STALL]);
        row->cost.issue = tally_sum(row->cost.issue, tallies[PART_ISSUE]);
        struct gpu_link *link = step_link(explanation, step);
        if (link)
            link->stall = tally_sum(link->stall, tallies[PART_STALL]);
    }
    add_edge(explanation, wave, &walk, CAUSE_EXIT, step_end(end - 1), wave->end);
}
