/* AMD NPU results as a family. */
#include "family/viewer.h"
#include "npu/export/export.h"
#include "npu/opening/trace.h"
#include "npu/report/reports.h"
#include "npu/results/locate.h"
#include "npu/view/load.h"
#include "npu/view/tools.h"

static void *open_reader(const char *path, const tks_options *options, tks_error *error)
{
    struct aie_reader *reader = aie_reader_open(&path, 1, options, error);
    return reader ? npu_trace_of_results(reader, error) : NULL;
}

static void close_reader(void *state)
{
    npu_trace_close(state);
}

static void list_files(const void *state, void (*visit)(void *user, const char *path), void *user)
{
    const struct aie_reader *reader = ((const struct npu_trace *)state)->results;
    const struct aie_inventory *inventory = &reader->inventory;
    visit(user, reader->script.name);
    visit(user, reader->elf.name);
    for (size_t i = 0; i < inventory->runs.count; i++) {
        const struct aie_run *run = &inventory->runs.items[i];
        visit(user, run->info.path);
        visit(user, run->info.script);
        for (const struct aie_script_file *script = run->scripts; script; script = script->next)
            visit(user, script->input.name);
    }
    for (size_t i = 0; i < inventory->folders.count; i++) {
        const struct aie_folder *folder = inventory->folders.items[i];
        visit(user, folder->only_script ? folder->only_script->input.name : NULL);
        for (size_t k = 0; k < folder->logs.count; k++)
            visit(user, folder->logs.items[k].name);
    }
}

static bool load(void *state, size_t view, struct model *model, tks_error *error)
{
    (void)view;
    return aie_load(((struct npu_trace *)state)->results, model, error);
}

static const struct family_viewer viewer = {.load = load};

const struct trace_family npu_family = {
    .kind = TKS_TRACE_AIE,
    .name = "aie",
    .title = "AMD NPU results",
    .inputs_help = "  PATH is a folder with XRT's dtrace_dump_* files and their CT scripts, one such result\n"
                   "  (JSON, coalesced JSON or Python), or a filled control buffer.\n",
    .tables_help = "  TABLE is:\n"
                   "    deltas       each counter's increase from one sample of a uC to the next\n",
    .expected = "AMD NPU results (dtrace_dump_* files, or a filled control buffer)",
    .recognises = aie_recognises,
    .holds_renamed = aie_holds_renamed,
    .open = open_reader,
    .close = close_reader,
    .list_files = list_files,
    .dump = npu_dump,
    .walk_timeline = npu_walk_timeline,
    .walk_tables = npu_walk_tables,
    .walk_stacks = npu_walk_stacks,
    .reports = &npu_reports,
    .viewer = &viewer,
    .tools = &npu_tools,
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
    struct aie_reader *reader = aie_reader_open(paths, count, &options, error);
    struct npu_trace *state = reader ? npu_trace_of_results(reader, error) : NULL;
    return state ? trace_new(&npu_family, state, &options, error) : NULL;
}
