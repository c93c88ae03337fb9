#include "apple/instruments/keyed.h"

#include "base/text.h"

enum { FREE_STEPS = 1 << 22, STEPS_PER_OBJECT = 1024 };

bool keyed_read(struct keyed *keyed, struct kdebug_source *source, const struct bundle_file *file)
{
    *keyed = (struct keyed){0};
    const struct kdebug_value *plist = content_read_plist(source, file, &keyed->arena);
    if (!plist)
        return false;
    for (const struct kdebug_value *object = kdebug_first(kdebug_member(plist, "$objects")); object;
         object = object->next)
        if (!ARRAY_PUSH(&keyed->objects, object))
            return kdebug_fail_memory(source);
    keyed->steps_left = FREE_STEPS + (uint64_t)keyed->objects.count * STEPS_PER_OBJECT;
    keyed->top = kdebug_member(plist, "$top");
    if (!keyed->top)
        kdebug_warn(source, "DAMAGED", "%s is not a keyed archive", content_name(file));
    return keyed->top != NULL;
}

void keyed_free(struct keyed *keyed)
{
    free((void *)keyed->objects.items);
    arena_free(&keyed->arena);
}

static bool take_step(struct keyed *keyed)
{
    if (keyed->steps_left == 0)
        return false;
    keyed->steps_left--;
    return true;
}

/* The first object stands for nil. */
static const struct kdebug_value *resolve(const struct keyed *keyed, const struct kdebug_value *value)
{
    if (!value || value->kind != VALUE_UID)
        return value;
    return value->number > 0 && value->number < keyed->objects.count ? keyed->objects.items[value->number] : NULL;
}

static const struct kdebug_value *own_member(struct keyed *keyed, const struct kdebug_value *object, const char *key)
{
    for (const struct kdebug_value *member = kdebug_first(object); member && take_step(keyed); member = member->next)
        if (member->key && text_equal(member->key, key))
            return resolve(keyed, member);
    return NULL;
}

struct keyed_item keyed_items(struct keyed *keyed, const struct kdebug_value *container)
{
    return (struct keyed_item){.next_key = kdebug_first(own_member(keyed, container, "NS.keys")),
                               .next_value = kdebug_first(own_member(keyed, container, "NS.objects"))};
}

bool keyed_next(struct keyed *keyed, struct keyed_item *item)
{
    if (!item->next_value || !take_step(keyed))
        return false;
    item->key = resolve(keyed, item->next_key);
    item->value = resolve(keyed, item->next_value);
    item->next_key = item->next_key ? item->next_key->next : NULL;
    item->next_value = item->next_value->next;
    return true;
}

const struct kdebug_value *keyed_member(struct keyed *keyed, const struct kdebug_value *object, const char *key)
{
    const struct kdebug_value *member = own_member(keyed, object, key);
    if (member)
        return member;
    for (struct keyed_item item = keyed_items(keyed, object); keyed_next(keyed, &item);) {
        const char *text = keyed_text(keyed, item.key);
        if (text && text_equal(text, key))
            return item.value;
    }
    return NULL;
}

const struct kdebug_value *keyed_numbered(struct keyed *keyed, const struct kdebug_value *dictionary, uint64_t number)
{
    for (struct keyed_item item = keyed_items(keyed, dictionary); keyed_next(keyed, &item);)
        if (kdebug_number(item.key, ~number) == number)
            return item.value;
    return NULL;
}

bool keyed_unnamed(struct keyed *keyed, const struct kdebug_value *object, keyed_members *members)
{
    members->count = 0;
    for (const struct kdebug_value *member = kdebug_first(object); member && take_step(keyed); member = member->next)
        if (!ARRAY_PUSH(members, NULL))
            return false;
    const struct kdebug_value *member = kdebug_first(object);
    for (size_t i = 0; i < members->count; i++, member = member->next) {
        uint64_t place;
        if (member->key && member->key[0] == '$' && text_to_u64(member->key + 1, &place) && place < members->count)
            members->items[place] = resolve(keyed, member);
    }
    return true;
}

const char *keyed_text(struct keyed *keyed, const struct kdebug_value *value)
{
    const struct kdebug_value *wrapped = own_member(keyed, value, "NS.string");
    return kdebug_text(wrapped ? wrapped : value, NULL);
}

const struct kdebug_value *keyed_data(struct keyed *keyed, const struct kdebug_value *value)
{
    static const char *const keys[] = {"NS.data", "NS.bytes", "NS.uuidbytes"};
    for (size_t i = 0; value && value->kind == VALUE_OBJECT && i < COUNT_OF(keys); i++) {
        const struct kdebug_value *wrapped = own_member(keyed, value, keys[i]);
        value = wrapped ? wrapped : value;
    }
    return value && value->kind == VALUE_BYTES ? value : NULL;
}
