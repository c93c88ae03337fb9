/* A ui_output folder for each dispatch, with rocprofv3's members in rocprofv3's order. */
#include "gpu/export/rcv.h"

#include "base/text.h"
#include "family/export_format.h"
#include "gpu/capture/exported.h"
#include "gpu/code/source_text.h"
#include "gpu/export/export.h"

#include <inttypes.h>
#include <stdio.h>

#define FORMAT_VERSION "3.0.0"

/* Members that were written ahead, one for each engine. They must come first in their object. */
static void write_members(struct rcv *rcv, struct spool *spool)
{
    rcv->json.needs_comma = !spool_is_empty(spool);
    spool_drain(spool, rcv->json.out);
}

static void write_object(struct rcv *rcv, const char *key, struct spool *spool)
{
    jw_object(&rcv->json, key);
    write_members(rcv, spool);
    jw_end_object(&rcv->json);
}

/* Several processes can have one agent and dispatch. Those of one number are listed together. */
static size_t count_earlier_twins(tks_trace *trace, const tks_gpu_dispatch *dispatch)
{
    size_t twins = 0;
    for (size_t index = dispatch->index; index > 0; index--) {
        const tks_gpu_dispatch *other = tks_gpu_dispatch_at(trace, index - 1);
        if (other->number != dispatch->number)
            break;
        twins += other->agent == dispatch->agent;
    }
    return twins;
}

static void begin_dispatch(void *user)
{
    struct rcv *rcv = user;
    struct export_job *job = rcv->walk.job;
    const tks_gpu_dispatch *dispatch = rcv->walk.dispatch;
    rcv_begin_events(rcv);
    if (tks_gpu_dispatch_count(job->trace) == 1)
        return;
    size_t twins = count_earlier_twins(job->trace, dispatch);
    char suffix[24] = "";
    if (twins > 0)
        snprintf(suffix, sizeof suffix, "_%zu", twins + 1);
    snprintf(rcv->folder, sizeof rcv->folder, "ui_output_agent_%" PRIu64 "_dispatch_%" PRIu64 "%s/", dispatch->agent,
             dispatch->number, suffix);
    atomic_folder_add_folder(job->folder, rcv->folder, &job->failure);
}

static void end_engine(void *user)
{
    rcv_list_waves(user);
    rcv_end_events(user);
}

static void write_code_row(struct rcv *rcv, const char *text, uint32_t number, const char *source, uint64_t object,
                           uint64_t address, tks_gpu_totals totals)
{
    struct json_writer *json = &rcv->json;
    if (!export_has_memory(rcv->walk.job, text && source))
        return;
    jw_array(json, NULL);
    jw_string(json, NULL, text);
    jw_u64(json, NULL, 0);
    jw_u64(json, NULL, number);
    jw_string(json, NULL, source);
    jw_u64(json, NULL, object);
    jw_u64(json, NULL, address);
    jw_u64(json, NULL, totals.hits);
    jw_i64(json, NULL, totals.latency);
    jw_i64(json, NULL, totals.stall);
    jw_i64(json, NULL, totals.idle);
    jw_end_array(json);
}

static void write_function(struct rcv *rcv, const struct executed_function *function)
{
    const tks_gpu_function *info = &function->code->info;
    struct out text = {0};
    out_format(&text, "; %s", info->symbol);
    write_code_row(rcv, out_string(&text), function->number, text_equal(info->name, info->symbol) ? "" : info->name,
                   info->code_object, info->address, (tks_gpu_totals){0});
    for (const struct code_row *row = function->rows; row < function->rows + info->instruction_count; row++)
        write_code_row(rcv, row->instruction->text, row->number, source_text(&text, row->instruction->source, true),
                       info->code_object, row->instruction->address, row->totals);
    out_free(&text);
}

static void write_code(struct rcv *rcv)
{
    struct json_writer *json = &rcv->json;
    if (!rcv_open_file(rcv, "code.json"))
        return;
    jw_object(json, NULL);
    jw_array(json, "code");
    for (size_t i = 0; i < rcv->walk.code.functions.count; i++)
        write_function(rcv, rcv->walk.code.functions.items[i]);
    /* Records without an instruction name row 0. */
    if (rcv->walk.code.functions.count == 0)
        write_code_row(rcv, "; unknown code", 0, "", 0, 0, (tks_gpu_totals){0});
    jw_end_array(json);
    jw_string(json, "header", "ISA, _, LineNumber, Source, Codeobj, Vaddr, Hit, Latency, Stall, Idle");
    jw_string(json, "version", FORMAT_VERSION);
    jw_end_object(json);
    rcv_close_file(rcv);
}

static void write_filenames(struct rcv *rcv, const tks_gpu_summary *summary)
{
    struct json_writer *json = &rcv->json;
    enum amdgpu_isa isa = rcv->walk.isa;
    if (!rcv_open_file(rcv, "filenames.json"))
        return;
    jw_object(json, NULL);
    jw_strings(json, "counter_names", summary->counter_names, summary->counter_name_count);
    if (isa) {
        jw_u64(json, "gfxip", 9u + MIN(isa, AMDGPU_GFX12) - AMDGPU_GFX9);
        jw_string(json, "gfxv", isa == AMDGPU_GFX9 ? "vega" : "navi");
    }
    jw_u64(json, "global_begin_time", 0);
    if (!spool_is_empty(&rcv->other_simd_files))
        write_object(rcv, "other_simd_filenames", &rcv->other_simd_files);
    if (!spool_is_empty(&rcv->shader_data_files))
        write_object(rcv, "shaderdata_filenames", &rcv->shader_data_files);
    jw_string(json, "version", FORMAT_VERSION);
    write_object(rcv, "wave_filenames", &rcv->wave_files);
    jw_end_object(json);
    rcv_close_file(rcv);
}

static void write_occupancy(struct rcv *rcv)
{
    struct json_writer *json = &rcv->json;
    if (!rcv_open_file(rcv, "occupancy.json"))
        return;
    jw_object(json, NULL);
    write_members(rcv, &rcv->occupancy);
    jw_object(json, "dispatches");
    for (size_t i = 0; i < rcv->kernels.count; i++) {
        struct rcv_kernel kernel = rcv->kernels.items[i];
        const tks_gpu_function *function =
            i > 0 && i <= ATT_MAX_KERNELS
                ? executed_code_function_at(&rcv->walk.code, kernel.code_object, kernel.address)
                : NULL;
        char key[24], place[48];
        snprintf(key, sizeof key, "%zu", i);
        snprintf(place, sizeof place, "%" PRIu64 " / 0x%" PRIx64, kernel.code_object, kernel.address);
        jw_string(json, key, function && function->name[0] ? function->name : place);
    }
    jw_end_object(json);
    jw_string(json, "version", FORMAT_VERSION);
    jw_end_object(json);
    rcv_close_file(rcv);
}

static void write_realtime(struct rcv *rcv, const tks_gpu_summary *summary)
{
    struct json_writer *json = &rcv->json;
    if (spool_is_empty(&rcv->realtime) || !rcv_open_file(rcv, "realtime.json"))
        return;
    jw_object(json, NULL);
    write_members(rcv, &rcv->realtime);
    jw_object(json, "metadata");
    jw_string(json, "descriptor", "[gfx_clock, realtime_clock]");
    jw_u64(json, "frequency", summary->realtime_hz);
    jw_end_object(json);
    jw_end_object(json);
    rcv_close_file(rcv);
}

/* `dispatch` is NULL for the folder around several. */
static void write_marker(struct rcv *rcv, const tks_gpu_dispatch *dispatch)
{
    struct json_writer *json = &rcv->json;
    if (!rcv_open_file(rcv, EXPORT_MARKER_NAME))
        return;
    jw_object(json, NULL);
    jw_u64(json, "export_version", EXPORT_VERSION);
    jw_string(json, "tickscope_version", tks_version());
    jw_string(json, "from", rcv->walk.job->options.from);
    jw_string(json, "to", rcv->walk.job->options.to);
    if (dispatch)
        att_exported_describe(json, dispatch);
    jw_end_object(json);
    rcv_close_file(rcv);
}

static void end_dispatch(void *user, const tks_gpu_summary *summary)
{
    struct rcv *rcv = user;
    write_code(rcv);
    write_filenames(rcv, summary);
    write_occupancy(rcv);
    write_realtime(rcv, summary);
    rcv_copy_sources(rcv);
    write_marker(rcv, summary->dispatch);
}

static void free_rcv(struct rcv *rcv)
{
    struct spool *const spools[] = {&rcv->wave_files, &rcv->other_simd_files, &rcv->shader_data_files, &rcv->occupancy,
                                    &rcv->realtime};
    for (size_t i = 0; i < COUNT_OF(spools); i++)
        spool_free(spools[i]);
    rcv_free_waves(rcv);
    rcv_free_events(rcv);
    spool_file_close(&rcv->scratch);
    free(rcv);
}

static void write_rcv(struct export_job *job)
{
    static const struct gpu_writer writer = {.begin_dispatch = begin_dispatch,
                                             .step = rcv_add_step,
                                             .span = rcv_add_span,
                                             .end_wave = rcv_write_wave,
                                             .event = rcv_add_event,
                                             .end_engine = end_engine,
                                             .end_dispatch = end_dispatch,
                                             .needs_records = true};
    struct rcv *rcv = calloc(1, sizeof *rcv);
    if (!rcv) {
        fail_memory(&job->failure);
        return;
    }
    rcv->walk = (struct gpu_walk){.job = job, .writer = &writer, .user = rcv};
    rcv->scratch.job = job;
    if (tks_gpu_dispatch_count(job->trace) > 1)
        write_marker(rcv, NULL);
    gpu_walk_run(&rcv->walk);
    free_rcv(rcv);
}

static const char *const file_patterns[] = {"code.json",
                                            "filenames.json",
                                            "occupancy.json",
                                            "realtime.json",
                                            "snapshots.json",
                                            "se*_sm*_sl*_wv*[0-9].json",
                                            "se*_perfcounter.json",
                                            "other_simd_se*_0.json",
                                            "shaderdata_*_0.json",
                                            "source_[0-9]*",
                                            NULL};
static const char *const folder_patterns[] = {"ui_output*", NULL};

const struct export_format rcv_format = {
    .number = TKS_EXPORT_RCV,
    .name = "rcv",
    .summary = "a ui_output folder for ROCprof Compute Viewer (thread traces only)",
    .source = EXPORT_FROM_OWN_FAMILY,
    .output = EXPORT_TO_FOLDER,
    .file_patterns = file_patterns,
    .folder_patterns = folder_patterns,
    .write = write_rcv,
};
