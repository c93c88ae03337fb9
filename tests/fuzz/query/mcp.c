/* An assistant's messages, one to a line, to a new MCP server. A line may not name a path outside the working folder.
 */
#include "support/fuzz.h"

#include "query/tools/tools.h"
#include "serve/serve.h"

static bool stays_inside(const char *line)
{
    return !strstr(line, "..") && !strstr(line, "\"/") && !strchr(line, '\\');
}

static void check_reply(const struct out *reply)
{
    FUZZ_REQUIRE(memchr(reply->text.items, '\n', reply->text.count) == ARRAY_LAST(&reply->text));
    json_t *message = json_loadb(reply->text.items, reply->text.count, 0, NULL);
    const json_t *result = json_object_get(message, "result");
    FUZZ_REQUIRE(json_object_get(message, "id") && !result != !json_object_get(message, "error"));
    const json_t *text = json_object_get(json_array_get(json_object_get(result, "content"), 0), "text");
    FUZZ_REQUIRE(json_string_length(text) < 2 * TOOL_MAX_ANSWER_BYTES);
    if (text)
        fuzz_write(NULL, json_string_value(text), json_string_length(text));
    json_decref(message);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct query_options options = {.trace = {.size = sizeof(tks_options), .threads = 1}};
    struct toolbox toolbox = {&options, .selection_file = "selection.json"};
    char *lines = calloc(size + 1, 1);
    FUZZ_REQUIRE(lines);
    for (size_t i = 0, start = 0; i <= size; i++) {
        if (i < size && data[i] != '\n') {
            lines[i] = (char)data[i];
            continue;
        }
        struct out reply = {0};
        if (stays_inside(lines + start))
            mcp_answer_line(&toolbox, lines + start, i - start, &reply);
        if (reply.text.count > 0)
            check_reply(&reply);
        out_free(&reply);
        start = i + 1;
    }
    toolbox_close(&toolbox);
    free(lines);
    return 0;
}
