#include "gpu/read/summary.h"

#include "gpu/capture/listing_cut.h"
#include "gpu/capture/recall.h"
#include "gpu/read/decoded.h"
#include "gpu/read/why_contained_is_empty.h"

#include <inttypes.h>
#include <string.h>

void att_summary_add_engine(struct att_summary *summary, unsigned engine, const struct att_sink *sink)
{
    const struct att_tally *tally = &sink->tally;
    tks_gpu_summary *info = &summary->info;
    summary->info.usable |= tally->usable;
    summary->zero_files += tally->all_zero;
    if (!summary->header.isa)
        summary->header = tally->header;
    info->engines_with_waves += tally->waves > 0;
    info->waves += tally->waves;
    info->records += tally->records;
    info->placed_records += tally->placed_records;
    info->occupancy_events += tally->events[TKS_GPU_OCCUPANCY];
    info->counter_events += tally->events[TKS_GPU_COUNTERS];
    info->shader_data_events += tally->events[TKS_GPU_SHADER_DATA];
    info->realtime_events += tally->events[TKS_GPU_REALTIME];
    info->other_simd_events += tally->events[TKS_GPU_OTHER_SIMD];
    info->realtime_hz = MAX(info->realtime_hz, tally->realtime_hz);
    summary->longest_wave = MAX(summary->longest_wave, tally->longest_wave);
    if (!summary->recordless_start.object)
        summary->recordless_start = tally->recordless_start;
    for (size_t cu = 0; cu < COUNT_OF(tally->simds_that_ran); cu++) {
        summary->simds_by_cu[cu] |= tally->simds_that_ran[cu];
        summary->engines_by_cu[cu] |= (uint64_t)(tally->simds_that_ran[cu] && engine < 64) << engine % 64;
    }
    for (size_t i = 0; i < tally->kernels.count; i++)
        summary->warnings.out_of_memory |=
            !att_count_kernel(&summary->kernels, tally->kernels.items[i].name, tally->kernels.items[i].waves);
    summary->fit.waves_ended_early += tally->fit.waves_ended_early;
    summary->fit.disagreements += tally->fit.disagreements;
    if (!summary->fit.first_disagreement)
        summary->fit.first_disagreement = tally->fit.first_disagreement;
    warnings_copy(&summary->warnings, &sink->warnings);
}

static void check_decoded_waves(struct att_summary *summary, const struct att_code *code,
                                const struct att_listing *listing)
{
    const struct att_capture *capture = code->search.capture;
    const tks_gpu_summary *info = &summary->info;
    if (info->records > 0 && info->placed_records == 0 && !listing->is_json) {
        summary->fit.waves_ended_early = 0;
        summary->lack_of_code_told = true;
        warn(&summary->warnings, "NO_CODE",
             "%s has no usable code.json, so its records have timing but no instruction. Copy that file there, or give "
             "it with --listing%s",
             capture->info.path, listing->input.name ? ". The stats CSV alone gives the totals" : "");
        return;
    }
    uint64_t hits = 0;
    for (size_t i = 0; i < listing->rows.count; i++)
        hits += listing->rows.items[i].totals.hits;
    bool is_explained = summary->warnings.list.count + capture->warnings.list.count > 0;
    if (hits > info->records && !is_explained && !listing->is_pc_sampling && !capture->has_unpicked_engines)
        warn(&summary->warnings, "CUT",
             "%s counts %" PRIu64 " instructions, and the wave files hold %" PRIu64
             ": some are missing, and their cycles are not counted",
             listing->input.name, hits, info->records);
}

/* A listing has the functions that ran, of which the kernel is the first. */
static void take_own_listing(struct att_summary *summary, struct att_code *code)
{
    const tks_gpu_dispatch *dispatch = summary->info.dispatch;
    const struct att_listing *listing = att_code_own_listing(code);
    for (size_t i = 0, known = summary->kernels.count; i < listing->functions.count && !known; i++)
        if (listing->functions.items[i]->info.name[0])
            summary->warnings.out_of_memory |=
                !att_count_kernel(&summary->kernels, listing->functions.items[i]->info.name, 0);
    if (listing->rows.count > 0)
        summary->warnings.out_of_memory |= !ARRAY_PUSH(&code->files_used, listing->input.name);
    if (dispatch->form != TKS_GPU_TOTALS) {
        check_decoded_waves(summary, code, listing);
        summary->info.usable |= listing->input.name && dispatch->engine_count == 0;
        return;
    }
    summary->recorded = listing;
    summary->info.usable = listing->input.name != NULL;
    if (listing->missing_total && listing->rows.count > 0)
        warn(&summary->warnings, "NO_TOTALS", "%s has no %s column; totals that it lacks show as 0",
             listing->input.name, listing->missing_total);
    att_listing_warn_if_cut(listing, &summary->warnings);
    if (listing->is_pc_sampling)
        warn(&summary->warnings, "PC_SAMPLING",
             "%s is from PC sampling, not a thread trace: it has no waves, and its totals count samples, not cycles",
             dispatch->path);
}

/* Where a listing only supplies the code, a cut matters once waves run into it. */
static void warn_of_cut_listings(struct att_code *code)
{
    const struct att_library *library = code->search.library;
    for (size_t i = 0; i <= library->listings.count; i++) {
        const struct att_listing *listing =
            i < library->listings.count ? &library->listings.items[i] : &code->search.own_listing;
        for (size_t k = 0; k < code->files_used.count; k++)
            if (code->files_used.items[k] == listing->input.name)
                att_listing_warn_if_cut(listing, &code->warnings);
    }
}

static void warn_of_fit(struct att_summary *summary, const struct att_code *code)
{
    const tks_gpu_summary *info = &summary->info;
    const tks_gpu_instruction *first = summary->fit.first_disagreement;
    if (first)
        warn(&summary->warnings, "CODE_MISMATCH",
             "dispatch %" PRIu64 " in %s: the trace and the code disagree %" PRIu64 " time%s, first at 0x%" PRIx64
             " (%s), so costs may be on the wrong instructions. Unless the trace is damaged, %s is not the code that "
             "ran",
             info->dispatch->number, info->dispatch->path, summary->fit.disagreements,
             summary->fit.disagreements == 1 ? "" : "s", first->address, first->text,
             code->files_used.count == 1 ? code->files_used.items[0] : "one of its code objects");
    /* Waves whose start was lost have no address to begin from, and need no other fault. */
    bool lacks_anchors =
        info->placed_records == 0 && info->records > 0 && !code->code_missing && !summary->lack_of_code_told;
    if (summary->fit.waves_ended_early > 0 || lacks_anchors)
        warn(&summary->warnings, summary->fit.waves_ended_early ? "STITCH_INCOMPLETE" : "NO_CODE",
             "dispatch %" PRIu64 " in %s: %" PRIu64 " of %" PRIu64 " records have no instruction",
             info->dispatch->number, info->dispatch->path, info->records - info->placed_records, info->records);
}

/* Waves have no records if instructions were not traced, and also if they had none to run. Only their code tells. */
static void look_at_recordless_kernel(struct att_summary *summary, struct att_code *code)
{
    /* With this purpose, missing code is no cause for a warning. */
    struct att_query query = {.pc = summary->recordless_start, .purpose = ATT_WALK_ON, .isa = summary->header.isa};
    struct att_place start = att_code_find(code, &query);
    if (start.function)
        summary->recordless_kernel =
            att_place_facts(start).flags & AMDGPU_ENDS_WAVE ? ATT_KERNEL_ONLY_ENDS : ATT_KERNEL_DOES_WORK;
}

static int by_waves_then_name(const void *left, const void *right)
{
    const struct att_kernel_count *a = left, *b = right;
    return a->waves != b->waves ? COMPARE(b->waves, a->waves) : strcmp(a->name, b->name);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void list_kernels(struct att_summary *summary)
{
    ARRAY_SORT(&summary->kernels, by_waves_then_name);
    const char **names = arena_alloc(&summary->arena, summary->kernels.count * sizeof *names);
    summary->warnings.out_of_memory |= !names;
    for (size_t i = 0; names && i < summary->kernels.count; i++)
        names[summary->info.kernel_count++] = summary->kernels.items[i].name;
    summary->info.kernels = names;
}

void att_summary_finish(struct att_summary *summary, struct att_code *code)
{
    const struct att_capture *capture = code->search.capture;
    tks_gpu_summary *info = &summary->info;
    info->dispatch = &capture->info;
    if (capture->info.form != TKS_GPU_RAW)
        take_own_listing(summary, code);
    if (info->records == 0 && summary->recordless_start.object)
        look_at_recordless_kernel(summary, code);
    enum amdgpu_isa isa = capture->decoded ? capture->decoded->isa : summary->header.isa;
    info->chip = att_code_chip_name(code, isa);
    info->family = amdgpu_isa_name(isa);
    summary->gpu_node = att_code_gpu_node(code);
    if (capture->decoded) {
        info->counter_names = capture->decoded->counter_names;
        info->counter_name_count = capture->decoded->counter_name_count;
    }
    list_kernels(summary);
    ARRAY_SORT(&code->files_used, by_text);
    warnings_sort(&code->warnings);
    if (summary->fit.waves_ended_early > 0)
        warn_of_cut_listings(code);
    att_conclude(code);
    info->code_files = code->files_used.items;
    info->code_file_count = code->files_used.count;
    info->load_address_guessed = code->load_guessed;

    warnings_copy(&summary->warnings, &capture->warnings);
    warnings_copy(&summary->warnings, &code->warnings);
    warn_of_fit(summary, code);
    bool has_totals = summary->recorded && summary->recorded->rows.count > 0;
    bool is_all_zero = summary->zero_files > 0 && summary->zero_files == capture->engines.count;
    if (info->records == 0 && !has_totals && (info->usable || is_all_zero)) {
        info->why_empty =
            att_capture_contained(capture) ? att_why_contained_is_empty(summary, capture) : att_why_empty(summary);
        summary->warnings.out_of_memory |= !info->why_empty;
    }
    info->warnings = (const tks_warning *const *)summary->warnings.list.items;
    info->warning_count = summary->warnings.list.count;
}

void att_summary_free(struct att_summary *summary)
{
    free(summary->kernels.items);
    warnings_free(&summary->warnings);
    arena_free(&summary->arena);
    *summary = (struct att_summary){0};
}
