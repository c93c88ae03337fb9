#include "npu/report/code.h"

#include "text/json_write.h"

struct printer {
    bool as_json;
    const char *path;
    struct json_writer json;
    struct finding_counts counts;
};

static void open_json(struct printer *printer)
{
    if (printer->counts.errors + printer->counts.warnings > 0)
        return;
    jw_object(&printer->json, NULL);
    jw_string(&printer->json, "file", printer->path);
    jw_array(&printer->json, "findings");
}

static void print_finding(void *user, const tks_aie_finding *finding)
{
    static const char *const severities[] = {NULL, "doubtful", "wrong", "fatal"};
    struct printer *printer = user;
    struct json_writer *json = &printer->json;
    bool is_error = finding->severity > TKS_AIE_DOUBTFUL;
    if (printer->as_json) {
        open_json(printer);
        jw_object(json, NULL);
        jw_u64(json, "line", finding->line);
        jw_string(json, "severity", severities[finding->severity]);
        jw_string(json, "code", finding->code);
        jw_string(json, "message", finding->message);
        jw_string(json, "remedy", finding->remedy);
        jw_end_object(json);
    } else {
        out_printable(json->out, printer->path);
        out_format(json->out, ":%u: %s: %s [%s]\n    remedy: %s\n", finding->line, is_error ? "error" : "warning",
                   finding->message, finding->code, finding->remedy);
    }
    if (is_error)
        printer->counts.errors++;
    else
        printer->counts.warnings++;
}

bool npu_write_check(const char *script, tks_aie_source source, bool as_json, struct out *out,
                     struct finding_counts *counts, tks_error *error)
{
    struct printer printer = {as_json, script, .json = {.out = out, .indented_levels = 2}};
    source.user = &printer;
    if (tks_aie_check(script, &source, print_finding, error) != TKS_OK)
        return false;
    *counts = printer.counts;
    if (as_json) {
        open_json(&printer);
        jw_end_array(&printer.json);
        jw_end_object(&printer.json);
        out_char(out, '\n');
    } else if (counts->errors + counts->warnings == 0) {
        out_printable(out, script);
        out_text(out, ": no faults found\n");
    }
    return true;
}
