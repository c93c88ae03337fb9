/* Reads the values of a Python result.
 *
 * It has no probe names, and copied Python can look like a value, so the script says which lines each probe gives.
 * Versions of XRT differ in the order of the probes, so the next line says which probe comes next. Probes that begin
 * with the same line are taken in the usual order: begin, each uC's in script order, end. */
#include "npu/results/python_body.h"

#include "base/text.h"

enum { MOST_LINES_BEFORE_PRINT = 8 };

/* The probes that can begin with one variable, or with one line of Python. */
struct opening {
    ARRAY(uint32_t) places; /* in the usual order, rising */
    size_t first_open;      /* those before it are all taken */
};

struct expected {
    uint32_t probe;
    bool is_taken;
};

struct reader {
    const struct aie_plan *plan;
    struct aie_python_body body;
    size_t line;                     /* the next one */
    ARRAY(struct expected) expected; /* the probes that give lines, in the usual order */
    struct map openings;
    uint32_t next;     /* the place after that of the last probe taken */
    bool end_is_vague; /* the end probe could have been at two places */
};

/* How the lines from the next one on fit a probe. */
struct fit {
    uint32_t place;
    size_t lines;
    bool is_whole;
};

static const char *line_at(const struct reader *reader, size_t line)
{
    return line < reader->body.lines.count ? reader->body.lines.items[line].text : "";
}

static const struct aie_probe *probe_at(const struct reader *reader, uint32_t place)
{
    return &reader->plan->script.probes.items[reader->expected.items[place].probe];
}

static const struct aie_block *block_at(const struct reader *reader, uint32_t place)
{
    return aie_block_of(&reader->plan->script, probe_at(reader, place));
}

static bool is_copied(const struct aie_statement *statement)
{
    return statement->action == AIE_DO_PRINT || statement->action == AIE_DO_PYTHON;
}

/* What the line assigns to `variable`, or NULL. */
static const char *assigned(const char *line, const char *variable)
{
    static const char equals[] = " = ";
    if (!text_starts(line, variable) || !text_starts(line + strlen(variable), equals))
        return NULL;
    return line + strlen(variable) + strlen(equals);
}

/* XRT sets these two names before a print() that uses them. */
static size_t skip_print_names(const struct reader *reader, size_t first)
{
    size_t line = first;
    while (line - first < MOST_LINES_BEFORE_PRINT &&
           (assigned(line_at(reader, line), "probename") || assigned(line_at(reader, line), "operation")))
        line++;
    return line;
}

/* Returns how many lines the statement gave at `line`. That may be none: newer XRT leaves out values that were not
 * written. `values` may be NULL. */
static size_t match_statement(const struct reader *reader, size_t line, const struct aie_statement *statement,
                              uint32_t *values)
{
    const char *text = statement->variable ? assigned(line_at(reader, line), statement->variable) : NULL;
    if (text && statement->scalar != AIE_NONE) {
        uint64_t value;
        if (!text_to_u64(text, &value) || (statement->slots == 1 && value > UINT32_MAX))
            return 0;
        if (values)
            values[statement->scalar] = (uint32_t)value;
        return 1;
    }
    if (!is_copied(statement))
        return text != NULL;
    size_t own = statement->action == AIE_DO_PRINT ? skip_print_names(reader, line) : line;
    return text_equal(line_at(reader, own), statement->text) ? own + 1 - line : 0;
}

static struct fit match_probe(const struct reader *reader, uint32_t place, uint32_t *values)
{
    const struct aie_block *block = block_at(reader, place);
    struct fit fit = {.place = place, .is_whole = true};
    for (size_t i = 0; i < block->statement_count; i++) {
        const struct aie_statement *statement = aie_statement_at(&reader->plan->script, block, i);
        size_t lines = match_statement(reader, reader->line + fit.lines, statement, values);
        fit.lines += lines;
        fit.is_whole &= lines > 0 || !(statement->variable || is_copied(statement));
    }
    return fit;
}

static bool add_opening(struct reader *reader, const char *key)
{
    struct map_entry *entry = map_put(&reader->openings, key, strlen(key));
    if (entry && !entry->value)
        entry->value = arena_alloc(&reader->openings.keys, sizeof(struct opening));
    struct opening *opening = entry ? entry->value : NULL;
    return opening && ARRAY_PUSH(&opening->places, (uint32_t)reader->expected.count);
}

/* One that did not fire may give only its Python, so that can open it too. */
static bool expect_probe(struct reader *reader, uint32_t probe)
{
    const struct aie_script *script = &reader->plan->script;
    const struct aie_block *block = aie_block_of(script, &script->probes.items[probe]);
    const char *variable = NULL, *python = NULL;
    for (size_t i = 0; i < block->statement_count && !python; i++) {
        const struct aie_statement *statement = aie_statement_at(script, block, i);
        python = is_copied(statement) ? statement->text : NULL;
        variable = variable ? variable : statement->variable;
    }
    if (!variable && !python)
        return true;
    if (variable && !add_opening(reader, variable))
        return false;
    if (python && !add_opening(reader, python))
        return false;
    return ARRAY_PUSH(&reader->expected, (struct expected){probe, false});
}

enum stage { STAGE_BEGIN, STAGE_PLACES, STAGE_END, STAGE_COUNT };

static enum stage stage_of(enum aie_probe_type type)
{
    if (type == AIE_BEGIN)
        return STAGE_BEGIN;
    return type == AIE_END ? STAGE_END : STAGE_PLACES;
}

static bool expect_probes(struct reader *reader)
{
    const struct aie_plan *plan = reader->plan;
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
        for (size_t i = 0; i < plan->script.probes.count; i++) {
            const struct aie_probe *probe = &plan->script.probes.items[plan->order[i]];
            bool is_due = !probe->dropped && stage_of(aie_block_of(&plan->script, probe)->type) == stage;
            if (is_due && !expect_probe(reader, plan->order[i]))
                return false;
        }
    }
    return true;
}

static struct opening *find_opening(const struct reader *reader, size_t line)
{
    const char *text = line_at(reader, line);
    struct opening *opening = map_get(&reader->openings, text, strlen(text));
    return opening ? opening : map_get(&reader->openings, text, strcspn(text, " "));
}

/* The probe that the next line opens: the nearest after the last one taken, or else the first. AIE_NONE if none. */
static uint32_t opened_place(const struct reader *reader)
{
    struct opening *opening = find_opening(reader, reader->line);
    if (!opening)
        opening = find_opening(reader, skip_print_names(reader, reader->line));
    if (!opening)
        return AIE_NONE;
    const uint32_t *places = opening->places.items;
    size_t nearest, count = opening->places.count;
    PARTITION_POINT(nearest, count, i, places[i] < reader->next);
    if (nearest < count && !reader->expected.items[places[nearest]].is_taken)
        return places[nearest];
    while (opening->first_open < count && reader->expected.items[places[opening->first_open]].is_taken)
        opening->first_open++;
    return opening->first_open < count ? places[opening->first_open] : AIE_NONE;
}

static struct fit try_place(const struct reader *reader, uint32_t place)
{
    if (place >= reader->expected.count || reader->expected.items[place].is_taken)
        return (struct fit){.place = AIE_NONE};
    return match_probe(reader, place, NULL);
}

static struct fit better(struct fit first, struct fit second)
{
    if (first.lines != second.lines)
        return first.lines > second.lines ? first : second;
    return second.is_whole && !first.is_whole ? second : first;
}

/* Where one uC's probes give way to the next one's, the end probe may come in between. */
static bool may_follow_end(const struct reader *reader, uint32_t place)
{
    uint32_t last = (uint32_t)reader->expected.count - 1;
    if (place == last || block_at(reader, last)->type != AIE_END || reader->next == 0)
        return false;
    return probe_at(reader, reader->next - 1)->uc != probe_at(reader, place)->uc;
}

/* AIE_NONE if no probe gives the next line. */
static uint32_t choose_place(struct reader *reader)
{
    uint32_t opened = opened_place(reader);
    if (opened == reader->next && !may_follow_end(reader, opened))
        return opened;
    struct fit best = better(try_place(reader, reader->next), try_place(reader, opened));
    if (best.lines == 0)
        return AIE_NONE;
    if (!may_follow_end(reader, best.place))
        return best.place;
    struct fit end = try_place(reader, (uint32_t)reader->expected.count - 1);
    reader->end_is_vague |= end.is_whole && best.is_whole && end.lines == best.lines;
    return better(best, end).place;
}

/* False if no probe gives the next line. */
static bool take_probe(struct reader *reader, uint32_t *values)
{
    uint32_t place = choose_place(reader);
    if (place == AIE_NONE)
        return false;
    struct expected *expected = &reader->expected.items[place];
    size_t lines = match_probe(reader, place, values + reader->plan->first_values[expected->probe]).lines;
    expected->is_taken = true;
    reader->line += lines;
    reader->next = place + 1;
    return lines > 0;
}

static void warn_of_guesses(const struct aie_result *result, const struct reader *reader)
{
    size_t absent = 0;
    for (uint32_t place = 0; place < reader->expected.count; place++) {
        const struct aie_block *block = block_at(reader, place);
        bool has_values = stage_of(block->type) == STAGE_PLACES && block->scalar_count > 0;
        absent += has_values && !reader->expected.items[place].is_taken;
    }
    if (absent > 0)
        warn(result->warnings, "LAYERS_GUESSED",
             "%s lacks %zu probes of its script, and a Python result does not say which; as a guess, they are the last",
             result->name, absent);
    if (reader->end_is_vague)
        warn(result->warnings, "LAYERS_GUESSED",
             "%s: its end probe has the same variables as other probes, and a Python result does not say which is "
             "which; as a guess, it comes last. Give it variables of its own",
             reader->plan->script.name);
}

static bool take_values(const struct aie_result *result, struct reader *reader, uint32_t *values, tks_error *error)
{
    const struct aie_plan *plan = reader->plan;
    if (!aie_metadata_equal(&reader->body.metadata, &plan->metadata))
        return fail(error, TKS_ERROR_INPUT, "%s was not made by %s: their counter metadata differ", result->name,
                    plan->script.name);
    if (!expect_probes(reader))
        return fail_memory(error);
    while (reader->line < reader->body.lines.count)
        if (!take_probe(reader, values))
            return fail(error, TKS_ERROR_INPUT,
                        "%s:%zu: the result is damaged, or was not made by %s: `%.80s` is unexpected", result->name,
                        reader->body.lines.items[reader->line].number, plan->script.name,
                        line_at(reader, reader->line));
    warn_of_guesses(result, reader);
    return true;
}

bool aie_read_python(const struct aie_result *result, struct aie_plan *plan, uint32_t *values, tks_error *error)
{
    struct reader reader = {.plan = plan};
    bool ok = aie_python_body_read(result, &reader.body, error) && take_values(result, &reader, values, error);
    for (size_t i = 0; i < reader.openings.capacity; i++) {
        const struct opening *opening = reader.openings.entries[i].key ? reader.openings.entries[i].value : NULL;
        if (opening)
            free(opening->places.items);
    }
    map_free(&reader.openings);
    free(reader.expected.items);
    aie_python_body_free(&reader.body);
    return ok;
}
