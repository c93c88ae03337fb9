/* The colours that the user chose, and the preset that they lie over. */
#include "base/text.h"
#include "query/store.h"

#include <string.h>

static bool is_color(const char *text)
{
    return text && text[0] == '#' && strlen(text) == 7 && strspn(text + 1, "0123456789abcdefABCDEF") == 6;
}

static bool choose_preset(const struct request *request, json_t *document, const char *preset)
{
    if (text_equal(preset, "default")) {
        json_object_del(document, "preset");
        return true;
    }
    if (!text_equal(preset, "att"))
        return fail(request->error, TKS_ERROR_ARGUMENT, "the presets are \"default\" and \"att\"");
    return json_object_set_new(document, "preset", json_string(preset)) == 0;
}

static bool change_palette(const struct request *request, json_t *document)
{
    json_t *colors = json_object_get(document, "colors");
    const char *preset = request_text(request, "preset");
    if (request_flag(request, "reset"))
        return json_object_clear(colors) == 0 && choose_preset(request, document, "default");
    if (preset[0])
        return choose_preset(request, document, preset);
    if (request_flag(request, "forget")) {
        json_object_del(colors, request_text(request, "name"));
        return true;
    }
    const char *color = request_text(request, "color");
    return is_color(color) ? json_object_set_new(colors, request_text(request, "name"), json_string(color)) == 0
                           : fail(request->error, TKS_ERROR_ARGUMENT, "a colour is written as #rrggbb");
}

static void write_palette(struct json_writer *json, json_t *document)
{
    json_t *colors = json_object_get(document, "colors");
    const char *preset = json_string_value(json_object_get(document, "preset"));
    if (preset)
        jw_string(json, "preset", preset);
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
    bool changes =
        request_flag(request, "reset") || request_text(request, "name")[0] || request_text(request, "preset")[0];
    return store_answer(request, &store, "palette.json", changes);
}
