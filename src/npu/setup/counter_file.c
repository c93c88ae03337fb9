#include "npu/setup/counter_file.h"

#include "base/text.h"
#include "npu/code/code.h"
#include "npu/code/dtrace.h"
#include "text/json_read.h"

#include <strings.h>

enum { MAX_ROW = 31, MAX_COUNTER = 15, PAYLOAD_IS_MASTER = 0x100, PAYLOAD_CHANNEL = 0x1 };

struct listed {
    struct aie_counter counter;
    uint32_t payload;
    unsigned fields; /* how many of column, row, counter and module it has */
};

struct reader {
    const char *input_name;
    struct aie_geometry *geometry;
    struct arena *arena;
    struct listed current;
    ARRAY(struct listed) counters;
    const char *sets[AIE_MAX_COLUMNS][MAX_ROW + 1];
    bool has_geometry;
};

/* People write this file, so letter case does not matter. */
static bool is_named(const char *key, const char *name)
{
    return strcasecmp(key, name) == 0;
}

static bool is_in(const struct json_item *item, const char *list, unsigned depth)
{
    return item->depth == depth && is_named(item->path[0].key, list);
}

static bool take_number(const struct reader *reader, const struct json_item *item, uint32_t highest, uint32_t *value,
                        tks_error *error)
{
    uint64_t number = (uint64_t)item->integer;
    bool whole = item->kind == JSON_IS_INTEGER || (item->kind == JSON_IS_STRING && text_to_u64(item->text, &number));
    *value = (uint32_t)number;
    return (whole && number <= highest) ||
           fail(error, TKS_ERROR_INPUT, "%s: \"%s\" must be a whole number from 0 to %u", reader->input_name,
                item->path[item->depth - 1].key, highest);
}

static bool take_field(struct reader *reader, const struct json_item *item, tks_error *error)
{
    const char *key = item->path[2].key;
    struct aie_counter *counter = &reader->current.counter;
    const struct {
        const char *key;
        uint8_t *field;
        uint32_t highest;
    } numbers[] = {{"column", &counter->column, AIE_MAX_COLUMNS - 1},
                   {"row", &counter->row, MAX_ROW},
                   {"counter", &counter->number, MAX_COUNTER}};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        uint32_t value;
        if (!is_named(key, numbers[i].key))
            continue;
        if (!take_number(reader, item, numbers[i].highest, &value, error))
            return false;
        *numbers[i].field = (uint8_t)value;
        reader->current.fields++;
    }
    if (is_named(key, "payload"))
        return take_number(reader, item, UINT32_MAX, &reader->current.payload, error);
    if (item->kind == JSON_IS_STRING && is_named(key, "metric_set")) {
        counter->metric_set = arena_string(reader->arena, item->text);
        return counter->metric_set || fail_memory(error);
    }
    if (item->kind != JSON_IS_STRING || !is_named(key, "module"))
        return true;
    reader->current.fields++;
    counter->module = aie_module_named(item->text, strlen(item->text));
    return counter->module != AIE_UNKNOWN_MODULE ||
           fail(error, TKS_ERROR_INPUT, "%s: the module \"%s\" is none of interface_tile, aie, aie_memory, memory_tile",
                reader->input_name, item->text);
}

static bool take_item(struct reader *reader, const struct json_item *item, tks_error *error)
{
    const char *key = item->depth ? item->path[item->depth - 1].key : "";
    unsigned *shape = is_named(key, "column_shift")         ? &reader->geometry->column_shift
                      : is_named(key, "row_shift")          ? &reader->geometry->row_shift
                      : is_named(key, "aie_tile_row_start") ? &reader->geometry->first_core_row
                                                            : NULL;
    reader->has_geometry |= shape != NULL;
    if (shape)
        return take_number(reader, item, MAX_ROW, shape, error);
    if (is_in(item, "counters", 3) || is_in(item, "tile_metric_sets", 3))
        return take_field(reader, item, error);
    if (item->depth != 2 || item->kind != JSON_IS_END)
        return true;
    struct listed listed = reader->current;
    reader->current = (struct listed){0};
    if (is_in(item, "tile_metric_sets", 2))
        reader->sets[listed.counter.column][listed.counter.row] = listed.counter.metric_set;
    if (!is_in(item, "counters", 2))
        return true;
    if (listed.fields != 4)
        return fail(error, TKS_ERROR_INPUT, "%s: counter %zu needs a column, row, counter and module",
                    reader->input_name, reader->counters.count + 1);
    if (reader->counters.count == AIE_MAX_COUNTERS)
        return fail(error, TKS_ERROR_INPUT, "%s has more than the limit of %d counters", reader->input_name,
                    AIE_MAX_COUNTERS);
    return ARRAY_PUSH(&reader->counters, listed) || fail_memory(error);
}

static enum json_verdict visit(void *user, const struct json_item *item, tks_error *error)
{
    return take_item(user, item, error) ? JSON_GO_ON : JSON_FAILED;
}

static void describe(struct aie_counter *counter, uint32_t payload, tks_aie_dialect dialect)
{
    const char *set = counter->metric_set ? counter->metric_set : "";
    bool is_pr35 = dialect == TKS_AIE_DIALECT_PR35;
    counter->direction = AIE_NO_DIRECTION;
    if (aie_is_plain_bandwidth(set)) {
        counter->direction = payload & PAYLOAD_IS_MASTER ? AIE_WRITE : AIE_READ;
        counter->channel = payload & PAYLOAD_CHANNEL;
        counter->event = AIE_RUNNING;
    } else if (strstr(set, "throughput") || strstr(set, "bandwidth")) {
        if (strstr(set, "input") || strstr(set, is_pr35 ? "s2mm" : "mm2s"))
            counter->direction = AIE_READ;
        else if (strstr(set, "output") || strstr(set, is_pr35 ? "mm2s" : "s2mm"))
            counter->direction = AIE_WRITE;
    }
}

bool aie_counter_file_read(struct input input, tks_aie_dialect dialect, struct aie_geometry *geometry,
                           struct aie_setup *setup, tks_error *error)
{
    struct reader reader = {.input_name = input.name, .geometry = geometry, .arena = &setup->arena};
    bool ok = json_read(input, 0, visit, &reader, error);
    if (ok && reader.counters.count == 0 && !reader.has_geometry)
        ok = fail(error, TKS_ERROR_INPUT, "%s has no \"counters\" list", input.name);
    for (size_t i = 0; ok && i < reader.counters.count; i++) {
        struct aie_counter counter = reader.counters.items[i].counter;
        counter.metric_set = reader.sets[counter.column][counter.row];
        counter.address = aie_counter_address(geometry, &counter);
        describe(&counter, reader.counters.items[i].payload, dialect);
        ok = ARRAY_PUSH(&setup->counters, counter) || fail_memory(error);
    }
    free(reader.counters.items);
    return ok;
}
