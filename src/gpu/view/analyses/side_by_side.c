/* The queries of the section "Side by side": an outline of all lines, and the text of those on the screen. */
#include "gpu/report/report.h"
#include "gpu/view/analyses/analysis.h"
#include "gpu/view/queries.h"

#include <math.h>
#include <string.h>

enum { MAX_LINES_ASKED = 1000 };

static const char *const side_keys[SIDES] = {"before", "after"};

struct writer {
    struct json_writer *json;
    struct page texts;
    const struct analysis *analysis;
    size_t version; /* of the baseline, from 1 */
    const struct gpu_diff *diff;
    const struct gpu_side_by_side *columns;
};

/* Leaves `diff` NULL if there is nothing to compare. False if the request names a baseline that was not given. */
static bool begin_reply(struct writer *writer, struct request *request)
{
    const struct analysis *analysis = request->analysis;
    *writer = (struct writer){.json = &request->json, .analysis = analysis};
    if (!analysis || analysis->baseline_count == 0)
        return true;
    writer->version = request_index(request, "version", analysis->baseline_count);
    if (writer->version == 0 || writer->version > analysis->baseline_count)
        return refuse_request(request);
    writer->diff = analysis_diff_against(analysis, writer->version);
    if (writer->diff)
        writer->columns = &analysis->columns[writer->version - 1];
    return true;
}

static bool end_reply(struct writer *writer, struct request *request)
{
    bool out_of_memory = writer->texts.failed;
    page_free(&writer->texts);
    if (out_of_memory)
        return fail_memory(request->error);
    return true;
}

static void write_fates(struct writer *writer)
{
    static const char letters[] = {
        [FATE_SAME] = '=',    [FATE_RENAMED] = 'r',    [FATE_CHANGED] = '~',   [FATE_ADDED] = '+',
        [FATE_REMOVED] = '-', [FATE_MOVED_AWAY] = '<', [FATE_MOVED_HERE] = '>'};
    size_t count = writer->columns->lines.count;
    char *fates = arena_alloc(&writer->texts.arena, count + 1);
    writer->texts.failed |= !fates;
    for (size_t i = 0; fates && i < count; i++)
        fates[i] = letters[writer->columns->lines.items[i].fate];
    jw_string(writer->json, "fates", fates);
}

static void write_part(struct writer *writer, const struct gpu_code_stretch *stretch, enum gpu_side side)
{
    if (stretch->instructions[side] == 0)
        return;
    struct json_writer *json = writer->json;
    const struct gpu_explanation *explanation = writer->diff->sides[side];
    struct gpu_code_part part = stretch->parts[side];
    const struct gpu_loop *loop = part.loop != GPU_NONE ? &explanation->loops.items[part.loop] : NULL;
    bool is_per_iteration = loop && gpu_row_in_main_loop(writer->diff, side, loop->header);
    jw_object(json, side_keys[side]);
    jw_string(json, "title", page_code_part(&writer->texts, explanation, part.loop, part.phase));
    jw_bool(json, "isMain", loop && gpu_loop_holds(explanation, explanation->main_loop, loop->header));
    jw_u64(json, "instructions", stretch->instructions[side]);
    jw_double(json, "cycles", stretch->cycles[side]);
    jw_string(json, "per", is_per_iteration ? "iteration" : "wave");
    if (side == AFTER && loop)
        analysis_write_link(json, writer->analysis, loop->header, loop->typical);
    else if (side == AFTER)
        analysis_write_link(json, writer->analysis, GPU_NONE, explanation->longest_of_phase[part.phase]);
    jw_end_object(json);
}

static void write_stretches(struct writer *writer)
{
    struct json_writer *json = writer->json;
    jw_array(json, "stretches");
    for (size_t i = 0; i < writer->columns->stretches.count; i++) {
        const struct gpu_code_stretch *stretch = &writer->columns->stretches.items[i];
        jw_object(json, NULL);
        jw_u64(json, "line", stretch->first_line);
        write_part(writer, stretch, BEFORE);
        write_part(writer, stretch, AFTER);
        jw_end_object(json);
    }
    jw_end_array(json);
}

static void write_origins(struct writer *writer)
{
    jw_object(writer->json, "origins");
    for (enum gpu_side side = 0; side < SIDES; side++)
        jw_string(writer->json, side_keys[side], page_origin(&writer->texts, writer->diff->sides[side]));
    jw_end_object(writer->json);
}

/* That of the longest, so that the columns line up. */
static size_t address_length(struct writer *writer)
{
    size_t longest = 0;
    for (enum gpu_side side = 0; side < SIDES; side++) {
        const struct gpu_explanation *explanation = writer->diff->sides[side];
        for (uint32_t row = 0; row < explanation->rows.count; row++) {
            size_t length = strlen(page_address(&writer->texts, explanation, row));
            longest = MAX(longest, length);
        }
    }
    return longest;
}

/* NULL if there is something to show. */
static const char *why_not_shown(struct writer *writer)
{
    const struct analysis *analysis = writer->analysis;
    if (writer->diff && isnan(writer->diff->similarity))
        return "The instructions of a side are not known. Give their code with --code-objects or --listing.";
    if (writer->diff)
        return NULL;
    if (!analysis->explanation)
        return analysis->failure.message;
    if (analysis->no_diff.status)
        return page_format(&writer->texts, BASELINE_UNUSABLE "%s", analysis->no_diff.message);
    if (analysis->baseline_count == 0)
        return BASELINE_MISSING;
    bool is_last = writer->version == analysis->baseline_count;
    const struct gpu_diff *diff = is_last ? &analysis->diff : &analysis->older_diffs[writer->version - 1];
    return diff->why_not ? diff->why_not : "That version lacks this kernel.";
}

static void write_outline(struct writer *writer)
{
    jw_object(writer->json, "outline");
    jw_double(writer->json, "work", writer->diff->work);
    jw_u64(writer->json, "addressLength", address_length(writer));
    write_origins(writer);
    write_fates(writer);
    write_stretches(writer);
    jw_end_object(writer->json);
}

bool query_aligned_outline(struct request *request)
{
    struct writer writer;
    if (!begin_reply(&writer, request))
        return false;
    if (!writer.analysis)
        return true;
    jw_u64(writer.json, "versions", writer.analysis->baseline_count);
    const char *why_not = why_not_shown(&writer);
    if (why_not)
        jw_string(writer.json, "whyNot", why_not);
    else
        write_outline(&writer);
    return end_reply(&writer, request);
}

static void write_instruction(struct writer *writer, enum gpu_side side, uint32_t row)
{
    if (row == GPU_NONE)
        return;
    struct json_writer *json = writer->json;
    const struct gpu_explanation *explanation = writer->diff->sides[side];
    jw_object(json, side_keys[side]);
    jw_string(json, "address", page_address(&writer->texts, explanation, row));
    jw_string(json, "text", explanation->rows.items[row].instruction->text);
    jw_string(json, "source", page_row_source(&writer->texts, explanation, row));
    jw_double(json, "cycles", gpu_diff_cycles(writer->diff, side, row));
    jw_end_object(json);
}

static void write_line(struct writer *writer, size_t index)
{
    struct json_writer *json = writer->json;
    const struct gpu_diff *diff = writer->diff;
    const struct gpu_code_line *line = &writer->columns->lines.items[index];
    uint32_t rows[SIDES] = {line->rows[BEFORE], line->rows[AFTER]};
    jw_object(json, NULL);
    jw_u64(json, "line", index);
    write_instruction(writer, BEFORE, rows[BEFORE]);
    write_instruction(writer, AFTER, rows[AFTER]);
    if (line->other_line != GPU_NONE) {
        enum gpu_side other = line->fate == FATE_MOVED_HERE ? BEFORE : AFTER;
        rows[other] = writer->columns->lines.items[line->other_line].rows[other];
        jw_object(json, "moved");
        jw_u64(json, "line", line->other_line);
        jw_string(json, "address", page_address(&writer->texts, diff->sides[other], rows[other]));
        jw_string(json, "text", diff->sides[other]->rows.items[rows[other]].instruction->text);
        jw_end_object(json);
    }
    /* A moved instruction has two lines, and its change counts once. */
    if (line->fate != FATE_MOVED_AWAY)
        jw_double(json, "change",
                  gpu_diff_cycles(diff, AFTER, rows[AFTER]) - gpu_diff_cycles(diff, BEFORE, rows[BEFORE]));
    if (rows[AFTER] != GPU_NONE)
        analysis_write_link(json, writer->analysis, rows[AFTER], diff->sides[AFTER]->rows.items[rows[AFTER]].worst);
    jw_end_object(json);
}

bool query_aligned_lines(struct request *request)
{
    struct writer writer;
    if (!begin_reply(&writer, request))
        return false;
    size_t count = request_list_length(request, "lines");
    if (!writer.diff || count > MAX_LINES_ASKED)
        return refuse_request(request);
    for (size_t i = 0; i < count; i++)
        if (request_list_index(request, "lines", i, SIZE_MAX) >= writer.columns->lines.count)
            return refuse_request(request);
    jw_array(writer.json, "lines");
    for (size_t i = 0; i < count; i++)
        write_line(&writer, request_list_index(request, "lines", i, 0));
    jw_end_array(writer.json);
    return end_reply(&writer, request);
}

bool query_aligned_line_of(struct request *request)
{
    struct writer writer;
    if (!begin_reply(&writer, request))
        return false;
    size_t row = request_index(request, "row", SIZE_MAX);
    if (!writer.diff || row >= writer.diff->sides[BEFORE]->rows.count)
        return refuse_request(request);
    if (writer.columns->line_of_row[BEFORE][row] != GPU_NONE)
        jw_u64(writer.json, "line", writer.columns->line_of_row[BEFORE][row]);
    return true;
}
