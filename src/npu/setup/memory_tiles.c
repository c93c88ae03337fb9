/* The points at which memory tiles are watched: lists of {COLUMN,ROW:PORT}, and of {COLUMN,ROW:BANK} or {all:BANK}. */
#include "npu/setup/choice.h"

#include "base/text.h"
#include "npu/code/code.h"

#include <strings.h>

enum { MAX_POINT = 64, MAX_ROWS = 32, FIRST_ROW = 1, LAST_PORT = 7, LAST_BANK = 7, ALL_BANKS = 0xff };

struct point {
    char text[MAX_POINT]; /* for messages */
    bool is_everywhere, has_number;
    uint64_t column, row, number;
};

static bool parse_point(struct point *point)
{
    char copy[MAX_POINT];
    size_t length = strlen(point->text);
    memcpy(copy, point->text, sizeof copy);
    char *tile = copy + 1, *number = strchr(copy, ':');
    if (copy[0] != '{' || copy[length - 1] != '}' || !number)
        return false;
    copy[length - 1] = '\0';
    *number++ = '\0';
    point->has_number = *number && strcasecmp(number, "all") != 0;
    if (point->has_number && !text_to_u64(number, &point->number))
        return false;
    point->is_everywhere = strcasecmp(tile, "all") == 0;
    char *row = strchr(tile, ',');
    if (!row)
        return point->is_everywhere;
    *row++ = '\0';
    return text_to_u64(tile, &point->column) && text_to_u64(row, &point->row);
}

/* Takes the text of the next point off the list. False at the end. */
static bool next_point(const char **list, struct point *point)
{
    *list += strspn(*list, ",;");
    size_t length = strcspn(*list, "}");
    length += (*list)[length] == '}';
    *point = (struct point){0};
    memcpy(point->text, *list, MIN(length, sizeof point->text - 1));
    *list += length;
    return length > 0;
}

bool aie_choose_input_ports(struct aie_chooser *chooser, struct aie_value points, struct aie_setup *setup)
{
    struct aie_port_list columns[AIE_MAX_COLUMNS] = {0};
    struct point point;
    for (const char *list = points.text; next_point(&list, &point);) {
        if (!parse_point(&point) || point.is_everywhere || !point.has_number || point.number > LAST_PORT)
            return aie_refuse_item(chooser, points.key, point.text, "is no input port of a memory tile; write ",
                                   "{COLUMN,ROW:PORT}, with a port from 0 to 7");
        if (point.column >= chooser->columns)
            aie_warn_outside(chooser, points.key, point.text);
        else if (!aie_port_list_add(&columns[point.column], (uint8_t)point.number))
            warn(chooser->warnings, "SETTING_IGNORED", "%s: \"%s\" is left out, since a tile can watch only %d ports",
                 points.key, point.text, AIE_PORTS_PER_TILE);
        else if (point.row != FIRST_ROW)
            warn(chooser->warnings, "SETTING_IGNORED", "%s: \"%s\" is watched in row %d, as AMD's plugin does it",
                 points.key, point.text, FIRST_ROW);
    }
    for (unsigned column = 0; column < chooser->columns; column++)
        if (!aie_setup_add_input_ports(setup, chooser->geometry, column, &columns[column]))
            return fail_memory(chooser->error);
    return true;
}

/* A bit for each bank to watch. */
struct banks {
    uint8_t everywhere;
    uint8_t of_tile[AIE_MAX_COLUMNS][MAX_ROWS];
};

static bool add_banks(struct aie_chooser *chooser, const char *key, struct point *point, struct banks *banks)
{
    if (!parse_point(point) || point->number > LAST_BANK)
        return aie_refuse_item(chooser, key, point->text, "is no bank of a memory tile; write ",
                               "{COLUMN,ROW:BANK} or {all:BANK}, where BANK is 0 to 7 or all");
    uint8_t bits = (uint8_t)(point->has_number ? 1u << point->number : ALL_BANKS);
    if (point->is_everywhere) {
        banks->everywhere |= bits;
        return true;
    }
    if (point->row < FIRST_ROW || point->row >= chooser->geometry->first_core_row)
        return aie_refuse_item(chooser, key, point->text, "is in no row of memory tiles, which lie between row 0 and ",
                               "the cores");
    if (point->column >= chooser->columns)
        aie_warn_outside(chooser, key, point->text);
    else
        banks->of_tile[point->column][point->row] |= bits;
    return true;
}

bool aie_choose_conflicts(struct aie_chooser *chooser, struct aie_value points, struct aie_setup *setup)
{
    struct banks banks = {0};
    struct point point;
    for (const char *list = points.text; next_point(&list, &point);)
        if (!add_banks(chooser, points.key, &point, &banks))
            return false;
    for (unsigned column = 0; column < chooser->columns; column++) {
        for (unsigned row = FIRST_ROW; row < chooser->geometry->first_core_row; row++) {
            uint8_t watched = banks.everywhere | banks.of_tile[column][row];
            if (watched && !aie_setup_add_conflicts(setup, chooser->geometry, column, row, watched))
                return fail_memory(chooser->error);
        }
    }
    return true;
}
