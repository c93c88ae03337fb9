#include "gpu/analysis/diff/side_by_side.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

struct layout {
    const struct gpu_diff *diff;
    struct gpu_side_by_side *columns;
    uint32_t *pair_of_row[SIDES];
    uint32_t counts[SIDES]; /* of the rows with an instruction, which come first */
    uint32_t next[SIDES];   /* the row that each column goes on with */
};

/* The length of "v12", "s[4:7]" or the like at the start of `text`; 0 if there is no such register. */
static size_t register_length(const char *text)
{
    if (!*text || !strchr("vsa", *text))
        return 0;
    if (text[1] != '[') {
        size_t digits = strspn(text + 1, "0123456789");
        return digits > 0 ? 1 + digits : 0;
    }
    size_t inside = strspn(text + 2, "0123456789:");
    return text[2 + inside] == ']' ? 3 + inside : 0;
}

static bool differs_only_in_registers(const char *before, const char *after)
{
    bool starts_word = true;
    while (*before && *before == *after) {
        size_t lengths[SIDES] = {register_length(before), register_length(after)};
        bool is_register = starts_word && lengths[BEFORE] > 0 && lengths[AFTER] > 0;
        starts_word = !isalnum((unsigned char)*before) && *before != '_';
        before += is_register ? lengths[BEFORE] : 1;
        after += is_register ? lengths[AFTER] : 1;
    }
    return *before == *after;
}

static enum gpu_fate fate_in_place(const struct gpu_diff *diff, const uint32_t rows[SIDES])
{
    const char *before = diff->sides[BEFORE]->rows.items[rows[BEFORE]].instruction->text;
    const char *after = diff->sides[AFTER]->rows.items[rows[AFTER]].instruction->text;
    if (text_equal(before, after))
        return FATE_SAME;
    return differs_only_in_registers(before, after) ? FATE_RENAMED : FATE_CHANGED;
}

static bool has_next(const struct layout *layout, enum gpu_side side)
{
    return layout->next[side] < layout->counts[side];
}

static const struct gpu_pair *pair_of(const struct layout *layout, enum gpu_side side, uint32_t row)
{
    return &layout->diff->pairs.items[layout->pair_of_row[side][row]];
}

/* Whether the side's next row gets a line to itself. */
static bool stands_alone(const struct layout *layout, enum gpu_side side)
{
    if (!has_next(layout, side))
        return false;
    const struct gpu_pair *pair = pair_of(layout, side, layout->next[side]);
    return pair->moved || pair->rows[BEFORE] == GPU_NONE || pair->rows[AFTER] == GPU_NONE;
}

static struct gpu_code_part next_part(const struct layout *layout, enum gpu_side side)
{
    const struct gpu_row *row = &layout->diff->sides[side]->rows.items[layout->next[side]];
    return (struct gpu_code_part){row->loop, gpu_phase_of(row)};
}

static bool stays_in_stretch(const struct layout *layout, enum gpu_side side)
{
    if (layout->columns->stretches.count == 0 || !has_next(layout, side))
        return false;
    struct gpu_code_part current = ARRAY_LAST(&layout->columns->stretches)->parts[side];
    struct gpu_code_part next = next_part(layout, side);
    return current.loop == next.loop && current.phase == next.phase;
}

static bool begin_stretch(struct layout *layout)
{
    struct gpu_code_stretch stretch = {.first_line = (uint32_t)layout->columns->lines.count};
    for (enum gpu_side side = 0; side < SIDES; side++)
        if (has_next(layout, side))
            stretch.parts[side] = next_part(layout, side);
    return ARRAY_PUSH(&layout->columns->stretches, stretch);
}

static bool add_line(struct layout *layout, uint32_t before, uint32_t after, enum gpu_fate fate)
{
    struct gpu_side_by_side *columns = layout->columns;
    struct gpu_code_line line = {{before, after}, GPU_NONE, fate};
    struct gpu_code_stretch *stretch = ARRAY_LAST(&columns->stretches);
    for (enum gpu_side side = 0; side < SIDES; side++) {
        if (line.rows[side] == GPU_NONE)
            continue;
        columns->line_of_row[side][line.rows[side]] = (uint32_t)columns->lines.count;
        stretch->instructions[side]++;
        stretch->cycles[side] += gpu_diff_cycles(layout->diff, side, line.rows[side]);
        layout->next[side]++;
    }
    return ARRAY_PUSH(&columns->lines, line);
}

/* Adds a line, or a stretch. What stands alone at the end of a part comes first, so both sides turn together. */
static bool go_on(struct layout *layout)
{
    const uint32_t *next = layout->next;
    const bool is_alone[SIDES] = {stands_alone(layout, BEFORE), stands_alone(layout, AFTER)};
    const bool stays[SIDES] = {stays_in_stretch(layout, BEFORE), stays_in_stretch(layout, AFTER)};
    if (is_alone[BEFORE] && stays[BEFORE]) {
        bool has_moved = pair_of(layout, BEFORE, next[BEFORE])->moved;
        return add_line(layout, next[BEFORE], GPU_NONE, has_moved ? FATE_MOVED_AWAY : FATE_REMOVED);
    }
    if (is_alone[AFTER] && stays[AFTER]) {
        bool has_moved = pair_of(layout, AFTER, next[AFTER])->moved;
        return add_line(layout, GPU_NONE, next[AFTER], has_moved ? FATE_MOVED_HERE : FATE_ADDED);
    }
    if (stays[BEFORE] && stays[AFTER])
        return add_line(layout, next[BEFORE], next[AFTER], fate_in_place(layout->diff, next));
    return begin_stretch(layout);
}

static bool index_rows(struct layout *layout, enum gpu_side side)
{
    const struct gpu_diff *diff = layout->diff;
    size_t row_count = diff->sides[side]->rows.count;
    layout->pair_of_row[side] = calloc(row_count + 1, sizeof(uint32_t));
    layout->columns->line_of_row[side] = calloc(row_count + 1, sizeof(uint32_t));
    if (!layout->pair_of_row[side] || !layout->columns->line_of_row[side])
        return false;
    for (size_t row = 0; row < row_count; row++)
        layout->columns->line_of_row[side][row] = GPU_NONE;
    for (uint32_t pair = 0; pair < diff->pairs.count; pair++) {
        uint32_t row = diff->pairs.items[pair].rows[side];
        if (row == GPU_NONE)
            continue;
        layout->pair_of_row[side][row] = pair;
        layout->counts[side]++;
    }
    return true;
}

static void join_moved_lines(const struct gpu_diff *diff, struct gpu_side_by_side *columns)
{
    for (size_t i = 0; i < diff->pairs.count; i++) {
        const struct gpu_pair *pair = &diff->pairs.items[i];
        if (!pair->moved)
            continue;
        uint32_t from = columns->line_of_row[BEFORE][pair->rows[BEFORE]];
        uint32_t to = columns->line_of_row[AFTER][pair->rows[AFTER]];
        columns->lines.items[from].other_line = to;
        columns->lines.items[to].other_line = from;
    }
}

bool gpu_set_side_by_side(const struct gpu_diff *diff, struct gpu_side_by_side *columns)
{
    *columns = (struct gpu_side_by_side){0};
    struct layout layout = {.diff = diff, .columns = columns};
    bool ok = index_rows(&layout, BEFORE) && index_rows(&layout, AFTER);
    while (ok && (has_next(&layout, BEFORE) || has_next(&layout, AFTER)))
        ok = go_on(&layout);
    if (ok)
        join_moved_lines(diff, columns);
    free(layout.pair_of_row[BEFORE]);
    free(layout.pair_of_row[AFTER]);
    return ok;
}

void gpu_side_by_side_free(struct gpu_side_by_side *columns)
{
    free(columns->lines.items);
    free(columns->stretches.items);
    free(columns->line_of_row[BEFORE]);
    free(columns->line_of_row[AFTER]);
}
