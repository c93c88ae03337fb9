/* Where two runs differ: by instruction, loop and source line. */
#include "base/map.h"
#include "gpu/analysis/diff/diff.h"
#include "os/folder.h"

#include <math.h>
#include <string.h>

bool gpu_row_in_main_loop(const struct gpu_diff *diff, enum gpu_side side, uint32_t row)
{
    return diff->per_iteration && row != GPU_NONE &&
           gpu_loop_holds(diff->sides[side], diff->sides[side]->main_loop, row);
}

double gpu_diff_cycles(const struct gpu_diff *diff, enum gpu_side side, uint32_t row)
{
    if (row == GPU_NONE)
        return 0;
    return (double)row_total(&diff->sides[side]->rows.items[row]).cycles /
           (gpu_row_in_main_loop(diff, side, row) ? gpu_diff_units(diff, side)
                                                  : (double)diff->sides[side]->waves.count);
}

bool gpu_pair_in_main_loop(const struct gpu_diff *diff, const struct gpu_pair *pair)
{
    return gpu_row_in_main_loop(diff, BEFORE, pair->rows[BEFORE]) ||
           gpu_row_in_main_loop(diff, AFTER, pair->rows[AFTER]);
}

/* Cycles per iteration and per wave cannot be set against each other. */
static bool split_crossing_pairs(struct gpu_diff *diff)
{
    gpu_pairs kept = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < diff->pairs.count; i++) {
        struct gpu_pair pair = diff->pairs.items[i];
        if (pair.rows[BEFORE] != GPU_NONE && pair.rows[AFTER] != GPU_NONE &&
            gpu_row_in_main_loop(diff, BEFORE, pair.rows[BEFORE]) !=
                gpu_row_in_main_loop(diff, AFTER, pair.rows[AFTER])) {
            ok = ARRAY_PUSH(&kept, (struct gpu_pair){.rows = {pair.rows[BEFORE], GPU_NONE}});
            pair.rows[BEFORE] = GPU_NONE;
        }
        ok = ok && ARRAY_PUSH(&kept, pair);
    }
    free(diff->pairs.items);
    diff->pairs = kept;
    return ok;
}

/* Boyer and Moore's count: if anything has most of the votes, it is `choice`. */
struct majority {
    uint32_t choice, lead;
};

static void vote(struct majority *majority, uint32_t choice)
{
    majority->choice = majority->lead ? majority->choice : choice;
    majority->lead = majority->choice == choice ? majority->lead + 1 : majority->lead - 1;
}

/* Each loop goes with the one that holds most of its instructions' partners. */
static bool pair_loops(struct gpu_diff *diff)
{
    const struct gpu_explanation *before = diff->sides[BEFORE], *after = diff->sides[AFTER];
    struct majority *votes = calloc(after->loops.count + 1, sizeof *votes);
    bool *taken = calloc(before->loops.count + 1, sizeof *taken), ok = votes && taken;
    for (size_t i = 0; ok && i < diff->pairs.count; i++) {
        const uint32_t *rows = diff->pairs.items[i].rows;
        uint32_t from = rows[BEFORE] != GPU_NONE ? before->rows.items[rows[BEFORE]].loop : GPU_NONE;
        uint32_t to = rows[AFTER] != GPU_NONE ? after->rows.items[rows[AFTER]].loop : GPU_NONE;
        if (from != GPU_NONE && to != GPU_NONE)
            vote(&votes[to], from);
    }
    if (ok && diff->per_iteration)
        taken[before->main_loop] = true;
    for (uint32_t loop = 0; ok && loop < after->loops.count; loop++) {
        uint32_t partner = diff->per_iteration && loop == after->main_loop  ? before->main_loop
                           : votes[loop].lead && !taken[votes[loop].choice] ? votes[loop].choice
                                                                            : GPU_NONE;
        if (partner != GPU_NONE)
            taken[partner] = true;
        ok = ARRAY_PUSH(&diff->loops, (struct gpu_loop_pair){{partner, loop}});
    }
    for (uint32_t loop = 0; ok && loop < before->loops.count; loop++)
        ok = taken[loop] || ARRAY_PUSH(&diff->loops, (struct gpu_loop_pair){{loop, GPU_NONE}});
    free(votes);
    free(taken);
    return ok;
}

static int largest_change_first(const void *left, const void *right)
{
    const struct gpu_line_change *a = left, *b = right;
    int order = COMPARE(b->in_main_loop, a->in_main_loop);
    order =
        order ? order : COMPARE(fabs(b->cycles[AFTER] - b->cycles[BEFORE]), fabs(a->cycles[AFTER] - a->cycles[BEFORE]));
    order = order ? order : strcmp(a->source->file, b->source->file);
    return order ? order : COMPARE(a->source->line, b->source->line);
}

static const tks_source_frame *source_of(const struct gpu_diff *diff, enum gpu_side side, uint32_t row)
{
    const tks_gpu_instruction *instruction = row != GPU_NONE ? diff->sides[side]->rows.items[row].instruction : NULL;
    return instruction ? instruction->source : NULL;
}

/* Builds lie in different folders, so a file goes by its name. */
static uint32_t *line_index(struct map *indexes, const tks_source_frame *source, bool in_main_loop)
{
    const char *file = path_name(source->file);
    uint64_t key[] = {hash_bytes(0, file, strlen(file)), (uint64_t)source->line, in_main_loop};
    return map_index(indexes, key, sizeof key);
}

struct line_pairing {
    struct map indexes; /* of the diff's lines */
    struct map firsts;  /* the first row before of each line, which keeps the line's votes */
    struct majority *votes;
};

static uint32_t add_line(struct gpu_diff *diff, struct line_pairing *pairing, enum gpu_side side, uint32_t row)
{
    struct gpu_line_change line = {source_of(diff, side, row), .in_main_loop = gpu_row_in_main_loop(diff, side, row),
                                   .rows = {GPU_NONE, GPU_NONE}};
    uint32_t *index = line_index(&pairing->indexes, line.source, line.in_main_loop);
    if (index && *index == GPU_NONE && ARRAY_PUSH(&diff->lines, line))
        *index = (uint32_t)diff->lines.count - 1;
    return index ? *index : GPU_NONE;
}

static struct majority *votes_of(const struct gpu_diff *diff, struct line_pairing *pairing, uint32_t row)
{
    uint32_t *first =
        line_index(&pairing->firsts, source_of(diff, BEFORE, row), gpu_row_in_main_loop(diff, BEFORE, row));
    if (!first)
        return NULL;
    if (*first == GPU_NONE)
        *first = row;
    return &pairing->votes[*first];
}

static void add_to_line(const struct gpu_diff *diff, struct gpu_line_change *line, enum gpu_side side, uint32_t row)
{
    double cycles = gpu_diff_cycles(diff, side, row);
    line->cycles[side] += cycles;
    if (line->rows[side] == GPU_NONE || cycles > gpu_diff_cycles(diff, side, line->rows[side]))
        line->rows[side] = row;
}

/* An edit moves lines, so a line before counts towards the line after that has most of its instructions' partners. */
static bool add_side(struct gpu_diff *diff, struct line_pairing *pairing, enum gpu_side side)
{
    for (size_t i = 0; i < diff->pairs.count; i++) {
        const uint32_t *rows = diff->pairs.items[i].rows;
        if (!source_of(diff, side, rows[side]))
            continue;
        struct majority unused = {0};
        struct majority *votes =
            source_of(diff, BEFORE, rows[BEFORE]) ? votes_of(diff, pairing, rows[BEFORE]) : &unused;
        if (!votes)
            return false;
        uint32_t line = side == BEFORE && votes->lead ? votes->choice : add_line(diff, pairing, side, rows[side]);
        if (line >= diff->lines.count)
            return false;
        if (side == AFTER)
            vote(votes, line);
        add_to_line(diff, &diff->lines.items[line], side, rows[side]);
    }
    return true;
}

static bool pair_lines(struct gpu_diff *diff)
{
    if (!diff->sides[BEFORE]->lines.count || !diff->sides[AFTER]->lines.count)
        return true;
    struct line_pairing pairing = {.votes = calloc(diff->sides[BEFORE]->rows.count, sizeof *pairing.votes)};
    bool ok = pairing.votes && add_side(diff, &pairing, AFTER) && add_side(diff, &pairing, BEFORE);
    ARRAY_SORT(&diff->lines, largest_change_first);
    map_free(&pairing.indexes);
    map_free(&pairing.firsts);
    free(pairing.votes);
    return ok;
}

bool gpu_compare_code(struct gpu_diff *diff)
{
    return split_crossing_pairs(diff) && pair_loops(diff) && pair_lines(diff);
}
