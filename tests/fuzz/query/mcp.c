/* An assistant's messages, one to a line, to a new MCP server. A line may not name a path outside the working folder.
 */
#include "support/fuzz.h"

#include "query/tools/tools.h"
#include "serve/mcp.h"

static bool stays_inside(const char *line)
{
    return !strstr(line, "..") && !strstr(line, "\"/") && !strchr(line, '\\');
}

static void check_warning(const char *message)
{
    FUZZ_REQUIRE(message[0]);
}

static void check_response(const struct mcp_server *server, const json_t *response)
{
    const json_t *id = json_object_get(response, "id"), *result = json_object_get(response, "result");
    FUZZ_REQUIRE(!result != !json_object_get(response, "error"));
    bool may_lack_id = !result && (!server->version || server->version->has_errors_without_id);
    FUZZ_REQUIRE(json_is_string(id) || json_is_integer(id) || (!id && may_lack_id));
    const json_t *text = json_object_get(json_array_get(json_object_get(result, "content"), 0), "text");
    FUZZ_REQUIRE(json_string_length(text) < 2 * TOOL_MAX_ANSWER_BYTES);
    if (text)
        fuzz_write(NULL, json_string_value(text), json_string_length(text));
}

static void check_last_line(const struct mcp_server *server, const char *line, size_t length)
{
    FUZZ_REQUIRE(memchr(line, '\n', length) == line + length - 1);
    json_t *message = json_loadb(line, length, 0, NULL);
    if (json_is_array(message))
        FUZZ_REQUIRE(server->version && server->version->has_batches && json_array_size(message) > 0);
    else
        check_response(server, message);
    for (size_t i = 0; i < json_array_size(message); i++)
        check_response(server, json_array_get(message, i));
    json_decref(message);
}

/* Its last line is the response, and only a notification may come before that. */
static void check_reply(const struct mcp_server *server, const struct out *reply)
{
    const char *text = reply->text.items;
    const char *first_end = memchr(text, '\n', reply->text.count - 1);
    size_t start = first_end ? (size_t)(first_end - text) + 1 : 0;
    if (first_end) {
        json_t *notification = json_loadb(text, start, 0, NULL);
        FUZZ_REQUIRE(json_object_get(notification, "method") && !json_object_get(notification, "id"));
        json_decref(notification);
    }
    check_last_line(server, text + start, reply->text.count - start);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct query_options options = {.trace = {.size = sizeof(tks_options), .threads = 1}};
    struct mcp_server server = {.toolbox = {&options, .selection_file = "selection.json"}, .warn = check_warning};
    char *lines = calloc(size + 1, 1);
    FUZZ_REQUIRE(lines);
    for (size_t i = 0, start = 0; i <= size; i++) {
        if (i < size && data[i] != '\n') {
            lines[i] = (char)data[i];
            continue;
        }
        struct out reply = {0};
        if (stays_inside(lines + start))
            mcp_answer_line(&server, lines + start, i - start, &reply);
        if (reply.text.count > 0)
            check_reply(&server, &reply);
        out_free(&reply);
        start = i + 1;
    }
    toolbox_close(&server.toolbox);
    free(lines);
    return 0;
}
