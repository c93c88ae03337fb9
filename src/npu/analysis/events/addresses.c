#include "npu/analysis/events/addresses.h"

#include "npu/events/frames.h"

enum { ADDRESSES = 1 << 14 };

static int by_cycles(const void *a, const void *b)
{
    const struct address_row *first = a, *second = b;
    if (first->cycles != second->cycles)
        return COMPARE(second->cycles, first->cycles);
    return COMPARE(first->address, second->address);
}

struct counter {
    const struct event_capture *capture;
    bool by_function;
    address_rows *rows;
    uint32_t row_numbers[ADDRESSES]; /* of one unit, from 1 */
};

/* NULL when memory runs out. */
static struct address_row *row_of(struct counter *counter, const struct event_unit *unit, uint16_t pc)
{
    if (counter->row_numbers[pc] == 0) {
        struct address_row row = {unit, event_capture_function(counter->capture, unit, pc), .address = pc};
        if (counter->by_function && row.function)
            row.address = row.function->address;
        if (counter->row_numbers[row.address] == 0) {
            if (!ARRAY_PUSH(counter->rows, row))
                return NULL;
            counter->row_numbers[row.address] = (uint32_t)counter->rows->count;
        }
        counter->row_numbers[pc] = counter->row_numbers[row.address];
    }
    return &counter->rows->items[counter->row_numbers[pc] - 1];
}

static bool count_unit(struct counter *counter, const struct event_unit *unit)
{
    memset(counter->row_numbers, 0, sizeof counter->row_numbers);
    size_t first_row = counter->rows->count;
    for (size_t i = 0; i < unit->stretches.count; i++) {
        struct frame_cursor cursor = cursor_of_stretch(unit, &unit->stretches.items[i]);
        for (struct pc_step step; next_pc_step(&cursor, &step);) {
            struct address_row *row = row_of(counter, unit, step.pc);
            if (!row)
                return false;
            row->cycles += step.count;
            for (unsigned slots = step.mask; slots; slots &= slots - 1)
                row->slot_cycles[__builtin_ctz(slots)] += step.count;
        }
    }
    if (counter->rows->count > first_row)
        array_sort(counter->rows->items + first_row, counter->rows->count - first_row, sizeof(struct address_row),
                   by_cycles);
    return true;
}

bool count_addresses(const struct event_capture *capture, bool by_function, address_rows *rows)
{
    struct counter counter = {capture, by_function, .rows = rows};
    for (size_t i = 0; i < capture->units.count; i++) {
        const struct event_unit *unit = &capture->units.items[i];
        if (unit->mode == MODE_EVENT_PC && !count_unit(&counter, unit))
            return false;
    }
    return true;
}
