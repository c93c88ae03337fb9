#include "gpu/read/summary.h"

#include "base/out.h"
#include "base/text.h"

#include <inttypes.h>

/* --att-target-cu cannot name the second shader array, whose CUs we number from here. */
enum { SELECTABLE_CUS = 128 };

/* A real wave that ran only s_endpgm took 684 cycles. */
enum { BRIEF_WAVE_CYCLES = 1000 };

static const char *const more_work = "give the kernel a larger grid, so that it fills every CU";

static void list_cus(const struct att_summary *summary, struct out *out)
{
    const char *separator = "";
    for (unsigned cu = 0; cu < SELECTABLE_CUS; cu++) {
        if (summary->simds_by_cu[cu]) {
            out_format(out, "%s%u", separator, cu);
            separator = ", ";
        }
    }
}

/* The CU that ran waves in the most engines, or SELECTABLE_CUS if none did. */
static unsigned busiest_cu(const struct att_summary *summary)
{
    unsigned best = SELECTABLE_CUS;
    for (unsigned cu = 0; cu < SELECTABLE_CUS; cu++)
        if (summary->simds_by_cu[cu] &&
            (best == SELECTABLE_CUS ||
             __builtin_popcountll(summary->engines_by_cu[cu]) > __builtin_popcountll(summary->engines_by_cu[best])))
            best = cu;
    return best;
}

static void explain_untraced_waves(const struct att_summary *summary, struct out *out)
{
    const struct att_header *header = &summary->header;
    bool is_rdna = header->isa > AMDGPU_GFX9;
    const char *unit = is_rdna ? "WGP" : "CU";
    out_format(out, "Only one %s of each engine records instructions, and no wave ran on that one",
               is_rdna ? "SIMD" : "CU");
    if (is_rdna)
        out_format(out, " (WGP %u, SIMD %d)", header->target_cu, __builtin_ctz(header->simd_mask));
    else if (header->isa)
        out_format(out, " (CU %u)", header->target_cu);
    unsigned cu = busiest_cu(summary);
    if (cu == SELECTABLE_CUS) {
        out_format(out, ". Waves ran only in the second shader array: %s.", more_work);
        return;
    }
    out_format(out, ". Waves ran on %s ", unit);
    list_cus(summary, out);
    out_format(out, ". Try rocprofv3 --att-target-cu %u", cu);
    if (is_rdna)
        out_format(out, " --att-simd-select %d", __builtin_ctz(summary->simds_by_cu[cu]));
    out_format(out, " --att-shader-engine-mask 0x%" PRIx64 ", or %s.", summary->engines_by_cu[cu], more_work);
}

static void explain_recordless_waves(const struct att_summary *summary, struct out *out)
{
    static const char *const pick_kernel = "pick it with rocprofv3 --kernel-include-regex";
    if (summary->recordless_kernel == ATT_KERNEL_ONLY_ENDS) {
        out_format(out, "The traced waves ran nothing but s_endpgm. If that is not the kernel that you meant, %s.",
                   pick_kernel);
        return;
    }
    out_format(out,
               "The trace has the start and end of %" PRIu64 " wave%s, but instructions were not recorded. Record "
               "again with instruction tracing on for these shader engines: leave out rocprofv3 --att-no-detail.",
               summary->info.waves, summary->info.waves == 1 ? "" : "s");
    if (summary->recordless_kernel == ATT_KERNEL_NOT_KNOWN && summary->longest_wave < BRIEF_WAVE_CYCLES)
        out_format(out,
                   " The waves are so brief that they may also have run nothing but s_endpgm; if you meant another "
                   "kernel, %s.",
                   pick_kernel);
}

static bool has_warning(const struct att_summary *summary, const char *code)
{
    for (size_t i = 0; i < summary->warnings.list.count; i++)
        if (text_equal(summary->warnings.list.items[i]->code, code))
            return true;
    return false;
}

/* Whether the records may have been recorded and then lost. Other flags would not help with that. */
static bool has_lost_data(const struct att_summary *summary)
{
    static const char *const codes[] = {"CUT",        "DAMAGED",         "DATA_LOST",  "NOT_A_TRACE",
                                        "UNREADABLE", "WAVE_INCOMPLETE", "ZERO_FILLED"};
    for (size_t i = 0; i < COUNT_OF(codes); i++)
        if (has_warning(summary, codes[i]))
            return true;
    return false;
}

static void explain(const struct att_summary *summary, struct out *out)
{
    const tks_gpu_summary *info = &summary->info;
    const struct att_header *header = &summary->header;
    if (!summary->info.usable)
        out_text(out,
                 "The files hold only zeros: the GPU wrote no trace. Record again with another rocprofv3 "
                 "--att-target-cu (try 0), a wider --att-shader-engine-mask or a smaller --att-buffer-size; on RDNA, "
                 "first set a stable power state (amd-smi set --perf-level STABLE_STD).");
    else if (has_warning(summary, "ZERO_FILLED") && info->waves == 0 && info->occupancy_events == 0)
        out_text(out, "The capture failed: the trace begins, and then holds zeros where its waves should be. Record "
                      "again, with a smaller rocprofv3 --att-buffer-size if it recurs; on RDNA, first set a stable "
                      "power state (amd-smi set --perf-level STABLE_STD).");
    else if (has_lost_data(summary))
        out_text(out, "The capture is cut or damaged, as the warnings say, and what is left has no record.");
    else if (info->waves > 0 && header->isa == AMDGPU_GFX9 && header->simd_mask != 0xf &&
             !(summary->simds_by_cu[header->target_cu] & header->simd_mask))
        out_format(out,
                   "Waves ran on the traced CU, but not on the traced SIMDs (mask 0x%x). Try rocprofv3 "
                   "--att-simd-select 0xf.",
                   header->simd_mask);
    else if (info->waves > 0)
        explain_recordless_waves(summary, out);
    else if (info->occupancy_events > 0)
        explain_untraced_waves(summary, out);
    else if (info->dispatch->form == TKS_GPU_RAW)
        out_format(out,
                   "No wave ran on the traced shader engines. Trace more of them with rocprofv3 "
                   "--att-shader-engine-mask 0xf and try another --att-target-cu, or %s.",
                   more_work);
    else
        out_format(out,
                   "No wave ran on the traced CU. Try another rocprofv3 --att-target-cu and a wider "
                   "--att-shader-engine-mask, or %s.",
                   more_work);
}

const char *att_why_empty(struct att_summary *summary)
{
    struct out out = {0};
    explain(summary, &out);
    const char *text = out_string(&out);
    text = text ? arena_string(&summary->arena, text) : NULL;
    out_free(&out);
    return text;
}
