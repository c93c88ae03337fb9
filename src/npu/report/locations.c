#include "npu/report/code.h"

#include "base/text.h"
#include "text/json_write.h"

#include <inttypes.h>

struct printer {
    bool as_json;
    struct json_writer json;
    struct out instance; /* the one whose heading was printed last */
    size_t count;
};

static void write_json(struct json_writer *json, const tks_aie_location *location)
{
    jw_object(json, NULL);
    jw_string(json, "kernel", location->kernel);
    jw_string(json, "instance", location->instance);
    jw_u64(json, "uc", location->uc);
    jw_known(json, "id", location->id);
    jw_string(json, "file", location->file);
    jw_known(json, "line", location->file ? (int64_t)location->line : -1);
    jw_u64(json, "page", location->page);
    jw_u64(json, "offset", location->offset);
    jw_string(json, "name", location->name);
    jw_string(json, "description", location->description);
    jw_end_object(json);
}

static void write_text(struct printer *printer, const tks_aie_location *location)
{
    struct out *out = printer->json.out, instance = {0};
    out_format(&instance, "%s:%s\n", location->kernel, location->instance);
    const char *now = out_string(&instance), *before = out_string(&printer->instance);
    out->failed |= !now || !before;
    if (now && before && !text_equal(now, before))
        out_format(out, "%s%s uC         id  page offset  source\n", printer->count ? "\n" : "",
                   location->kernel[0] ? now : "");
    out_free(&printer->instance);
    printer->instance = instance;
    out_format(out, "%3u ", location->uc);
    if (location->id >= 0)
        out_format(out, "%10" PRId64, location->id);
    else
        out_format(out, "%10s", "-");
    out_format(out, " %5u %6u  ", location->page, location->offset);
    if (location->file)
        out_format(out, "%s:%u", location->file, location->line);
    out_format(out, "%s%s%s\n", location->file ? "" : "-", location->name ? "  " : "",
               location->name ? location->name : "");
}

static void open_json(struct printer *printer)
{
    if (printer->count > 0)
        return;
    jw_object(&printer->json, NULL);
    jw_array(&printer->json, "locations");
}

static bool print_location(void *user, const tks_aie_location *location)
{
    struct printer *printer = user;
    if (printer->as_json) {
        open_json(printer);
        write_json(&printer->json, location);
    } else {
        write_text(printer, location);
    }
    printer->count++;
    return !printer->json.out->failed;
}

bool npu_write_locations(tks_aie_source source, bool as_json, struct out *out, size_t *count, tks_error *error)
{
    struct printer printer = {as_json, .json = {.out = out, .indented_levels = 2}};
    source.user = &printer;
    bool ok = tks_aie_locations(&source, print_location, error) == TKS_OK;
    out_free(&printer.instance);
    if (as_json && (ok || printer.count > 0)) {
        open_json(&printer);
        jw_end_array(&printer.json);
        jw_end_object(&printer.json);
        out_char(out, '\n');
    }
    *count = printer.count;
    return ok;
}
