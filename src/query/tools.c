/* The list of tools, their schemas, and checking a call against them. */
#include "base/text.h"
#include "query/tool.h"

enum { MAX_PARAMETERS = 5 };

struct parameter {
    const char *name;
    enum { TEXT, NUMBER, CHOICE } type;
    const char *description; /* for a choice, its words, which '|' separates */
    bool is_required;
};

#define PATH                                                                                                           \
    {                                                                                                                  \
        "path", TEXT, "A trace file or folder, which is read anew. Default: the last one, else the editor's.", false   \
    }
#define DISPATCH                                                                                                       \
    {                                                                                                                  \
        "dispatch", NUMBER, "The number of a GPU dispatch. Default: the last one, else the largest.", false            \
    }
#define TOP                                                                                                            \
    {                                                                                                                  \
        "top", NUMBER, "How many to list.", false                                                                      \
    }

static const struct tool {
    const char *name, *description;
    tool_fn *answer;
    enum tool_need need;
    struct parameter parameters[MAX_PARAMETERS + 1];
} tools[] = {
    {"open",
     "Opens an AMD GPU thread trace (a rocprofv3 --att folder), an Apple kdebug trace or AMD NPU results for the "
     "other tools, and says what it holds.",
     tool_open,
     ANY_TRACE,
     {{"path", TEXT, "A trace file or folder.", true}}},
    {"current",
     "What the user is looking at in the editor: the trace, the time range with its costliest instructions, and "
     "the selection. Opens that trace for the other tools.",
     tool_current,
     NO_TRACE,
     {{0}}},
    {"summary",
     "Where the time went. GPU: the budget of wave time by cause, the main loop and occupancy. Apple: processes, "
     "system calls and CPU time. NPU: a CSV row for each layer, with what bounds it.",
     tool_summary,
     ANY_TRACE,
     {PATH, DISPATCH}},
#ifdef TICKSCOPE_GPU
    {"findings",
     "What slows a GPU kernel down, most important first, each with its evidence and what to try. A cycle is "
     "exposed if its SIMD did no other useful work.",
     tool_findings,
     THREAD_TRACE,
     {PATH, DISPATCH, TOP}},
    {"hot_spots",
     "A GPU kernel's exposed and hidden cycles by instruction, source line and call site.",
     tool_hot_spots,
     THREAD_TRACE,
     {PATH, DISPATCH, TOP}},
    {"loops",
     "A GPU kernel's loops, with cycles per iteration and MFMA efficiency; or one loop's iterations folded into one.",
     tool_loops,
     THREAD_TRACE,
     {PATH,
      DISPATCH,
      TOP,
      {"address", TEXT, "Fold the innermost loop that holds this address, such as 0x1f74.", false}}},
    {"waits",
     "Each wait of a GPU kernel, the load that it blocked on, and how early that was issued.",
     tool_waits,
     THREAD_TRACE,
     {PATH, DISPATCH, TOP}},
    {"table",
     "Why a GPU kernel's matrix pipe is idle, who is late to its barriers, or what limits its occupancy.",
     tool_table,
     THREAD_TRACE,
     {{"name", CHOICE, "matrix|barriers|occupancy", true}, PATH, DISPATCH, TOP}},
    {"listing",
     "A GPU kernel's executed instructions with their cycles.",
     tool_listing,
     THREAD_TRACE,
     {PATH,
      DISPATCH,
      {"address", TEXT, "Where to start, such as 0x1f74. Default: just before the most exposed instruction.", false},
      {"count", NUMBER, "How many instructions; default 60.", false}}},
    {"source",
     "A GPU kernel's source lines with their cycles. Reads only files that the trace names.",
     tool_source,
     THREAD_TRACE,
     {PATH,
      DISPATCH,
      {"file", TEXT, "The file's name or the end of its path. Default: that of the most exposed line.", false},
      {"line", NUMBER, "The line in the middle. Default: the file's most exposed.", false},
      {"count", NUMBER, "How many lines; default 40.", false}}},
    {"diff",
     "Whether a change to a GPU kernel helped beyond the noise, and where: by cause, loop, source line and "
     "instruction.",
     tool_diff,
     NO_TRACE,
     {{"before", TEXT, "The earlier capture.", true}, {"after", TEXT, "The later capture.", true}, TOP}},
#endif
};

static void write_parameter(struct json_writer *json, const struct parameter *parameter)
{
    jw_object(json, parameter->name);
    jw_string(json, "type", parameter->type == NUMBER ? "integer" : "string");
    if (parameter->type == NUMBER)
        jw_u64(json, "minimum", 0);
    if (parameter->type == CHOICE) {
        jw_array(json, "enum");
        for (const char *at = parameter->description; *at; at += *at == '|') {
            char word[20] = "";
            strncat(word, at, MIN(strcspn(at, "|"), sizeof word - 1));
            jw_string(json, NULL, word);
            at += strcspn(at, "|");
        }
        jw_end_array(json);
    } else {
        jw_string(json, "description", parameter->description);
    }
    jw_end_object(json);
}

void write_tools(struct json_writer *json)
{
    for (const struct tool *tool = tools; tool != tools + COUNT_OF(tools); tool++) {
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
        for (const struct parameter *parameter = tool->parameters; parameter->name; parameter++)
            write_parameter(json, parameter);
        jw_end_object(json);
        jw_array(json, "required");
        for (const struct parameter *parameter = tool->parameters; parameter->name; parameter++)
            if (parameter->is_required)
                jw_string(json, NULL, parameter->name);
        jw_end_array(json);
        jw_bool(json, "additionalProperties", false);
        jw_end_object(json);
        jw_end_object(json);
    }
}

static const struct tool *find_tool(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        if (text_equal(tools[i].name, name))
            return &tools[i];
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
    for (const struct parameter *parameter = tool->parameters; parameter->name; parameter++) {
        const json_t *value = json_object_get(arguments, parameter->name);
        known += value != NULL;
        if ((!value || json_is_null(value)) && !parameter->is_required)
            continue;
        if (parameter->type == NUMBER ? !is_count(value) : !json_is_string(value))
            return fail(error, TKS_ERROR_ARGUMENT, "\"%s\" must be %s", parameter->name,
                        parameter->type == NUMBER ? "a whole number of 0 or more" : "a string");
    }
    return known == json_object_size(arguments) ||
           fail(error, TKS_ERROR_ARGUMENT, "%s got an argument that is not in its schema", tool->name);
}

static void cut(struct out *answer)
{
    if (answer->text.count <= TOOL_MAX_ANSWER_BYTES)
        return;
    answer->text.count = TOOL_MAX_ANSWER_BYTES;
    while (answer->text.count > 0 && answer->text.items[answer->text.count - 1] != '\n')
        answer->text.count--;
    out_text(answer, "[The answer is cut here. Ask for less, or for a later part.]\n");
}

bool tool_call(struct toolbox *toolbox, const char *name, const json_t *arguments, struct out *answer, tks_error *error)
{
    const struct tool *tool = find_tool(name);
    struct tool_call call = {toolbox, arguments, answer, error};
    bool ok = tool && check_arguments(tool, arguments, error) && tool_prepare(&call, tool->need) && tool->answer(&call);
    cut(answer);
    bool has_warned = tool_add_warnings(&call);
    return ok && ((out_string(answer) && has_warned) || fail_memory(error));
}
