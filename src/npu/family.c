/* The NPU reader behind a tks_trace. */
#include "family/family.h"
#include "npu/analysis/programs.h"
#include "npu/view/load.h"

enum { MAX_STREAM_BITS = 1024 };

static void *open_reader(const char *path, const tks_options *options, tks_error *error)
{
    return aie_reader_open(&path, 1, options, error);
}

static void close_reader(void *state)
{
    aie_reader_close(state);
}

static void list_files(const void *state, void (*visit)(void *user, const char *path), void *user)
{
    const struct aie_reader *reader = state;
    const struct aie_inventory *inventory = &reader->inventory;
    visit(user, reader->script);
    visit(user, reader->elf.path);
    for (size_t i = 0; i < inventory->runs.count; i++) {
        const struct aie_run *run = &inventory->runs.items[i];
        visit(user, run->info.path);
        visit(user, run->info.script);
        for (const struct aie_script_file *script = run->scripts; script; script = script->next)
            visit(user, script->path);
    }
    for (size_t i = 0; i < inventory->folders.count; i++) {
        const struct aie_folder *folder = inventory->folders.items[i];
        visit(user, folder->only_script ? folder->only_script->path : NULL);
        for (size_t k = 0; k < folder->logs.count; k++)
            visit(user, folder->logs.items[k].path);
    }
}

static bool load(void *state, size_t view, struct model *model, tks_error *error)
{
    (void)view;
    return aie_load(state, model, error);
}

const struct trace_reader aie_trace_reader = {
    .kind = TKS_TRACE_AIE,
    .expected = "AMD NPU results (dtrace_dump_* files, or a filled control buffer)",
    .recognises = aie_recognises,
    .holds_renamed = aie_holds_renamed,
    .open = open_reader,
    .close = close_reader,
    .list_files = list_files,
    .load = load,
};

tks_trace *tks_aie_open(const char *const *paths, size_t count, const tks_options *given, tks_error *error)
{
    tks_options options;
    if (!copy_sized(&options, sizeof options, given, error))
        return NULL;
    if (!paths || count == 0) {
        fail(error, TKS_ERROR_ARGUMENT, "no path was given");
        return NULL;
    }
    tks_trace *trace = calloc(1, sizeof *trace);
    if (trace ? (trace->state = aie_reader_open(paths, count, &options, error)) != NULL : fail_memory(error)) {
        trace->reader = &aie_trace_reader;
        trace->options = options;
        return trace;
    }
    free(trace);
    return NULL;
}

tks_aie_report *tks_aie_report_read(tks_trace *trace, const tks_aie_report_options *given, tks_error *error)
{
    tks_aie_report_options options;
    if (!trace_require_kind(trace, TKS_TRACE_AIE, error) || !copy_sized(&options, sizeof options, given, error))
        return NULL;
    if (options.stream_bits % 8 != 0 || options.stream_bits > MAX_STREAM_BITS)
        fail(error, TKS_ERROR_ARGUMENT, "a stream's width must be a multiple of 8, up to %d bits", MAX_STREAM_BITS);
    else if (options.grouping > TKS_AIE_RUNS_ONLY)
        fail(error, TKS_ERROR_ARGUMENT, "there is no such grouping");
    else
        return aie_report_make(trace->state, &options, NULL, NULL, error);
    return NULL;
}

void tks_aie_report_free(tks_aie_report *report)
{
    if (report)
        aie_report_free(report);
}
