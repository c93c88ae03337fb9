/* The spread of each instruction's cycles, and of the waves' lifetimes. */
#include "gpu/analysis/run.h"

bool gpu_measure_spreads(struct gpu_run *run)
{
    struct gpu_explanation *explanation = run->explanation;
    struct gpu_row *rows = explanation->rows.items;
    size_t *ends = calloc(explanation->rows.count, sizeof *ends), total = 0;
    for (size_t i = 0; ends && i < explanation->rows.count; total += (size_t)rows[i++].hits)
        ends[i] = total;
    int64_t *values = ends ? malloc((total + 1) * sizeof *values) : NULL;
    if (!values) {
        free(ends);
        return false;
    }
    for (uint32_t i = 0; i < explanation->waves.count; i++) {
        const struct gpu_wave *wave = &explanation->waves.items[i];
        struct gpu_place place = {i, .end = wave->steps->tried};
        for (const struct gpu_step *step = wave->steps; step != wave->steps + wave->step_count; step++) {
            place = (struct gpu_place){i, place.end, step_end(step)};
            values[ends[step->row]++] = place_cycles(place);
            keep_longer(&rows[step->row].worst, place);
        }
    }
    for (size_t i = 0; i < explanation->rows.count; i++)
        rows[i].spread = spread_of(values + ends[i] - rows[i].hits, (size_t)rows[i].hits);
    for (uint32_t i = 0; i < explanation->waves.count; i++) {
        struct gpu_place life = {i, explanation->waves.items[i].begin, explanation->waves.items[i].end};
        values[i] = place_cycles(life);
        keep_longer(&explanation->longest_wave, life);
    }
    explanation->lifetimes = spread_of(values, explanation->waves.count);
    free(values);
    free(ends);
    return true;
}
