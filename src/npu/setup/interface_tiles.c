/* The metric sets of the interface tiles: a list of all:SET[:CH], MIN:MAX:SET[:CH] and COLUMN:SET[:CH]. */
#include "npu/setup/choice.h"

#include "base/text.h"
#include "npu/code/code.h"
#include "npu/setup/plio_ports.h"

#include <strings.h>

enum { MAX_FIELDS = 5, MAX_ITEM = 256 };

/* Narrower forms override wider ones, wherever they stand in the list. */
enum form { FORM_NONE, FORM_ALL, FORM_RANGE, FORM_COLUMN };

struct item {
    enum form form;
    uint64_t first, last;
    const struct aie_metric_set *set; /* NULL for "off" and for PLIO */
    bool is_plio;
    struct aie_port_list channels; /* those that the item names */
};

/* Returns how many there are; those past MAX_FIELDS are not stored. */
static size_t split_fields(char *text, char **fields)
{
    size_t count = 0;
    for (char *next = text; next; count++) {
        if (count < MAX_FIELDS)
            fields[count] = next;
        next = strchr(next, ':');
        if (next)
            *next++ = '\0';
    }
    return count;
}

/* `fields` are the set's name and its channels. */
static bool parse_set(struct aie_chooser *chooser, struct aie_value whole, char **fields, size_t count,
                      struct item *item)
{
    item->is_plio = strcasecmp(fields[0], "plio_read_bandwidth") == 0;
    for (size_t i = 1; i < count; i++) {
        uint64_t channel;
        if (!text_to_u64(fields[i], &channel) || channel > (item->is_plio ? AIE_LAST_PLIO_PORT : 1))
            return aie_refuse_item(chooser, whole.key, whole.text, "has a channel other than ",
                                   item->is_plio ? "0 to 7" : "0 or 1");
        aie_port_list_add(&item->channels, (uint8_t)channel);
    }
    item->set = aie_metric_set(fields[0], item->channels.ports[0]);
    if (item->set || item->is_plio || strcasecmp(fields[0], "off") == 0)
        return true;
    return aie_refuse_item(chooser, whole.key, whole.text, "names an unknown metric set. The sets are ",
                           aie_metric_set_names(&chooser->arena));
}

static bool parse_item(struct aie_chooser *chooser, struct aie_value whole, struct item *item)
{
    static const char forms[] = "all:SET[:CH[:CH2]], MIN:MAX:SET[:CH[:CH2]] or COLUMN:SET[:CH]";
    const char *key = whole.key, *text = whole.text;
    char copy[MAX_ITEM] = {0}, *fields[MAX_FIELDS];
    size_t count = split_fields(memcpy(copy, text, strnlen(text, sizeof copy - 1)), fields);
    *item = (struct item){.form = FORM_ALL, .last = AIE_MAX_COLUMNS - 1};
    if (count < 2)
        return aie_refuse_item(chooser, key, text, "names no columns or no metric set; write ", forms);
    if (strcasecmp(fields[0], "all") != 0) {
        if (!text_to_u64(fields[0], &item->first))
            return aie_refuse_item(chooser, key, text, "does not start with `all` or a column; write ", forms);
        item->last = item->first;
        item->form = count > 2 && text_to_u64(fields[1], &item->last) ? FORM_RANGE : FORM_COLUMN;
    }
    size_t set_field = item->form == FORM_RANGE ? 2 : 1;
    if (count > set_field + (item->form == FORM_COLUMN ? 2 : 3))
        return aie_refuse_item(chooser, key, text, "has too many fields; write ", forms);
    if (item->first > item->last)
        return aie_refuse_item(chooser, key, text, "has its columns in falling order", "");
    return parse_set(chooser, whole, fields + set_field, count - set_field, item);
}

static bool choose_items(struct aie_chooser *chooser, struct aie_value sets, struct item *chosen)
{
    char *list = arena_string(&chooser->arena, sets.text), *rest;
    if (!list)
        return fail_memory(chooser->error);
    for (char *text = strtok_r(list, ";", &rest); text; text = strtok_r(NULL, ";", &rest)) {
        struct item item;
        if (!parse_item(chooser, (struct aie_value){sets.key, text}, &item))
            return false;
        if (item.form != FORM_ALL && item.last >= chooser->columns)
            aie_warn_outside(chooser, sets.key, text);
        for (uint64_t column = item.first; column <= item.last && column < chooser->columns; column++)
            if (item.form >= chosen[column].form)
                chosen[column] = item;
    }
    return true;
}

/* An item that names no PLIO port takes those of the design's list. */
static bool fill_plio_ports(struct aie_chooser *chooser, struct item *chosen)
{
    struct aie_port_list listed[AIE_MAX_COLUMNS] = {0};
    bool is_read = false;
    for (unsigned column = 0; column < chooser->columns; column++) {
        if (!chosen[column].is_plio || chosen[column].channels.count > 0)
            continue;
        if (!is_read && !aie_read_plio_ports(chooser, listed))
            return false;
        is_read = true;
        chosen[column].channels = listed[column];
    }
    return true;
}

static bool add_column(const struct aie_chooser *chooser, unsigned column, const struct item *item,
                       struct aie_setup *setup)
{
    if (item->is_plio && item->channels.count > 0)
        return aie_setup_add_plio(setup, chooser->geometry, column, &item->channels);
    return !item->set || aie_setup_add_interface(setup, chooser->geometry, column, item->set);
}

bool aie_choose_interface_tiles(struct aie_chooser *chooser, struct aie_value sets, struct aie_setup *setup)
{
    struct item chosen[AIE_MAX_COLUMNS] = {0};
    if (!sets.text || strcasecmp(sets.text, "off") == 0)
        return true;
    if (!choose_items(chooser, sets, chosen) || !fill_plio_ports(chooser, chosen))
        return false;
    for (unsigned column = 0; column < chooser->columns; column++)
        if (!add_column(chooser, column, &chosen[column], setup))
            return fail_memory(chooser->error);
    return true;
}
