#include "query/tools/toolbox.h"

#include "family/viewer.h"
#include "os/text_input.h"

#include <jansson.h>
#include <unistd.h>

enum { MAX_SELECTION_BYTES = 1 << 20, MAX_WARNINGS = 5 };

static void keep_warning(void *user, const tks_warning *warning)
{
    struct warnings *warnings = user;
    if (warnings->list.count <= MAX_WARNINGS)
        warn(warnings, "", "%s", warning->message);
}

tks_trace *toolbox_open_other(struct tool_call *call, const char *path, tks_options options)
{
    options.user = &call->toolbox->warnings;
    options.on_warning = keep_warning;
    options.on_progress = NULL;
    return tks_open(path, &options, call->error);
}

void toolbox_close(struct toolbox *toolbox)
{
    struct tool_trace *open = &toolbox->open;
    if (open->kept)
        open->trace->family->tools->free_kept(open->kept);
    tks_close(open->trace);
    *open = (struct tool_trace){0};
    free(toolbox->path);
    toolbox->path = NULL;
}

/* The view that the viewer would show first, unless the trace has the view `wanted`. */
static size_t choose_view(const tks_trace *trace, size_t wanted)
{
    const struct family_viewer *viewer = trace->family->viewer;
    if (!viewer || !viewer->count_views)
        return 0;
    size_t first = 0;
    size_t count = viewer->count_views(trace->state, &first);
    return wanted < count ? wanted : first;
}

static bool open_path(struct tool_call *call, const char *path, size_t view)
{
    struct toolbox *toolbox = call->toolbox;
    toolbox_close(toolbox);
    toolbox->path = strdup(path);
    if (!toolbox->path)
        return fail_memory(call->error);
    tks_trace *trace = toolbox_open_other(call, path, toolbox->options->trace);
    if (!trace)
        return false;
    const struct query_options *options = toolbox->options;
    toolbox->open =
        (struct tool_trace){.trace = trace,
                            .view = choose_view(trace, view),
                            .is_view_chosen = view != SIZE_MAX,
                            .source_roots = {toolbox->path, options->source_roots, options->source_root_count}};
    return true;
}

/* Leaves `*selection` alone if the editor has none, which it shows by removing the file. */
static bool read_selection(const char *file, json_t **selection, tks_error *error)
{
    if (!file || access(file, F_OK) != 0)
        return true;
    size_t length;
    char *text = input_read_text(input_of_file(file), MAX_SELECTION_BYTES, &length, error);
    if (!text)
        return false;
    *selection = json_loadb(text, length, 0, NULL);
    free(text);
    return true;
}

static bool ask_for_path(struct tool_call *call, bool wanted_editor)
{
    if (call->toolbox->is_for_one_call)
        return fail(call->error, TKS_ERROR_ARGUMENT, "no trace is open in an editor; give a path in each call");
    return fail(call->error, TKS_ERROR_ARGUMENT, "no trace is open%s; give a path",
                wanted_editor ? " in an editor" : "");
}

static bool open_selected(struct tool_call *call, const json_t *selection, bool answers)
{
    const char *path = json_string_value(json_object_get(selection, "path"));
    const char *description = json_string_value(json_object_get(selection, "text"));
    if (!path || !description)
        return ask_for_path(call, answers);
    size_t view = (size_t)json_integer_value(json_object_get(selection, "view"));
    if (!open_path(call, path, view))
        return false;
    if (answers)
        out_text(call->answer, description);
    return true;
}

static bool open_from_editor(struct tool_call *call, bool answers)
{
    json_t *selection = NULL;
    if (!read_selection(call->toolbox->selection_file, &selection, call->error))
        return false;
    bool ok = open_selected(call, selection, answers);
    json_decref(selection);
    return ok;
}

bool toolbox_open_current(struct tool_call *call)
{
    return open_from_editor(call, true);
}

bool toolbox_open_named(struct tool_call *call)
{
    const char *path = tool_text(call, "path", NULL);
    if (path)
        return open_path(call, path, SIZE_MAX);
    return call->open->trace || open_from_editor(call, false);
}

bool toolbox_add_warnings(struct toolbox *toolbox, struct out *answer)
{
    struct warnings *warnings = &toolbox->warnings;
    for (size_t i = 0; i < warnings->list.count; i++)
        out_format(answer, "warning: %.1000s\n",
                   i < MAX_WARNINGS ? warnings->list.items[i]->message : "there are more");
    bool ok = !warnings->out_of_memory;
    warnings_free(warnings);
    *warnings = (struct warnings){0};
    return ok;
}
