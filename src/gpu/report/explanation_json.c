/* An explanation as JSON. docs/analysis.md lists the members. */
#include "gpu/report/json.h"
#include "gpu/report/report.h"

#include <math.h>

static void write_tally(struct json_writer *json, struct gpu_tally tally)
{
    jw_i64(json, "cycles", tally.cycles);
    jw_i64(json, "exposed", tally.exposed);
}

static void write_row_members(struct json_writer *json, const struct gpu_row *row)
{
    const tks_gpu_instruction *instruction = row->instruction;
    if (instruction) {
        jw_u64(json, "code_object", instruction->function->code_object);
        jw_u64(json, "vaddr", instruction->address);
    } else {
        jw_string(json, "code_object", NULL);
        jw_string(json, "vaddr", NULL);
        jw_string(json, "category", tks_gpu_category_name(row->category));
    }
    jw_string(json, "instruction", instruction ? instruction->text : NULL);
    write_json_line(json, instruction ? instruction->source : NULL);
}

void write_row_json(struct json_writer *json, const char *key, const struct gpu_explanation *explanation, uint32_t row)
{
    if (row == GPU_NONE) {
        jw_string(json, key, NULL);
        return;
    }
    jw_object(json, key);
    write_row_members(json, &explanation->rows.items[row]);
    jw_end_object(json);
}

static void write_place_members(struct json_writer *json, const struct gpu_explanation *explanation,
                                struct gpu_place place)
{
    const struct gpu_wave *wave = &explanation->waves.items[place.wave];
    jw_u64(json, "se", wave->engine);
    jw_u64(json, "cu", wave->cu);
    jw_u64(json, "simd", wave->simd);
    jw_u64(json, "slot", wave->slot);
    jw_i64(json, "begin", place.begin);
    jw_i64(json, "end", place.end);
}

static void write_place(struct json_writer *json, const char *key, const struct gpu_explanation *explanation,
                        struct gpu_place place)
{
    if (key && place_cycles(place) == 0) {
        jw_string(json, key, NULL);
        return;
    }
    jw_object(json, key);
    write_place_members(json, explanation, place);
    jw_end_object(json);
}

static void write_spread(struct json_writer *json, const struct spread *spread)
{
    jw_i64(json, "min", spread->least);
    jw_i64(json, "p10", spread->p10);
    jw_i64(json, "median", spread->median);
    jw_i64(json, "p90", spread->p90);
    jw_i64(json, "max", spread->most);
    jw_double(json, "stddev", spread->deviation);
}

static void write_causes(struct json_writer *json, const int64_t causes[CAUSE_COUNT])
{
    jw_object(json, "causes");
    for (size_t cause = 0; cause < CAUSE_COUNT; cause++)
        jw_i64(json, gpu_causes[cause].key, causes[cause]);
    jw_end_object(json);
}

static void write_index(struct json_writer *json, const char *key, uint32_t index)
{
    jw_known(json, key, index != GPU_NONE ? (int64_t)index : -1);
}

void write_loop_json(struct json_writer *json, const struct gpu_explanation *explanation, uint32_t index)
{
    const struct gpu_loop *loop = &explanation->loops.items[index];
    jw_u64(json, "loop", index);
    write_index(json, "parent", loop->parent);
    jw_u64(json, "depth", loop->depth);
    jw_bool(json, "main", index == explanation->main_loop);
    write_row_members(json, &explanation->rows.items[loop->header]);
    jw_u64(json, "first_vaddr", explanation->rows.items[loop->first].instruction->address);
    jw_u64(json, "last_vaddr", explanation->rows.items[loop->last].instruction->address);
    jw_u64(json, "waves", loop->waves.count);
    jw_i64(json, "entries", loop->entries);
    jw_i64(json, "iterations", loop->iterations);
    jw_i64(json, "instructions", loop->sums.instructions);
    jw_i64(json, "cycles", loop->sums.cycles);
    jw_double(json, "share", ratio(loop->sums.cycles, explanation->total.cycles));
    jw_double(json, "cycles_per_iteration", ratio(loop->sums.cycles, loop->iterations));
    write_spread(json, &loop->spread);
    jw_i64(json, "matrix_instructions", loop->sums.matrix_instructions);
    jw_i64(json, "unknown_matrix_instructions", loop->sums.unknown_matrix_instructions);
    jw_i64(json, "matrix_cycles", loop->sums.matrix_cycles);
    jw_double(json, "mfma_efficiency_per_wave", gpu_matrix_efficiency(loop, loop->sums.cycles));
    jw_double(json, "mfma_efficiency_per_simd", gpu_matrix_efficiency(loop, loop->simd_cycles));
    write_bound_json(json, explanation, &loop->bound);
    write_causes(json, loop->sums.causes);
    write_place(json, "typical", explanation, loop->typical);
    jw_array(json, "outlier_iterations");
    for (size_t i = 0;
         i < GPU_OUTLIERS && gpu_is_outlier((double)place_cycles(loop->slowest[i]), (double)loop->spread.median); i++)
        write_place(json, NULL, explanation, loop->slowest[i]);
    jw_end_array(json);
    jw_array(json, "outlier_waves");
    for (size_t i = 0; i < MIN(loop->waves.count, GPU_OUTLIERS); i++)
        if (gpu_is_outlier(ratio(loop->waves.items[i].cycles, loop->waves.items[i].iterations),
                           (double)loop->spread.median))
            write_place(json, NULL, explanation, loop->waves.items[i].place);
    jw_end_array(json);
}

typedef void item_writer(struct json_writer *json, const struct gpu_explanation *explanation, uint32_t index);

static void write_list(struct json_writer *json, const char *key, const struct gpu_explanation *explanation,
                       size_t count, item_writer *write)
{
    jw_array(json, key);
    for (uint32_t i = 0; i < count; i++) {
        jw_object(json, NULL);
        write(json, explanation, i);
        jw_end_object(json);
    }
    jw_end_array(json);
}

void write_head_json(struct json_writer *json, const struct gpu_explanation *explanation)
{
    tks_gpu_summary summary = explanation->summary;
    summary.why_empty = explanation->why_empty;
    write_dispatch_json(json, &summary);
    jw_known(json, "gpu_node", explanation->gpu_node ? (int64_t)explanation->gpu_node : -1);
    jw_u64(json, "traced_waves", explanation->waves.count);
    jw_i64(json, "wave_cycles", explanation->total.cycles);
    jw_i64(json, "untraced_waves", explanation->silent_waves);
    jw_i64(json, "untraced_wave_cycles", explanation->silent_cycles);
}

void write_loops_json(struct json_writer *json, const struct gpu_explanation *explanation)
{
    write_head_json(json, explanation);
    write_list(json, "rows", explanation, explanation->loops.count, write_loop_json);
}

static void write_cause(struct json_writer *json, const struct gpu_explanation *explanation, uint32_t cause)
{
    jw_string(json, "cause", gpu_causes[cause].key);
    write_tally(json, explanation->budget[cause]);
    jw_double(json, "share", ratio(explanation->budget[cause].cycles, explanation->total.cycles));
}

static void write_phase(struct json_writer *json, const struct gpu_explanation *explanation, uint32_t phase)
{
    jw_string(json, "phase", gpu_phases[phase].key);
    jw_i64(json, "cycles", explanation->phases[phase].cycles);
    write_causes(json, explanation->phases[phase].causes);
}

static void write_finding(struct json_writer *json, const struct gpu_explanation *explanation, uint32_t index)
{
    const struct gpu_finding *finding = &explanation->findings.items[index];
    jw_string(json, "finding", finding->key);
    jw_string(json, "title", finding->title);
    jw_string(json, "severity", gpu_severities[finding->severity]);
    write_tally(json, finding->cost);
    jw_double(json, "share", ratio(finding->cost.cycles, finding->whole));
    jw_string(json, "share_of", finding->whole_name);
    bool has_loop = explanation->main_loop != GPU_NONE;
    jw_double(json, "gain_at_most_percent", finding->fix && has_loop ? 100 * finding->gain : NAN);
    jw_double(json, "wave_gain_at_most_percent", finding->fix ? 100 * finding->weight : NAN);
    jw_string(json, "gain_if", finding->fix);
    jw_string(json, "gain_limited_by", finding->gain_limit);
    jw_string(json, "detail", finding->detail);
    jw_string(json, "advice", finding->advice);
    write_place(json, "place", explanation, finding->place);
    jw_array(json, "evidence");
    for (const struct gpu_evidence *evidence = finding->evidence;
         evidence != finding->evidence + finding->evidence_count; evidence++) {
        jw_object(json, NULL);
        write_row_members(json, &explanation->rows.items[evidence->row]);
        write_tally(json, evidence->cost);
        write_row_json(json, "because_of", explanation, evidence->producer);
        jw_string(json, "note", evidence->note);
        jw_end_object(json);
    }
    jw_end_array(json);
}

static void write_charged(struct json_writer *json, struct gpu_tally total, struct gpu_tally charged)
{
    write_tally(json, total);
    jw_i64(json, "hidden", total.cycles - total.exposed);
    jw_i64(json, "caused", charged.cycles);
    jw_i64(json, "caused_exposed", charged.exposed);
}

static void write_instruction(struct json_writer *json, const struct gpu_explanation *explanation, uint32_t index)
{
    const struct gpu_row *row = &explanation->rows.items[index];
    write_row_members(json, row);
    write_index(json, "loop", row->loop);
    jw_i64(json, "hits", row->hits);
    jw_i64(json, "gap", row->cost.gap.cycles);
    jw_i64(json, "stall", row->cost.stall.cycles);
    jw_i64(json, "issue", row->cost.issue.cycles);
    write_charged(json, row_total(row), row->cost.charged);
    write_spread(json, &row->spread);
    jw_i64(json, "bubble", row->cost.bubble);
    jw_known(json, "matrix_cycles", row->kind == KIND_MATRIX && !row->matrix_cycles ? -1 : (int64_t)row->matrix_cycles);
}

static void write_line(struct json_writer *json, const struct gpu_explanation *explanation, uint32_t index)
{
    const struct gpu_group *line = &explanation->lines.items[index];
    write_json_line(json, line->source);
    write_charged(json, line->total, line->charged);
}

static void write_call_site(struct json_writer *json, const struct gpu_explanation *explanation, uint32_t index)
{
    const struct gpu_group *site = &explanation->call_sites.items[index];
    write_json_line(json, site->source);
    jw_string(json, "callee", site->callee[0] ? site->callee : NULL);
    write_charged(json, site->total, site->charged);
}

static void write_wait(struct json_writer *json, const struct gpu_explanation *explanation, uint32_t index)
{
    const struct gpu_link *link = &explanation->links.items[index];
    write_row_members(json, &explanation->rows.items[link->waiter]);
    write_row_json(json, "producer", explanation, link->producer);
    jw_string(json, "cause", gpu_causes[link->cause].key);
    jw_i64(json, "count", link->count);
    jw_i64(json, "uncertain", link->uncertain);
    write_tally(json, link->stall);
    jw_i64(json, "bubble", link->bubble);
    jw_double(json, "lead_instructions", link->lead_instructions / (double)link->count);
    jw_double(json, "lead_cycles", link->lead_cycles / (double)link->count);
    write_place(json, "longest", explanation, link->worst);
}

static void write_barrier(struct json_writer *json, const struct gpu_explanation *explanation, uint32_t index)
{
    const struct gpu_barrier *barrier = &explanation->barriers.items[index];
    const struct gpu_row *row = &explanation->rows.items[barrier->row];
    write_row_members(json, row);
    jw_i64(json, "arrivals", row->hits);
    jw_i64(json, "releases", barrier->releases);
    jw_i64(json, "releases_by_untraced_waves", barrier->untraced);
    jw_i64(json, "staggered_releases", barrier->staggered);
    write_tally(json, row->cost.stall);
    jw_i64(json, "lateness", barrier->lateness);
    if (barrier->lateness > 0) {
        jw_object(json, "last_wave");
        jw_u64(json, "simd", barrier->last_simd);
        jw_u64(json, "slot", barrier->last_slot);
        jw_i64(json, "count", barrier->last_count);
        jw_string(json, "cause", gpu_causes[barrier->culprit_cause].key);
        jw_i64(json, "lateness", barrier->culprit_cycles);
        write_row_json(json, "at", explanation, barrier->culprit);
        write_row_json(json, "because_of", explanation, barrier->culprit_producer);
        jw_end_object(json);
    } else {
        jw_string(json, "last_wave", NULL);
    }
    jw_array(json, "longest_release");
    for (size_t i = 0; i < barrier->arrival_count; i++)
        write_place(json, NULL, explanation, barrier->arrivals[i]);
    jw_end_array(json);
}

static void write_region(struct json_writer *json, const struct gpu_explanation *explanation, uint32_t index)
{
    const struct gpu_region *region = &explanation->regions.items[index];
    if (region->is_rest)
        jw_string(json, "value", NULL);
    else
        jw_u64(json, "value", region->value);
    jw_i64(json, "entries", region->entries);
    jw_i64(json, "cycles", region->cycles);
    jw_double(json, "share", ratio(region->cycles, explanation->total.cycles));
    write_causes(json, region->causes);
    write_place(json, "longest", explanation, region->longest);
}

static void write_counters(struct json_writer *json, const struct gpu_explanation *explanation)
{
    jw_array(json, "counters");
    for (size_t i = 0; i < GPU_MAX_COUNTERS; i++) {
        const struct gpu_counter *counter = &explanation->counters[i];
        if (!counter->was_sampled)
            continue;
        jw_object(json, NULL);
        jw_u64(json, "counter", i);
        jw_string(json, "name", counter->name);
        jw_i64(json, "total", counter->total);
        jw_double(json, "per_cu_cycle", ratio(counter->total, explanation->cu_cycles));
        jw_end_object(json);
    }
    jw_end_array(json);
}

static void write_verdict(struct json_writer *json, const struct gpu_explanation *explanation)
{
    const struct gpu_bound *bound = gpu_main_bound(explanation);
    jw_string(json, "bound_by", bound->is_known ? gpu_units[bound->by].key : NULL);
    jw_string(json, "verdict", bound->verdict);
    jw_string(json, "caveat", gpu_caveat(explanation));
    jw_string(json, "remedy", gpu_caveat(explanation) ? gpu_remedy_for_code(explanation) : NULL);
    if (explanation->why_empty) {
        jw_string(json, "whole_waves", NULL);
        return;
    }
    jw_object(json, "whole_waves");
    write_bound_json(json, explanation, &explanation->bound);
    jw_end_object(json);
}

void write_explanation_json(struct json_writer *json, const struct gpu_explanation *explanation)
{
    write_head_json(json, explanation);
    write_verdict(json, explanation);
    jw_object(json, "lifetimes");
    write_spread(json, &explanation->lifetimes);
    jw_end_object(json);
    write_list(json, "budget", explanation, CAUSE_COUNT, write_cause);
    write_list(json, "phases", explanation, PHASE_COUNT, write_phase);
    write_list(json, "findings", explanation, explanation->findings.count, write_finding);
    write_list(json, "loops", explanation, explanation->loops.count, write_loop_json);
    jw_object(json, "matrix_pipe");
    jw_i64(json, "cycles", explanation->matrix.span);
    jw_i64(json, "busy", explanation->matrix.busy);
    jw_i64(json, "bubbles", explanation->matrix.bubbles);
    jw_i64(json, "edges", explanation->matrix.edges);
    write_causes(json, explanation->matrix.causes);
    jw_end_object(json);
    write_occupancy_json(json, explanation);
    write_list(json, "waits", explanation, explanation->links.count, write_wait);
    write_list(json, "barriers", explanation, explanation->barriers.count, write_barrier);
    write_counters(json, explanation);
    write_list(json, "regions", explanation, explanation->regions.count, write_region);
    write_list(json, "lines", explanation, explanation->lines.count, write_line);
    write_list(json, "call_sites", explanation, explanation->call_sites.count, write_call_site);
    write_list(json, "instructions", explanation, explanation->rows.count, write_instruction);
}
