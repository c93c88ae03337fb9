#include "apple/file/document.h"

#include "base/text.h"
#include "text/json_parser.h"

#include <errno.h>

/* YAJL's own tree is freed by recursion, so hostile nesting would overflow the stack. */
struct builder {
    const uint8_t *bytes;
    size_t size, used;
    yajl_status status;
    struct arena *arena;
    const char *key;
    struct kdebug_value **tails[KDEBUG_MAX_DOCUMENT_DEPTH + 1];
    unsigned depth;
    uint64_t budget;
    bool too_deep, too_large;
};

static bool pay(struct builder *builder, uint64_t cost)
{
    builder->too_large = cost > builder->budget;
    builder->budget -= MIN(cost, builder->budget);
    return !builder->too_large;
}

static char *copy_text(struct builder *builder, const void *bytes, size_t size)
{
    return pay(builder, size) ? arena_text(builder->arena, bytes, size) : NULL;
}

static int add(struct builder *builder, struct kdebug_value value)
{
    value.key = builder->key;
    builder->key = NULL;
    struct kdebug_value *added =
        pay(builder, KDEBUG_VALUE_COST) ? arena_copy(builder->arena, &value, sizeof value) : NULL;
    if (!added)
        return false;
    *builder->tails[builder->depth] = added;
    builder->tails[builder->depth] = &added->next;
    if (value.kind != VALUE_LIST && value.kind != VALUE_OBJECT)
        return true;
    builder->too_deep = builder->depth == KDEBUG_MAX_DOCUMENT_DEPTH;
    if (!builder->too_deep)
        builder->tails[++builder->depth] = &added->first;
    return !builder->too_deep;
}

static int add_null(void *builder)
{
    return add(builder, (struct kdebug_value){.kind = VALUE_NULL});
}

static int add_bool(void *builder, int value)
{
    return add(builder, (struct kdebug_value){.kind = VALUE_BOOL, .number = value != 0});
}

static int add_number(void *user, const char *digits, size_t length)
{
    struct builder *builder = user;
    char *text = copy_text(builder, digits, length), *end;
    if (!text)
        return false;
    errno = 0;
    uint64_t number = text[0] == '-' ? (uint64_t)strtoll(text, &end, 10) : strtoull(text, &end, 10);
    if (*end || errno)
        return add(builder, (struct kdebug_value){.kind = VALUE_REAL, .real = strtod(text, NULL)});
    bool is_negative = text[0] == '-' && number != 0;
    return add(builder, (struct kdebug_value){.kind = is_negative ? VALUE_NEGATIVE : VALUE_UNSIGNED, .number = number});
}

static int add_text(void *user, const unsigned char *bytes, size_t size)
{
    struct builder *builder = user;
    const char *text = copy_text(builder, bytes, size);
    return text && add(builder, (struct kdebug_value){.kind = VALUE_TEXT, .bytes = text, .size = (uint32_t)size});
}

static int set_key(void *user, const unsigned char *bytes, size_t size)
{
    struct builder *builder = user;
    builder->key = copy_text(builder, bytes, size);
    return builder->key != NULL;
}

static int begin_object(void *builder)
{
    return add(builder, (struct kdebug_value){.kind = VALUE_OBJECT});
}

static int begin_list(void *builder)
{
    return add(builder, (struct kdebug_value){.kind = VALUE_LIST});
}

static int end_container(void *user)
{
    struct builder *builder = user;
    builder->depth--;
    return true;
}

static void use_parser(void *context, yajl_handle parser)
{
    struct builder *builder = context;
    yajl_config(parser, yajl_allow_trailing_garbage, 1);
    builder->status = yajl_parse(parser, builder->bytes, builder->size);
    builder->used = yajl_get_bytes_consumed(parser);
    if (builder->status == yajl_status_ok)
        builder->status = yajl_complete_parse(parser);
}

struct kdebug_value *kdebug_json_parse(const uint8_t *bytes, size_t size, size_t *used, struct arena *arena,
                                       uint64_t *budget, tks_error *error)
{
    static const yajl_callbacks callbacks = {add_null,     add_bool, NULL,          NULL,       add_number,   add_text,
                                             begin_object, set_key,  end_container, begin_list, end_container};
    struct kdebug_value *root = NULL;
    struct builder builder = {bytes, size, .arena = arena, .tails = {&root}, .budget = *budget};
    yajl_status status =
        json_with_parser(&callbacks, use_parser, &builder) ? builder.status : yajl_status_client_canceled;
    *used = builder.used;
    *budget = builder.budget;
    if (builder.too_deep)
        fail(error, TKS_ERROR_INPUT, "is JSON nested more than %d deep", KDEBUG_MAX_DOCUMENT_DEPTH);
    else if (builder.too_large)
        fail(error, TKS_ERROR_INPUT, "is JSON whose %zu bytes would expand past the limit", size);
    else if (status == yajl_status_client_canceled)
        fail_memory(error);
    else if (status != yajl_status_ok || !root)
        fail(error, TKS_ERROR_INPUT, "is not valid JSON, from its byte %zu on", *used);
    return status == yajl_status_ok ? root : NULL;
}

struct kdebug_value *kdebug_document_parse(const uint8_t *bytes, size_t size, struct arena *arena, uint64_t *budget,
                                           tks_error *error)
{
    size_t start = text_mark_length(bytes, size), used;
    while (start < size && bytes[start] && strchr(" \t\r\n", bytes[start]))
        start++;
    bool is_json = start < size && (bytes[start] == '{' || bytes[start] == '[');
    return is_json ? kdebug_json_parse(bytes + start, size - start, &used, arena, budget, error)
                   : kdebug_plist_parse(bytes + start, size - start, arena, budget, error);
}

struct kdebug_value *kdebug_first(const struct kdebug_value *list_or_object)
{
    bool has_members = list_or_object && (list_or_object->kind == VALUE_LIST || list_or_object->kind == VALUE_OBJECT);
    return has_members ? list_or_object->first : NULL;
}

struct kdebug_value *kdebug_member(const struct kdebug_value *object, const char *key)
{
    struct kdebug_value *member = kdebug_first(object);
    while (member && !(member->key && text_equal(member->key, key)))
        member = member->next;
    return member;
}

const struct kdebug_value *kdebug_search(const struct kdebug_value *value, const char *key)
{
    const struct kdebug_value *found = kdebug_member(value, key);
    for (const struct kdebug_value *member = kdebug_first(value); member && !found; member = member->next)
        found = kdebug_search(member, key);
    return found;
}

const char *kdebug_text(const struct kdebug_value *value, const char *otherwise)
{
    return value && value->kind == VALUE_TEXT ? value->bytes : otherwise;
}

uint64_t kdebug_number(const struct kdebug_value *value, uint64_t otherwise)
{
    return value && (value->kind == VALUE_UNSIGNED || value->kind == VALUE_NEGATIVE) ? value->number : otherwise;
}
