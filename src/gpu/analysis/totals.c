#include "gpu/analysis/totals.h"

static struct function_totals *totals_of(struct totals *totals, const struct amdgpu_function *function)
{
    struct map_entry *entry = map_put(&totals->by_function, &function->info.first_instruction, sizeof(uint32_t));
    if (!entry)
        return NULL;
    if (entry->value)
        return entry->value;
    struct function_totals *added =
        calloc(1, sizeof *added + function->info.instruction_count * sizeof(tks_gpu_totals));
    if (!added || !ARRAY_PUSH(&totals->functions, added)) {
        free(added);
        return NULL;
    }
    added->function = function;
    entry->value = added;
    return added;
}

/* Adds the records that lie in one function, up to the first that does not. Returns how many those are. */
static size_t add_run(struct function_totals *totals, const tks_gpu_record *records, size_t count, int64_t *busy_until)
{
    uint32_t first = totals->function->info.first_instruction, size = totals->function->info.instruction_count;
    int64_t busy = *busy_until;
    size_t i = 0;
    for (; i < count && records[i].instruction - first < size; i++) {
        const tks_gpu_record *record = &records[i];
        totals_add(&totals->instructions[record->instruction - first],
                   (tks_gpu_totals){1, record->duration, record->stall, MAX(record->time, busy) - busy});
        busy = MAX(busy, record->time + record->duration);
    }
    *busy_until = busy;
    return i;
}

/* As in AMD's statistics, these do not shorten the idle time of the next record that has an instruction. */
static size_t add_unplaced_run(struct totals *totals, const tks_gpu_record *records, size_t count,
                               struct busy_until *busy_until)
{
    int64_t busy = MAX(busy_until->placed, busy_until->unplaced);
    size_t i = 0;
    for (; i < count && records[i].instruction == TKS_NO_INSTRUCTION; i++) {
        const tks_gpu_record *record = &records[i];
        totals_add(&totals->unplaced[record->category],
                   (tks_gpu_totals){1, record->duration, record->stall, MAX(record->time, busy) - busy});
        busy = MAX(busy, record->time + record->duration);
    }
    busy_until->unplaced = busy;
    return i;
}

/* Waves that call functions move between a few, and asking the trace takes its lock. */
static struct function_totals *totals_around(struct totals *totals, tks_trace *trace, uint32_t instruction)
{
    for (size_t i = 0; i < MIN(totals->functions.count, 16); i++) {
        const tks_gpu_function *function = &totals->functions.items[i]->function->info;
        if (instruction - function->first_instruction < function->instruction_count)
            return totals->functions.items[i];
    }
    return totals_of(totals, att_reader_function_of(gpu_reader(trace), instruction));
}

bool totals_add_records(struct totals *totals, tks_trace *trace, const tks_gpu_record *records, size_t count,
                        struct busy_until *busy)
{
    for (size_t done = 0; done < count;) {
        if (records[done].instruction == TKS_NO_INSTRUCTION) {
            done += add_unplaced_run(totals, records + done, count - done, busy);
            continue;
        }
        struct function_totals *function = totals_around(totals, trace, records[done].instruction);
        if (!function)
            return false;
        done += add_run(function, records + done, count - done, &busy->placed);
    }
    return true;
}

bool totals_add_listing(struct totals *totals, tks_trace *trace, const struct att_listing *listing)
{
    for (size_t i = 0; i < listing->rows.count; i++) {
        const struct att_listing_row *row = &listing->rows.items[i];
        if (row->instruction == TKS_NO_INSTRUCTION)
            continue;
        struct function_totals *function = totals_around(totals, trace, row->instruction);
        if (!function)
            return false;
        totals_add(&function->instructions[row->instruction - function->function->info.first_instruction], row->totals);
    }
    return true;
}

bool totals_merge(struct totals *sum, const struct totals *added)
{
    for (size_t i = 0; i < added->functions.count; i++) {
        const struct function_totals *from = added->functions.items[i];
        struct function_totals *to = totals_of(sum, from->function);
        if (!to)
            return false;
        for (uint32_t k = 0; k < from->function->info.instruction_count; k++)
            totals_add(&to->instructions[k], from->instructions[k]);
    }
    for (size_t category = 0; category < COUNT_OF(sum->unplaced); category++)
        totals_add(&sum->unplaced[category], added->unplaced[category]);
    return true;
}

void totals_free(struct totals *totals)
{
    for (size_t i = 0; i < totals->functions.count; i++)
        free(totals->functions.items[i]);
    free(totals->functions.items);
    map_free(&totals->by_function);
    *totals = (struct totals){0};
}
