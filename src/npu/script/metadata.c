#include "npu/script/metadata.h"

#include "base/map.h"
#include "base/text.h"
#include "npu/code/dtrace.h"
#include "text/json_cursor.h"

enum { MAX_GROUPS = 256, NO_CHANNEL = UINT8_MAX };

struct entry {
    struct aie_counter counter;
    bool has_event;
    bool counts_other; /* its metric set is known, and does not count running cycles alone */
};

bool aie_metadata_take_line(struct aie_metadata_text *text, const char *line)
{
    line += 1 + strspn(line + 1, " \t");
    if (text->ended || (!text->inside && !text_equal(line, AIE_METADATA_BEGIN)))
        return false;
    text->ended = text_equal(line, AIE_METADATA_END);
    if (text->inside && !text->ended)
        out_format(&text->json, "%s\n", line);
    text->inside = true;
    return true;
}

static void read_text_field(struct json_span key, struct json_span text, struct entry *entry)
{
    struct aie_counter *counter = &entry->counter;
    if (span_is(key, "mod") || span_is(key, "module")) {
        counter->module = aie_module_named(text.text, text.length);
    } else if (span_is(key, "dir") && text.length > 0) {
        counter->direction = *text.text == 'i' ? AIE_READ : *text.text == 'o' ? AIE_WRITE : AIE_NO_DIRECTION;
    } else if (span_is(key, "metric_set")) {
        char name[64] = {0};
        entry->counts_other = !aie_is_plain_bandwidth(memcpy(name, text.text, MIN(text.length, sizeof name - 1)));
    } else if (span_is(key, "event")) {
        entry->has_event = true;
        for (enum aie_event event = AIE_RUNNING; event < AIE_EVENT_COUNT; event++)
            counter->event = span_is(text, aie_event_names[event]) ? event : counter->event;
        counter->event = span_is(text, "running")   ? AIE_RUNNING
                         : span_is(text, "stalled") ? AIE_STALLED
                                                    : counter->event;
    }
}

static struct entry read_entry(struct json_cursor *json)
{
    struct entry entry = {
        .counter = {.channel = NO_CHANNEL, .module = AIE_MODULE_COUNT, .direction = AIE_NO_DIRECTION}};
    struct aie_counter *counter = &entry.counter;
    JC_EACH(json, "{}")
    {
        struct json_span key = jc_key(json);
        uint8_t *number = span_is(key, "col") || span_is(key, "column")    ? &counter->column
                          : span_is(key, "row")                            ? &counter->row
                          : span_is(key, "ctr") || span_is(key, "counter") ? &counter->number
                          : span_is(key, "ch")                             ? &counter->channel
                                                                           : NULL;
        if (number && jc_peek(json) != 'n')
            *number = (uint8_t)jc_number(json, UINT8_MAX);
        else if (jc_peek(json) == '"')
            read_text_field(key, jc_string(json), &entry);
        else
            jc_skip(json);
    }
    if (counter->module == AIE_MODULE_COUNT)
        counter->module = counter->row == 0 ? AIE_SHIM : AIE_CORE;
    counter->address = aie_counter_address(&aie_ve2, counter);
    return entry;
}

/* The pr35 dialect names neither event nor channel. Its bandwidth sets count running cycles, channel by channel. */
static void fill_gaps(struct aie_metadata *metadata, const struct entry *entry, struct aie_counter *counter)
{
    bool is_port = counter->module == AIE_SHIM && counter->direction != AIE_NO_DIRECTION;
    if (is_port && !entry->has_event && !entry->counts_other) {
        counter->event = AIE_RUNNING;
        metadata->guessed = true;
    }
    if (counter->channel != NO_CHANNEL)
        return;
    counter->channel = 0;
    for (const struct aie_counter *other = counter; other > metadata->counters.items;) {
        other--;
        if (other->column != counter->column || counter - other > 8)
            break;
        if (other->module == counter->module && other->direction == counter->direction &&
            other->event == counter->event)
            counter->channel++;
    }
    metadata->guessed |= is_port && counter->event != AIE_UNKNOWN_EVENT;
}

struct reader {
    struct aie_metadata *metadata;
    ARRAY(struct entry) entries; /* beside `metadata->counters` */
    struct map other_sets;       /* the addresses that "counter_metadata" gives another metric set */
    bool is_too_large;
};

static bool read_list(struct reader *reader, struct json_cursor *json, bool is_group)
{
    JC_EACH(json, "[]")
    {
        struct entry entry = read_entry(json);
        reader->is_too_large = reader->entries.count == AIE_MAX_COUNTERS;
        json->failed |= reader->is_too_large;
        if (is_group &&
            !(ARRAY_PUSH(&reader->entries, entry) && ARRAY_PUSH(&reader->metadata->counters, entry.counter)))
            return false;
        if (is_group || !entry.counts_other)
            continue;
        struct map_entry *other = map_put(&reader->other_sets, &entry.counter.address, sizeof entry.counter.address);
        if (!other)
            return false;
        other->value = reader;
    }
    return true;
}

static bool read_member(struct reader *reader, struct json_cursor *json, tks_error *error)
{
    struct aie_metadata *metadata = reader->metadata;
    struct json_span key = jc_key(json);
    if (span_is(key, "counter_metadata"))
        return read_list(reader, json, false) || fail_memory(error);
    if (key.length == 0 || key.length > 9 || strspn(key.text, "0123456789") != key.length) {
        jc_skip(json);
        return true;
    }
    struct aie_metadata_group group = {.id = (uint32_t)strtoul(key.text, NULL, 10), .first = metadata->counters.count};
    if (aie_metadata_group(metadata, group.id))
        return fail(error, TKS_ERROR_INPUT,
                    "the counter metadata has the key \"%u\" twice, as if instances were merged", group.id);
    reader->is_too_large = metadata->groups.count == MAX_GROUPS;
    json->failed |= reader->is_too_large;
    bool ok = read_list(reader, json, true);
    group.count = metadata->counters.count - group.first;
    return (ok && ARRAY_PUSH(&metadata->groups, group)) || fail_memory(error);
}

static bool read_members(struct reader *reader, const char *text, tks_error *error)
{
    struct json_cursor json = {.at = text, .end = text + strlen(text)};
    JC_EACH(&json, "{}")
    {
        if (!read_member(reader, &json, error))
            return false;
    }
    if (reader->is_too_large)
        return fail(error, TKS_ERROR_INPUT, "the counter metadata passes the limit of %d lists or %d counters",
                    MAX_GROUPS, AIE_MAX_COUNTERS);
    if (!jc_finish(&json))
        return fail(error, TKS_ERROR_INPUT, "the counter metadata is %s",
                    jc_fault(&json, (uint64_t)(json.at - text)).text);
    return true;
}

bool aie_metadata_parse(struct aie_metadata *metadata, const char *text, tks_error *error)
{
    *metadata = (struct aie_metadata){0};
    struct reader reader = {.metadata = metadata};
    bool ok = read_members(&reader, text, error);
    for (size_t i = 0; ok && i < reader.entries.count; i++) {
        struct aie_counter *counter = &metadata->counters.items[i];
        struct entry *entry = &reader.entries.items[i];
        if (map_get(&reader.other_sets, &counter->address, sizeof counter->address))
            entry->counts_other = true;
        fill_gaps(metadata, entry, counter);
    }
    free(reader.entries.items);
    map_free(&reader.other_sets);
    return ok;
}

const struct aie_metadata_group *aie_metadata_group(const struct aie_metadata *metadata, uint32_t id)
{
    for (size_t i = 0; i < metadata->groups.count; i++)
        if (metadata->groups.items[i].id == id)
            return &metadata->groups.items[i];
    return NULL;
}

bool aie_timestamp_id(const char *variable, uint32_t *id)
{
    uint64_t number = 0;
    bool found = text_starts(variable, "ts_") && text_to_u64(variable + 3, &number) && number <= UINT32_MAX;
    *id = (uint32_t)number;
    return found;
}

bool aie_metadata_equal(const struct aie_metadata *a, const struct aie_metadata *b)
{
    bool equal = a->groups.count == b->groups.count;
    for (size_t i = 0; equal && i < a->groups.count; i++) {
        const struct aie_metadata_group *ours = &a->groups.items[i], *theirs = aie_metadata_group(b, ours->id);
        equal = theirs && theirs->count == ours->count;
        for (size_t k = 0; equal && k < ours->count; k++) {
            const struct aie_counter *x = &a->counters.items[ours->first + k],
                                     *y = &b->counters.items[theirs->first + k];
            equal = x->address == y->address && x->direction == y->direction && x->channel == y->channel &&
                    x->event == y->event;
        }
    }
    return equal;
}

void aie_metadata_free(struct aie_metadata *metadata)
{
    free(metadata->groups.items);
    free(metadata->counters.items);
    *metadata = (struct aie_metadata){0};
}
