#include "gpu/capture/no_trace.h"

#include "gpu/capture/rocprofv2.h"

/* Many programs write a *_results.json, or a *.out. */
static bool is_left_by_profiler(const struct att_name *name)
{
    return name->kind == ATT_PC_SAMPLES_CSV || name->kind == ATT_RESULTS_DB ||
           (name->kind == ATT_OBJECT_FILE && name->prefix_names_process);
}

bool att_is_left_by_profiler(const char *name)
{
    struct att_name parsed = att_parse_name(name);
    return is_left_by_profiler(&parsed);
}

static const char *first_left_by_profiler(const att_files *files)
{
    for (size_t i = 0; i < files->count; i++)
        if (is_left_by_profiler(&files->items[i].name))
            return path_name(files->items[i].input.name);
    return NULL;
}

bool att_fail_no_trace(struct att_inventory *inventory, const char *path, bool is_folder, tks_error *error)
{
    if (inventory->rocprofv2_folder) {
        warnings_free(&inventory->warnings); /* they say the same */
        return fail(error, TKS_ERROR_INPUT, "%s is " ATT_ROCPROFV2_OUTPUT, inventory->rocprofv2_folder);
    }
    if (inventory->pc_samples.count > 0)
        return fail(error, TKS_ERROR_INPUT,
                    "%s is from rocprofv3's PC sampling, which Tickscope does not read. Record a thread trace with "
                    "rocprofv3 --att",
                    inventory->pc_samples.items->input.name);
    const char *object = first_left_by_profiler(&inventory->objects);
    if (object)
        return fail(error, TKS_ERROR_INPUT,
                    "%s holds no trace. rocprofv3 ran here and left %s, but no dispatch was traced, or the .att files "
                    "were not copied. Check that --kernel-include-regex and --kernel-iteration-range match a kernel "
                    "that ran",
                    path, object);
    const char *database = first_left_by_profiler(&inventory->results);
    if (database)
        return fail(error, TKS_ERROR_INPUT,
                    "%s holds no trace. If rocprofv3 wrote %s, it ran without --att, no dispatch was traced, or the "
                    ".att files were not copied",
                    path, database);
    return fail(error, TKS_ERROR_INPUT,
                "%s %s. Expected what `rocprofv3 --att` writes: .att files, a ui_output folder or a stats CSV", path,
                is_folder ? "holds no trace" : "is not a trace");
}
