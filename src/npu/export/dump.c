/* The `deltas` table: each counter's increase from one sample of a uC to the next. */
#include "base/put.h"
#include "base/text.h"
#include "family/family.h"
#include "npu/export/export.h"
#include "npu/opening/trace.h"

enum { MAX_NUMBERS = 128 };

struct table {
    struct out *out;
    bool names_runs, has_heading;
    const char *problem;
};

static void write_interval(const struct table *table, const struct aie_reading *reading, const struct aie_unit *unit,
                           const struct aie_counter *const *sorted, size_t sample)
{
    const struct aie_point *from = &unit->points.items[sample - 1], *to = from + 1;
    uint32_t ticks, increase;
    if (!aie_increase(reading->values[from->time], reading->values[to->time], &ticks))
        return;
    for (size_t k = 0; k < unit->counters.count; k++) {
        size_t i = (size_t)(sorted[k] - unit->counters.items);
        if (!aie_increase(aie_count_at(from, reading->values, i), aie_count_at(to, reading->values, i), &increase))
            continue;
        char *at = put_begin(table->out, MAX_NUMBERS);
        if (!at)
            return;
        at = put_u64(put_text(put_u64(put_text(put_u64(at, unit->uc), ","), sample), ","), ticks);
        at = put_hex_digits(put_text(at, ",0x"), unit->counters.items[i].address, 8);
        put_end(table->out, put_u64(put_text(at, ","), increase));
        if (table->names_runs) {
            out_char(table->out, ',');
            out_csv_text(table->out, reading->info.name);
        }
        out_char(table->out, '\n');
    }
}

static int by_address(const void *a, const void *b)
{
    return COMPARE((*(const struct aie_counter *const *)a)->address, (*(const struct aie_counter *const *)b)->address);
}

static void write_unit(const struct table *table, const struct aie_reading *reading, const struct aie_unit *unit)
{
    const struct aie_counter *sorted[AIE_MAX_UNIT_COUNTERS];
    for (size_t i = 0; i < unit->counters.count; i++)
        sorted[i] = &unit->counters.items[i];
    array_sort(sorted, unit->counters.count, sizeof *sorted, by_address);
    for (size_t sample = 1; sample < unit->points.count; sample++)
        write_interval(table, reading, unit, sorted, sample);
}

static bool write_run(void *user, const struct aie_reading *reading, tks_error *error)
{
    struct table *table = user;
    table->problem = table->problem ? table->problem : reading->info.problem;
    if (!reading->plan)
        return true;
    if (!table->has_heading)
        out_format(table->out, "uc,sample,ticks_since_previous,address,counter_increase%s\n",
                   table->names_runs ? ",run" : "");
    table->has_heading = true;
    for (size_t u = 0; u < reading->plan->units.count; u++)
        write_unit(table, reading, &reading->plan->units.items[u]);
    return !table->out->failed || fail_stopped(error);
}

bool npu_dump(tks_trace *trace, const char *name, struct out *out, tks_error *error)
{
    if (!text_equal(name, "deltas"))
        return fail(error, TKS_ERROR_ARGUMENT, "NPU results have no table \"%s\"; they have deltas", name);
    struct aie_reader *reader = npu_results_of(trace);
    struct table table = {.out = out, .names_runs = reader->inventory.runs.count > 1};
    return aie_reader_read(reader, write_run, &table, error) &&
           (!table.problem || fail(error, TKS_ERROR_INPUT, "the table is incomplete: %s", table.problem));
}
