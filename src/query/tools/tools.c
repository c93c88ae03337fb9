/* The list of tools, their schemas, and checking a call against them. */
#include "query/tools/tools.h"

#include "api/families.h"
#include "base/text.h"
#include "formats/page_text.h"
#include "query/json_members.h"
#include "query/tools/answer_part.h"
#include "query/tools/common_tools.h"

static bool any_family_has(const struct tool *tool)
{
    for (size_t i = 0; i < family_count(); i++)
        if (family_has_tool(family_at(i), tool))
            return true;
    return false;
}

/* The tools of this build, in the order in which they are listed; NULL past the last. */
static const struct tool *tool_at(size_t index)
{
    static const struct tool *const leading[] = {&open_tool, &current_tool, &summary_tool, &findings_tool};
    size_t place = 0;
    for (size_t i = 0; i < COUNT_OF(leading); i++)
        if (any_family_has(leading[i]) && place++ == index)
            return leading[i];
    for (size_t i = 0; i < family_count(); i++) {
        const struct family_tools *tools = family_at(i)->tools;
        for (const struct tool *own = tools ? tools->own : NULL; own && own->name; own++)
            if (place++ == index)
                return own;
    }
    return place == index && any_family_has(&diff_tool) ? &diff_tool : NULL;
}

/* The tool's own parameters, and then the one that all have; NULL past that. */
static const struct tool_parameter *parameter_at(const struct tool *tool, size_t index)
{
    static const struct tool_parameter offset = {
        "offset", TOOL_NUMBER, "To go on with an answer that was cut: the offset that it names.", false};
    size_t count = 0;
    while (tool->parameters[count])
        count++;
    if (index < count)
        return tool->parameters[index];
    return index == count ? &offset : NULL;
}

/* In a session, these two default to what an earlier call gave. */
static const char *describe_parameter(const struct tool_parameter *parameter, bool is_stateless)
{
    if (is_stateless && parameter == &tool_path_parameter)
        return "A trace file or folder. Give it in each call, unless you mean the trace in the editor.";
    if (is_stateless && parameter == &tool_dispatch_parameter)
        return "The number of a GPU dispatch. Default: the largest, or without a path the editor's.";
    return parameter->description;
}

static void write_parameter(struct json_writer *json, const struct tool_parameter *parameter, bool is_stateless)
{
    jw_object(json, parameter->name);
    jw_string(json, "type", parameter->type == TOOL_NUMBER ? "integer" : "string");
    if (parameter->type == TOOL_NUMBER)
        jw_u64(json, "minimum", 0);
    if (parameter->type == TOOL_CHOICE) {
        jw_array(json, "enum");
        for (const char *at = parameter->description; *at; at += *at == '|') {
            char word[20] = "";
            strncat(word, at, MIN(strcspn(at, "|"), sizeof word - 1));
            jw_string(json, NULL, word);
            at += strcspn(at, "|");
        }
        jw_end_array(json);
    } else {
        jw_string(json, "description", describe_parameter(parameter, is_stateless));
    }
    jw_end_object(json);
}

static void write_tool(struct json_writer *json, const struct tool *tool, bool is_stateless)
{
    jw_object(json, NULL);
    jw_string(json, "name", tool->name);
    jw_string(json, "description", tool->description);
    jw_object(json, "annotations");
    jw_bool(json, "readOnlyHint", true);
    jw_bool(json, "openWorldHint", false);
    jw_end_object(json);
    jw_object(json, "inputSchema");
    jw_string(json, "type", "object");
    jw_object(json, "properties");
    for (size_t i = 0; parameter_at(tool, i); i++)
        write_parameter(json, parameter_at(tool, i), is_stateless);
    jw_end_object(json);
    jw_array(json, "required");
    for (size_t i = 0; tool->parameters[i]; i++)
        if (tool->parameters[i]->is_required)
            jw_string(json, NULL, tool->parameters[i]->name);
    jw_end_array(json);
    jw_bool(json, "additionalProperties", false);
    jw_end_object(json);
    jw_end_object(json);
}

void write_tools(struct json_writer *json, bool is_stateless)
{
    for (size_t i = 0; tool_at(i); i++)
        write_tool(json, tool_at(i), is_stateless);
}

static const struct tool *find_tool(const char *name)
{
    for (size_t i = 0; tool_at(i); i++)
        if (text_equal(tool_at(i)->name, name))
            return tool_at(i);
    return NULL;
}

bool tool_exists(const char *name)
{
    return find_tool(name) != NULL;
}

static bool is_count(const json_t *value)
{
    double number = json_number_value(value);
    return json_is_number(value) && number >= 0 && number < 0x1p53 && number == (double)(int64_t)number;
}

/* An argument that was ignored would be taken for applied. */
static bool check_arguments(const struct tool *tool, const json_t *arguments, tks_error *error)
{
    size_t known = 0;
    for (size_t i = 0; parameter_at(tool, i); i++) {
        const struct tool_parameter *parameter = parameter_at(tool, i);
        const json_t *value = json_object_get(arguments, parameter->name);
        known += value != NULL;
        if ((!value || json_is_null(value)) && !parameter->is_required)
            continue;
        if (parameter->type == TOOL_NUMBER ? !is_count(value) : !json_is_string(value))
            return fail(error, TKS_ERROR_ARGUMENT, "\"%s\" must be %s", parameter->name,
                        parameter->type == TOOL_NUMBER ? "a whole number of 0 or more" : "a string");
    }
    return known == json_object_size(arguments) ||
           fail(error, TKS_ERROR_ARGUMENT, "%s got an argument that is not in its schema", tool->name);
}

static bool add_page(void *user, const struct page *page)
{
    struct out *answer = user;
    out_page(answer, page, false);
    return out_flush(answer);
}

/* The tool writes its whole answer, of which `part` keeps what was asked for. */
static bool run_tool(struct tool_call *call, const struct tool *tool, struct answer_part *part)
{
    bool ok = tool_prepare(call, tool) && tool->answer(call);
    tks_error failure = {0};
    out_close(call->answer, &failure);
    if (failure.status == TKS_ERROR_MEMORY)
        return fail_memory(call->error);
    /* A tool that stops because the answer is full has not failed. */
    if (!ok && !(answer_part_is_full(part) && call->error->status == TKS_ERROR_STOPPED))
        return false;
    return answer_part_end(part, call->error);
}

bool toolbox_call(struct toolbox *toolbox, const char *name, const json_t *arguments, struct out *answer,
                  tks_error *error)
{
    const struct tool *tool = find_tool(name);
    if (!tool)
        return fail(error, TKS_ERROR_ARGUMENT, "there is no tool \"%s\"", name);
    if (!check_arguments(tool, arguments, error))
        return false;
    struct answer_part part = {.kept = answer};
    struct out whole = {.write = answer_part_write, .user = &part};
    struct report_sink sink = {.take_page = add_page, .user = &whole, .out = &whole};
    struct tool_call call = {toolbox, &toolbox->open, members_of(arguments), &whole, &sink, error};
    part.offset = tool_number(&call, "offset", 0);
    bool ok = run_tool(&call, tool, &part);
    bool has_warned = toolbox_add_warnings(toolbox, answer);
    if (!ok)
        return false;
    return (out_string(answer) && has_warned) || fail_memory(error);
}
