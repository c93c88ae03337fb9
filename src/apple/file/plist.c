/* Property lists, by libplist. It follows references and nesting without limit, so both are measured first. */
#include "apple/file/document.h"
#include "base/text.h"

#include <plist/plist.h>

/* A binary list may name one object many times, and each mention becomes a copy. */
enum { HEADER = 8, TRAILER = 32, FREE_COST = 8 << 20, COST_PER_BYTE = 128 };
static const uint64_t MAX_COST = UINT64_C(4) << 30;
static const int64_t SECONDS_TO_2001 = 978307200;

enum verdict { FINE, DAMAGED, TOO_DEEP, TOO_LARGE, NO_MEMORY };

struct survey {
    const uint8_t *bytes;
    uint64_t table, object_count, budget; /* objects lie before the table of their offsets */
    unsigned offset_size, reference_size;
};

static uint64_t big_endian(const uint8_t *at, unsigned size)
{
    uint64_t value = 0;
    while (size-- > 0)
        value = value << 8 | *at++;
    return value;
}

static enum verdict survey_object(struct survey *survey, uint64_t index, unsigned depth)
{
    enum { DATA = 4, ASCII, UTF16, LIST = 10, SET = 12, DICTIONARY };
    if (depth > KDEBUG_MAX_DOCUMENT_DEPTH)
        return TOO_DEEP;
    if (index >= survey->object_count)
        return DAMAGED;
    uint64_t at = big_endian(survey->bytes + survey->table + index * survey->offset_size, survey->offset_size);
    if (at >= survey->table)
        return DAMAGED;
    unsigned type = survey->bytes[at] >> 4;
    bool has_members = type == LIST || type == SET || type == DICTIONARY;
    uint64_t count = has_members || (type >= DATA && type <= UTF16) ? survey->bytes[at] & 15 : 0;
    at++;
    if (count == 15) {
        unsigned size = 1u << (survey->bytes[at++] & 15);
        if (size > 8 || at + size > survey->table)
            return DAMAGED;
        count = big_endian(survey->bytes + at, size);
        at += size;
    }
    unsigned per_entry = type == DICTIONARY || type == UTF16 ? 2 : 1;
    if (count > (survey->table - at) / per_entry / (has_members ? survey->reference_size : 1))
        return DAMAGED;
    count *= per_entry;
    if (KDEBUG_VALUE_COST + count > survey->budget)
        return TOO_LARGE;
    survey->budget -= KDEBUG_VALUE_COST + (has_members ? 0 : count);
    enum verdict verdict = FINE;
    for (; has_members && count > 0 && verdict == FINE; count--, at += survey->reference_size)
        verdict = survey_object(survey, big_endian(survey->bytes + at, survey->reference_size), depth + 1);
    return verdict;
}

static enum verdict survey_binary(const uint8_t *bytes, size_t size, uint64_t *budget)
{
    if (size < HEADER + TRAILER)
        return DAMAGED;
    const uint8_t *trailer = bytes + size - TRAILER;
    struct survey survey = {.bytes = bytes,
                            .offset_size = trailer[6],
                            .reference_size = trailer[7],
                            .object_count = big_endian(trailer + 8, 8),
                            .table = big_endian(trailer + 24, 8),
                            .budget = MIN(FREE_COST + (uint64_t)size * COST_PER_BYTE, MIN(*budget, MAX_COST))};
    if (survey.offset_size - 1 >= 8 || survey.reference_size - 1 >= 8 || survey.table > size - TRAILER ||
        survey.object_count > (size - TRAILER - survey.table) / survey.offset_size)
        return DAMAGED;
    *budget -= survey.budget;
    enum verdict verdict = survey_object(&survey, big_endian(trailer + 16, 8), 0);
    *budget += survey.budget;
    return verdict;
}

static bool is_at(const uint8_t *at, const uint8_t *end, const char *text)
{
    return (size_t)(end - at) >= strlen(text) && memcmp(at, text, strlen(text)) == 0;
}

/* The last byte of the markup that starts at `at`. */
static const uint8_t *markup_end(const uint8_t *at, const uint8_t *end)
{
    const char *closer = is_at(at, end, "<!--")  ? "-->"
                         : is_at(at, end, "<![") ? "]]>"
                         : is_at(at, end, "<?")  ? "?>"
                                                 : ">";
    for (bool quoted = false; at < end && (quoted || !is_at(at, end, closer)); at++)
        quoted ^= *at == '"' && closer[0] == '>';
    return at < end ? at : end - 1;
}

static enum verdict survey_xml(const uint8_t *at, const uint8_t *end, uint64_t *budget)
{
    if ((uint64_t)(end - at) > *budget)
        return TOO_LARGE;
    *budget -= (uint64_t)(end - at);
    for (unsigned depth = 0; (at = memchr(at, '<', (size_t)(end - at))); at++) {
        uint64_t cost = is_at(at, end, "</") ? 0 : KDEBUG_VALUE_COST;
        if (cost > *budget)
            return TOO_LARGE;
        *budget -= cost;
        bool opens = is_at(at, end, "<array") || is_at(at, end, "<dict");
        depth -= depth > 0 && (is_at(at, end, "</array") || is_at(at, end, "</dict"));
        at = markup_end(at, end);
        if (opens && at[-1] != '/' && ++depth > KDEBUG_MAX_DOCUMENT_DEPTH)
            return TOO_DEEP;
    }
    return FINE;
}

/* Before version 2.3, libplist tells the sign only in what it writes. */
static bool is_negative(plist_t node, uint64_t number)
{
    char *xml = NULL;
    uint32_t length;
    if (number > INT64_MAX)
        plist_to_xml(node, &xml, &length);
    bool negative = xml && strstr(xml, "<integer>-");
    free(xml);
    return negative;
}

static struct kdebug_value *convert(plist_t node, struct arena *arena);

static struct kdebug_value *convert_member(plist_t node, const char *key, bool needs_key, struct arena *arena)
{
    struct kdebug_value *member = convert(node, arena);
    if (!member || !needs_key)
        return member;
    member->key = arena_string(arena, key ? key : "");
    return member->key ? member : NULL;
}

static bool convert_members(plist_t node, struct kdebug_value *value, struct arena *arena)
{
    void *iterator = NULL;
    (value->kind == VALUE_LIST ? plist_array_new_iter : plist_dict_new_iter)(node, &iterator);
    bool ok = iterator;
    for (struct kdebug_value **tail = &value->first; ok; tail = &(*tail)->next) {
        char *key = NULL;
        plist_t member = NULL;
        if (value->kind == VALUE_LIST)
            plist_array_next_item(node, iterator, &member);
        else
            plist_dict_next_item(node, iterator, &key, &member);
        if (member) {
            *tail = convert_member(member, key, value->kind == VALUE_OBJECT, arena);
            ok = *tail != NULL;
        }
        free(key);
        if (!member || !ok)
            break;
    }
    free(iterator);
    return ok;
}

static struct kdebug_value *convert(plist_t node, struct arena *arena)
{
    struct kdebug_value *value = arena_alloc(arena, sizeof *value);
    if (!value)
        return NULL;
    plist_type type = plist_get_node_type(node);
    if (type == PLIST_ARRAY || type == PLIST_DICT) {
        value->kind = type == PLIST_ARRAY ? VALUE_LIST : VALUE_OBJECT;
        return convert_members(node, value, arena) ? value : NULL;
    }
    if (type == PLIST_STRING || type == PLIST_DATA) {
        uint64_t size = 0;
        const char *bytes = type == PLIST_STRING ? plist_get_string_ptr(node, &size) : plist_get_data_ptr(node, &size);
        value->kind = type == PLIST_STRING ? VALUE_TEXT : VALUE_BYTES;
        value->size = !bytes ? 0 : (uint32_t)(type == PLIST_STRING ? strlen(bytes) : size);
        value->bytes = arena_text(arena, bytes ? bytes : "", value->size);
        return value->bytes ? value : NULL;
    }
    if (type == PLIST_BOOLEAN) {
        *value = (struct kdebug_value){.kind = VALUE_BOOL, .number = plist_bool_val_is_true(node) != 0};
    } else if (type == PLIST_UID) {
        value->kind = VALUE_UID;
        plist_get_uid_val(node, &value->number);
    } else if (type == PLIST_UINT) {
        plist_get_uint_val(node, &value->number);
        value->kind = is_negative(node, value->number) ? VALUE_NEGATIVE : VALUE_UNSIGNED;
    } else if (type == PLIST_REAL) {
        value->kind = VALUE_REAL;
        plist_get_real_val(node, &value->real);
    } else if (type == PLIST_DATE) {
        int32_t seconds = 0, microseconds = 0;
        plist_get_date_val(node, &seconds, &microseconds);
        value->kind = VALUE_DATE;
        value->number = (uint64_t)((seconds + SECONDS_TO_2001) * 1000000 + microseconds);
    }
    return value;
}

/* libplist uses its allocations unchecked and takes no allocator, so see beforehand that there is room. */
static bool has_room(uint64_t cost)
{
    void *volatile trial = cost < SIZE_MAX / 2 ? malloc(2 * (size_t)cost + 1) : NULL;
    bool found = trial != NULL;
    free(trial);
    return found;
}

struct kdebug_value *kdebug_plist_parse(const uint8_t *bytes, size_t size, struct arena *arena, uint64_t *budget,
                                        tks_error *error)
{
    bool is_binary = is_at(bytes, bytes + size, "bplist00");
    uint64_t budget_before = *budget;
    enum verdict verdict = is_binary                         ? survey_binary(bytes, size, budget)
                           : is_at(bytes, bytes + size, "<") ? survey_xml(bytes, bytes + size, budget)
                                                             : DAMAGED;
    if (verdict == FINE && !has_room(budget_before - *budget))
        verdict = NO_MEMORY;
    plist_t root = NULL;
    if (verdict == FINE && is_binary)
        plist_from_bin((const char *)bytes, (uint32_t)size, &root);
    else if (verdict == FINE)
        plist_from_xml((const char *)bytes, (uint32_t)size, &root);
    struct kdebug_value *value = root ? convert(root, arena) : NULL;
    if (verdict == TOO_DEEP)
        fail(error, TKS_ERROR_INPUT, "is a property list that holds itself, or is nested more than %d deep",
             KDEBUG_MAX_DOCUMENT_DEPTH);
    else if (verdict == TOO_LARGE)
        fail(error, TKS_ERROR_INPUT, "is a property list whose %zu bytes would expand past the limit", size);
    else if (!root && verdict != NO_MEMORY)
        fail(error, TKS_ERROR_INPUT, "is not a valid property list");
    else if (!value)
        fail_memory(error);
    if (root)
        plist_free(root);
    return value;
}
