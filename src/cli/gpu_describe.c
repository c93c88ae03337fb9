#include "cli/gpu_describe.h"

#include "base/text.h"
#include "cli/console.h"

#include <inttypes.h>
#include <stdio.h>

void write_dispatch_title(const tks_gpu_summary *summary, size_t width)
{
    const tks_gpu_dispatch *dispatch = summary->dispatch;
    char start[80], end[40] = "";
    if (dispatch->number)
        snprintf(start, sizeof start, "Dispatch %" PRIu64 "%s: ", dispatch->number,
                 dispatch->synthetic ? " (synthetic)" : "");
    else
        snprintf(start, sizeof start, "Dispatch%s: ", dispatch->synthetic ? " (synthetic)" : "");
    if (summary->kernel_count > 1)
        snprintf(end, sizeof end, " and %zu more", summary->kernel_count - 1);
    console_style(STYLE_BOLD);
    out_text(console_out(), start);
    write_clipped(summary->kernel_count ? summary->kernels[0] : "no kernel seen",
                  width > strlen(start) + strlen(end) ? width - strlen(start) - strlen(end) : 0);
    out_text(console_out(), end);
    console_style(STYLE_PLAIN);
    out_char(console_out(), '\n');
}

const char *chip_label(const tks_gpu_summary *summary)
{
    if (summary->chip[0])
        return summary->chip;
    return text_equal(summary->family, "gfx9") ? "gfx9 family" : summary->family[0] ? summary->family : "unknown chip";
}

void write_dispatch_json(struct json_writer *json, const tks_gpu_summary *summary)
{
    static const char *const forms[] = {"raw", "decoded", "totals"};
    const tks_gpu_dispatch *dispatch = summary->dispatch;
    jw_u64(json, "dispatch", dispatch->number);
    jw_string(json, "kernel", summary->kernel_count ? summary->kernels[0] : NULL);
    jw_strings(json, "kernels", summary->kernels, summary->kernel_count);
    jw_string(json, "chip", summary->chip[0] ? summary->chip : NULL);
    jw_string(json, "family", summary->family[0] ? summary->family : NULL);
    jw_string(json, "path", dispatch->path);
    jw_string(json, "process", dispatch->process);
    jw_u64(json, "agent", dispatch->agent);
    jw_string(json, "form", forms[dispatch->form]);
    jw_bool(json, "synthetic", dispatch->synthetic);
    jw_u64(json, "bytes", dispatch->bytes);
    jw_u64(json, "engines", dispatch->engine_count);
    jw_u64(json, "engines_with_waves", summary->engines_with_waves);
    jw_u64(json, "waves", summary->waves);
    jw_u64(json, "records", summary->records);
    jw_u64(json, "records_with_pc", summary->placed_records);
    jw_u64(json, "occupancy_events", summary->occupancy_events);
    jw_u64(json, "perf_records", summary->counter_events);
    jw_u64(json, "shaderdata_records", summary->shader_data_events);
    jw_u64(json, "realtime_records", summary->realtime_events);
    jw_u64(json, "other_simd_records", summary->other_simd_events);
    jw_strings(json, "code_files", summary->code_files, summary->code_file_count);
    jw_bool(json, "load_address_guessed", summary->load_address_guessed);
    jw_string(json, "why_empty", summary->why_empty);
    jw_array(json, "warnings");
    for (size_t i = 0; i < summary->warning_count; i++) {
        jw_object(json, NULL);
        jw_string(json, "code", summary->warnings[i]->code);
        jw_string(json, "message", summary->warnings[i]->message);
        jw_end_object(json);
    }
    jw_end_array(json);
}
