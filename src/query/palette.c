/* The colours that the user chose. */
#include "query/store.h"

#include <string.h>

static bool is_color(const char *text)
{
    return text && text[0] == '#' && strlen(text) == 7 && strspn(text + 1, "0123456789abcdefABCDEF") == 6;
}

static bool change_palette(const struct request *request, json_t *colors)
{
    if (request_flag(request, "reset"))
        return json_object_clear(colors) == 0;
    const char *color = request_text(request, "color");
    return is_color(color) ? json_object_set_new(colors, request_text(request, "name"), json_string(color)) == 0
                           : fail(request->error, TKS_ERROR_ARGUMENT, "a colour is written as #rrggbb");
}

static void write_palette(struct json_writer *json, json_t *colors)
{
    jw_array(json, "colors");
    for (void *at = json_object_iter(colors); at; at = json_object_iter_next(colors, at))
        if (is_color(json_string_value(json_object_iter_value(at))))
            jw_strings(json, NULL,
                       (const char *[]){json_object_iter_key(at), json_string_value(json_object_iter_value(at))}, 2);
    jw_end_array(json);
}

bool query_palette(struct request *request)
{
    static const struct store store = {"colors", JSON_OBJECT, change_palette, write_palette};
    return store_answer(request, &store, "palette.json",
                        request_flag(request, "reset") || request_text(request, "name")[0]);
}
