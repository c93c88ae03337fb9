#include "npu/script/metadata.h"

#include "base/map.h"
#include "base/text.h"
#include "npu/code/dtrace.h"
#include "text/json_cursor.h"

enum { MAX_GROUPS = 256, NO_CHANNEL = UINT8_MAX, MAX_NAME = 64 };

struct entry {
    struct aie_counter counter;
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

/* The arena remembers a lack of memory. */
static const char *keep_name(struct aie_metadata *metadata, struct json_span name)
{
    return span_copy((struct json_span){name.text, MIN(name.length, MAX_NAME)}, &metadata->arena);
}

static void skip_unknown(struct aie_metadata *metadata, struct json_cursor *json, struct json_span key)
{
    if (!metadata->unknown_key && !json->failed)
        metadata->unknown_key = keep_name(metadata, key);
    jc_skip(json);
}

/* A string, or any other value as it is written. */
static struct json_span read_name(struct json_cursor *json)
{
    if (jc_peek(json) == '"')
        return jc_string(json);
    const char *first = json->at;
    jc_skip(json);
    return (struct json_span){first, json->failed ? 0 : (size_t)(json->at - first)};
}

static enum aie_event event_named(struct json_span name)
{
    for (enum aie_event event = AIE_RUNNING; event < AIE_EVENT_COUNT; event++)
        if (span_is(name, aie_event_names[event]))
            return event;
    if (span_is(name, "running"))
        return AIE_RUNNING;
    return span_is(name, "stalled") ? AIE_STALLED : AIE_UNKNOWN_EVENT;
}

static enum aie_direction direction_named(struct json_span name)
{
    if (span_is(name, "i") || span_is(name, "in") || span_is(name, "input"))
        return AIE_READ;
    return span_is(name, "o") || span_is(name, "out") || span_is(name, "output") ? AIE_WRITE : AIE_NO_DIRECTION;
}

/* False if the key is none of those that have a name. */
static bool read_named_field(struct aie_metadata *metadata, struct json_cursor *json, struct json_span key,
                             struct entry *entry)
{
    struct aie_counter *counter = &entry->counter;
    if (span_is(key, "mod") || span_is(key, "module")) {
        struct json_span name = read_name(json);
        counter->module = aie_module_named(name.text, name.length);
        counter->lacks_module = name.length == 0;
        if (counter->module == AIE_UNKNOWN_MODULE && name.length > 0)
            counter->module_name = keep_name(metadata, name);
    } else if (span_is(key, "event")) {
        struct json_span name = read_name(json);
        counter->event = event_named(name);
        counter->lacks_event = false;
        if (counter->event == AIE_UNKNOWN_EVENT && name.length > 0)
            counter->event_name = keep_name(metadata, name);
    } else if (span_is(key, "dir")) {
        counter->direction = direction_named(read_name(json));
    } else if (span_is(key, "metric_set")) {
        struct json_span text = read_name(json);
        char name[MAX_NAME] = {0};
        entry->counts_other = !aie_is_plain_bandwidth(memcpy(name, text.text, MIN(text.length, sizeof name - 1)));
    } else {
        return false;
    }
    return true;
}

static uint8_t *number_field(struct aie_counter *counter, struct json_span key)
{
    if (span_is(key, "col") || span_is(key, "column"))
        return &counter->column;
    if (span_is(key, "ctr") || span_is(key, "counter"))
        return &counter->number;
    if (span_is(key, "row"))
        return &counter->row;
    return span_is(key, "ch") ? &counter->channel : NULL;
}

/* As VE2's metric sets place their counters. */
static enum aie_module likely_module(const struct aie_counter *counter)
{
    if (counter->row == 0)
        return AIE_SHIM;
    if (counter->event >= AIE_MEMORY_STALL && counter->event <= AIE_LOCK_STALL)
        return AIE_MEMORY;
    return counter->event < AIE_TOTAL && counter->row < aie_ve2.first_core_row ? AIE_MEMORY_TILE : AIE_CORE;
}

static struct entry read_entry(struct aie_metadata *metadata, struct json_cursor *json)
{
    struct entry entry = {
        .counter = {.channel = NO_CHANNEL, .direction = AIE_NO_DIRECTION, .lacks_module = true, .lacks_event = true}};
    struct aie_counter *counter = &entry.counter;
    JC_EACH(json, "{}")
    {
        struct json_span key = jc_key(json);
        uint8_t *number = number_field(counter, key);
        if (jc_peek(json) == 'n' || span_is(key, "address") || span_is(key, "port_direction"))
            jc_skip(json);
        else if (number)
            *number = (uint8_t)jc_number(json, UINT8_MAX);
        else if (!read_named_field(metadata, json, key, &entry))
            skip_unknown(metadata, json, key);
    }
    if (counter->lacks_module)
        counter->module = likely_module(counter);
    counter->address = aie_counter_address(&aie_ve2, counter);
    return entry;
}

/* The pr35 dialect names neither event nor channel. Its bandwidth sets count running cycles, channel by channel. */
static void fill_gaps(struct aie_metadata *metadata, const struct entry *entry, struct aie_counter *counter)
{
    bool is_port = counter->module == AIE_SHIM && counter->direction != AIE_NO_DIRECTION;
    if (is_port && counter->lacks_event && !entry->counts_other) {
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
        struct entry entry = read_entry(reader->metadata, json);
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
        skip_unknown(metadata, json, key);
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
    return ok && (!metadata->arena.failed || fail_memory(error));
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

static bool is_same_name(const char *a, const char *b)
{
    return a && b ? text_equal(a, b) : a == b;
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
                    x->event == y->event && is_same_name(x->event_name, y->event_name);
        }
    }
    return equal;
}

void aie_metadata_free(struct aie_metadata *metadata)
{
    free(metadata->groups.items);
    free(metadata->counters.items);
    arena_free(&metadata->arena);
    *metadata = (struct aie_metadata){0};
}
