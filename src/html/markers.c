#include "html/markers.h"

#include "family/viewer.h"
#include "query/markers.h"

struct gathering {
    struct cargo *cargo;
    size_t view; /* in the copy */
    bool has_damaged_file;
};

static bool add_marker(void *user, int64_t time, const char *name)
{
    struct gathering *gathering = user;
    struct cargo *cargo = gathering->cargo;
    const struct cargo_marker marker = {gathering->view, time, name ? arena_string(&cargo->arena, name) : NULL};
    return !cargo->arena.failed && ARRAY_PUSH(&cargo->markers, marker);
}

/* Only a loader knows which files identify a view. It states them first, so it is told to stop at once. */
static bool gather_view(struct gathering *gathering, tks_trace *trace, size_t view, tks_error *error)
{
    struct model *model = model_new();
    if (!model)
        return fail_memory(error);
    model->item_limit = 1;
    model->cancelled = true;
    tks_error ending = {0};
    trace->family->viewer->load(trace->state, view, model, &ending);
    model_finish(model);
    tks_error failure = {0};
    if (model->out_of_memory || ending.status == TKS_ERROR_MEMORY)
        fail_memory(&failure);
    else if (model->setup.file_count > 0)
        markers_visit(model, add_marker, gathering, &failure);
    else if (ending.status != TKS_ERROR_INPUT)
        failure = ending;
    model_free(model);
    if (failure.status != TKS_ERROR_INPUT)
        return error_hand_over(&failure, error) == TKS_OK;
    gathering->has_damaged_file = true;
    return true;
}

static bool tell_of_markers(const struct gathering *gathering, tks_error *error)
{
    struct cargo *cargo = gathering->cargo;
    size_t count = cargo->markers.count;
    if (count > 0 && !cargo_add_note(cargo, error, "It holds %zu %s.", count,
                                     count == 1 ? "marker, with its name" : "markers, with their names"))
        return false;
    if (!gathering->has_damaged_file)
        return true;
    return cargo_add_note(cargo, error,
                          "Markers are left out, since their file cannot be read. `tickscope view` says why.");
}

bool carry_markers(struct cargo *cargo, tks_trace *trace, size_t only_view, tks_error *error)
{
    if (!markers_may_exist())
        return true;
    const struct family_viewer *viewer = trace->family->viewer;
    size_t first_shown;
    size_t count = viewer->count_views ? viewer->count_views(trace->state, &first_shown) : 1;
    struct gathering gathering = {.cargo = cargo};
    for (size_t view = 0; view < count; view++) {
        if (only_view != SIZE_MAX && view != only_view)
            continue;
        if (!gather_view(&gathering, trace, view, error))
            return false;
        gathering.view++;
    }
    return tell_of_markers(&gathering, error);
}
