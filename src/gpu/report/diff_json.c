/* A diff as JSON. docs/diff.md lists the members. */
#include "gpu/report/json.h"
#include "gpu/report/report.h"

static void write_change(struct json_writer *json, double before, double after)
{
    jw_double(json, "cycles_before", before);
    jw_double(json, "cycles_after", after);
    jw_double(json, "change", after - before);
}

static const char *const side_keys[SIDES] = {"before", "after"};

static void write_phases(struct json_writer *json, const struct gpu_diff *diff)
{
    jw_array(json, "phases");
    for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
        jw_object(json, NULL);
        jw_string(json, "phase", gpu_phases[phase].key);
        write_change(json, gpu_diff_per_wave(diff, BEFORE, diff->sides[BEFORE]->phases[phase].cycles),
                     gpu_diff_per_wave(diff, AFTER, diff->sides[AFTER]->phases[phase].cycles));
        jw_end_object(json);
    }
    jw_end_array(json);
}

static void write_code_changes(struct json_writer *json, const struct gpu_diff *diff)
{
    jw_array(json, "loops");
    for (size_t i = 0; i < diff->loops.count; i++) {
        jw_object(json, NULL);
        for (enum gpu_side side = 0; side < SIDES; side++) {
            if (diff->loops.items[i].loops[side] == GPU_NONE) {
                jw_string(json, side_keys[side], NULL);
                continue;
            }
            jw_object(json, side_keys[side]);
            write_loop_json(json, diff->sides[side], diff->loops.items[i].loops[side]);
            jw_end_object(json);
        }
        jw_end_object(json);
    }
    jw_end_array(json);
    jw_array(json, "lines");
    for (size_t i = 0; i < diff->lines.count; i++) {
        const struct gpu_line_change *line = &diff->lines.items[i];
        jw_object(json, NULL);
        write_json_line(json, line->source);
        jw_string(json, "per", line->in_main_loop ? "iteration" : "wave");
        write_change(json, line->cycles[BEFORE], line->cycles[AFTER]);
        jw_end_object(json);
    }
    jw_end_array(json);
    jw_array(json, "instructions");
    for (size_t i = 0; i < diff->pairs.count; i++) {
        const struct gpu_pair *pair = &diff->pairs.items[i];
        jw_object(json, NULL);
        for (enum gpu_side side = 0; side < SIDES; side++)
            write_row_json(json, side_keys[side], diff->sides[side], pair->rows[side]);
        jw_bool(json, "moved", pair->moved);
        jw_string(json, "per", gpu_pair_in_main_loop(diff, pair) ? "iteration" : "wave");
        write_change(json, gpu_diff_cycles(diff, BEFORE, pair->rows[BEFORE]),
                     gpu_diff_cycles(diff, AFTER, pair->rows[AFTER]));
        jw_end_object(json);
    }
    jw_end_array(json);
}

void write_time_json(struct json_writer *json, const struct gpu_diff *diff)
{
    const struct gpu_time_change *time = &diff->time;
    jw_string(json, "verdict", gpu_verdicts[gpu_diff_verdict(diff)].key);
    jw_double(json, "time_change_percent", time->change);
    jw_double(json, "time_noise_percent", time->noise);
    jw_string(json, "time_measure", time->measure == MEASURE_ELAPSED ? "elapsed" : "throughput");
    jw_double(json, "time_before", time->cycles[BEFORE]);
    jw_double(json, "time_after", time->cycles[AFTER]);
    jw_known(json, "elapsed_cycles_before", time->elapsed[BEFORE] > 0 ? time->elapsed[BEFORE] : -1);
    jw_known(json, "elapsed_cycles_after", time->elapsed[AFTER] > 0 ? time->elapsed[AFTER] : -1);
    jw_strings(json, "notes", diff->notes.items, diff->notes.count);
}

void write_diff_json(struct json_writer *json, const struct gpu_diff *diff)
{
    for (enum gpu_side side = 0; side < SIDES; side++) {
        jw_object(json, side_keys[side]);
        write_head_json(json, diff->sides[side]);
        jw_end_object(json);
    }
    jw_string(json, "why_not", diff->why_not);
    jw_double(json, "similarity", diff->similarity);
    if (diff->why_not)
        return;
    write_time_json(json, diff);
    jw_string(json, "per", diff->per_iteration ? "iteration" : "wave");
    write_change(json, diff->cycles[BEFORE], diff->cycles[AFTER]);
    jw_double(json, "change_percent", diff->change);
    jw_double(json, "noise_percent", diff->noise);
    jw_double(json, "work_ratio", diff->work);
    jw_i64(json, "samples_before", diff->samples[BEFORE]);
    jw_i64(json, "samples_after", diff->samples[AFTER]);
    jw_array(json, "causes");
    for (size_t cause = 0; cause < CAUSE_COUNT; cause++) {
        jw_object(json, NULL);
        jw_string(json, "cause", gpu_causes[cause].key);
        write_change(json, diff->causes[cause][BEFORE], diff->causes[cause][AFTER]);
        jw_end_object(json);
    }
    jw_end_array(json);
    write_phases(json, diff);
    write_code_changes(json, diff);
}
