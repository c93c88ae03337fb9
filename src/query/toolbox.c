/* What lasts from one call to the next, and what every tool needs: its arguments, its trace and a bounded answer. */
#include "family/viewer.h"
#include "os/text_input.h"
#include "query/tool.h"

enum { MAX_SELECTION_BYTES = 1 << 20, MAX_WARNINGS = 5 };

const char *tool_text(const struct tool_call *call, const char *name, const char *otherwise)
{
    const char *text = json_string_value(json_object_get(call->arguments, name));
    return text ? text : otherwise;
}

size_t tool_number(const struct tool_call *call, const char *name, size_t otherwise)
{
    const json_t *value = json_object_get(call->arguments, name);
    return json_is_number(value) ? (size_t)json_number_value(value) : otherwise;
}

static void keep_warning(void *user, const tks_warning *warning)
{
    struct warnings *warnings = user;
    if (warnings->list.count <= MAX_WARNINGS)
        warn(warnings, "", "%s", warning->message);
}

tks_trace *tool_open_trace(struct tool_call *call, const char *path)
{
    tks_options options = call->toolbox->options->trace;
    options.user = &call->toolbox->warnings;
    options.on_warning = keep_warning;
    options.on_progress = NULL;
    return tks_open(path, &options, call->error);
}

void toolbox_close(struct toolbox *toolbox)
{
#ifdef TICKSCOPE_GPU
    tool_forget_explanation(toolbox);
#endif
    tks_close(toolbox->trace);
    free(toolbox->path);
    toolbox->trace = NULL;
    toolbox->path = NULL;
}

/* `view` is SIZE_MAX for the one that the viewer would show first. */
static bool open_path(struct tool_call *call, const char *path, size_t view)
{
    struct toolbox *toolbox = call->toolbox;
    toolbox_close(toolbox);
    if (!(toolbox->path = strdup(path)))
        return fail_memory(call->error);
    if (!(toolbox->trace = tool_open_trace(call, path)))
        return false;
    const struct family_viewer *reader = toolbox->trace->family->viewer;
    if (reader->count_views && view < reader->count_views(toolbox->trace->state, &toolbox->dispatch))
        toolbox->dispatch = view;
    return true;
}

/* Also opens the trace that the editor shows. */
static bool read_selection(struct tool_call *call, bool answers)
{
    const char *file = call->toolbox->selection_file;
    size_t length;
    char *text = file ? input_read_text(input_of_file(file), MAX_SELECTION_BYTES, &length, NULL) : NULL;
    json_t *selection = text ? json_loadb(text, length, 0, NULL) : NULL;
    const char *path = json_string_value(json_object_get(selection, "path"));
    const char *description = json_string_value(json_object_get(selection, "text"));
    bool ok =
        path && description
            ? open_path(call, path, (size_t)json_integer_value(json_object_get(selection, "view")))
            : fail(call->error, TKS_ERROR_ARGUMENT, "no trace is open%s; give a path", answers ? " in an editor" : "");
    if (ok && answers && description)
        out_text(call->answer, description);
    json_decref(selection);
    free(text);
    return ok;
}

bool tool_current(struct tool_call *call)
{
    return read_selection(call, true);
}

bool tool_write(void *user, const char *bytes, size_t length)
{
    struct out *answer = user;
    out_bytes(answer, bytes, MIN(length, TOOL_MAX_ANSWER_BYTES + 1));
    return answer->text.count <= TOOL_MAX_ANSWER_BYTES;
}

bool tool_has_written(tks_status status)
{
    return status == TKS_OK || status == TKS_ERROR_STOPPED;
}

bool tool_prepare(struct tool_call *call, enum tool_need need)
{
    const char *path = tool_text(call, "path", NULL);
    if (need == NO_TRACE)
        return true;
    if (path ? !open_path(call, path, SIZE_MAX) : !call->toolbox->trace && !read_selection(call, false))
        return false;
    bool wants_dispatch = need == THREAD_TRACE || tool_number(call, "dispatch", SIZE_MAX) != SIZE_MAX;
#ifdef TICKSCOPE_GPU
    if (wants_dispatch && tks_kind(call->toolbox->trace) == TKS_TRACE_GPU)
        return tool_pick_dispatch(call);
#endif
    return !wants_dispatch ||
           fail(call->error, TKS_ERROR_ARGUMENT, "this is for GPU thread traces; use summary for others");
}

bool tool_add_warnings(struct tool_call *call)
{
    struct warnings *warnings = &call->toolbox->warnings;
    for (size_t i = 0; i < warnings->list.count; i++)
        out_format(call->answer, "warning: %.1000s\n",
                   i < MAX_WARNINGS ? warnings->list.items[i]->message : "there are more");
    bool ok = !warnings->out_of_memory;
    warnings_free(warnings);
    *warnings = (struct warnings){0};
    return ok;
}
