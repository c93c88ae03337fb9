#include "npu/setup/plio_ports.h"

#include "os/folder.h"
#include "os/text_input.h"
#include "text/json_cursor.h"

#include <inttypes.h>
#include <unistd.h>

#define LIST_NAME "plip_info.json"

enum { MAX_LIST_BYTES = 1 << 20 };

static void read_port(const struct aie_chooser *chooser, struct json_cursor *json, struct aie_port_list *columns)
{
    uint64_t column = UINT64_MAX, port = 0;
    JC_EACH(json, "{}")
    {
        struct json_span key = jc_key(json);
        if (span_is(key, "column"))
            column = jc_number(json, UINT32_MAX);
        else if (span_is(key, "channel"))
            port = jc_number(json, AIE_LAST_PLIO_PORT);
        else
            jc_skip(json);
    }
    if (json->failed)
        return;
    if (column >= chooser->columns)
        warn(chooser->warnings, "COLUMN_OUTSIDE", LIST_NAME " has a port in none of the partition's columns, 0 to %u",
             chooser->columns - 1);
    else if (!aie_port_list_add(&columns[column], (uint8_t)port))
        warn(chooser->warnings, "SETTING_IGNORED",
             LIST_NAME ": port %" PRIu64 " of column %" PRIu64 " is left out, since a tile can watch only %d", port,
             column, AIE_PORTS_PER_TILE);
}

/* The ports may also be the members of an object. */
static void read_ports(const struct aie_chooser *chooser, struct json_cursor *json, struct aie_port_list *columns)
{
    bool has_names = jc_peek(json) == '{';
    JC_EACH(json, has_names ? "{}" : "[]")
    {
        if (has_names)
            jc_key(json);
        read_port(chooser, json, columns);
    }
}

static bool parse_list(const struct aie_chooser *chooser, const char *path, const char *text,
                       struct aie_port_list *columns)
{
    struct json_cursor json = {.at = text, .end = text + strlen(text)};
    bool found = false;
    JC_EACH(&json, "{}")
    {
        bool is_list = span_is(jc_key(&json), "plios");
        found |= is_list;
        if (is_list)
            read_ports(chooser, &json, columns);
        else
            jc_skip(&json);
    }
    if (!jc_finish(&json))
        return fail(chooser->error, TKS_ERROR_INPUT, "%s is %s", path,
                    jc_fault(&json, (uint64_t)(json.at - text)).text);
    return found || fail(chooser->error, TKS_ERROR_INPUT, "%s has no \"plios\" list", path);
}

bool aie_read_plio_ports(struct aie_chooser *chooser, struct aie_port_list *columns)
{
    const char *path = LIST_NAME;
    if (chooser->settings->ini_folder && access(path, F_OK) != 0)
        path = path_join(&chooser->arena, chooser->settings->ini_folder, LIST_NAME);
    if (!path)
        return fail_memory(chooser->error);
    if (access(path, F_OK) != 0) {
        warn(chooser->warnings, "PORTS_GUESSED",
             "plio_read_bandwidth names no port, and the working folder has no " LIST_NAME
             "; as a guess, port 0 is watched. Write COLUMN:plio_read_bandwidth:PORT");
        for (unsigned column = 0; column < chooser->columns; column++)
            aie_port_list_add(&columns[column], 0);
        return true;
    }
    char *text = input_read_lines(input_of_file(path), MAX_LIST_BYTES, NULL, chooser->error);
    bool ok = text && parse_list(chooser, path, text, columns);
    free(text);
    return ok;
}
