/* From lines to requests: batches, and messages that are not well formed. */
#include "serve/mcp.h"

#include "base/text.h"
#include "serve/mcp_methods.h"

#include <stdio.h>

/* The line that answers one of the client's. It stays empty unless something needs a response. */
struct reply {
    struct mcp_server *server;
    struct json_writer json;
    bool is_batch;
    bool has_begun;
};

/* Returns the writer for its next response. */
static struct json_writer *add_response(struct reply *reply)
{
    if (reply->is_batch && !reply->has_begun)
        jw_array(&reply->json, NULL);
    reply->has_begun = true;
    return &reply->json;
}

static void end_reply(struct reply *reply)
{
    if (!reply->has_begun)
        return;
    if (reply->is_batch)
        jw_end_array(&reply->json);
    out_char(reply->json.out, '\n');
}

/* `id` is NULL if the message has none that can go back. Where an error must have one, no valid message can say this.
 */
static void refuse_message(struct reply *reply, const json_t *id, enum mcp_error_code code, const char *cause)
{
    const struct mcp_version *version = reply->server->version;
    if (id || !version || version->has_errors_without_id)
        mcp_write_error(add_response(reply), id, code, cause);
    else
        reply->server->warn(cause);
}

/* Notifications and responses get no answer. */
static void answer_message(struct reply *reply, const json_t *message)
{
    const json_t *id = json_object_get(message, "id");
    const char *method = json_string_value(json_object_get(message, "method"));
    if ((method && !id) || json_object_get(message, "result") || json_object_get(message, "error"))
        return;
    bool has_valid_id = json_is_integer(id) || json_is_string(id);
    if (!method || !has_valid_id) {
        refuse_message(reply, has_valid_id ? id : NULL, MCP_INVALID_REQUEST,
                       "expected an object with a method, and an id that is a string or a whole number");
        return;
    }
    const struct mcp_request request = {id, method, json_object_get(message, "params"), reply->is_batch};
    mcp_answer_request(reply->server, &request, add_response(reply));
}

static void answer_batch(struct reply *reply, const json_t *batch)
{
    const struct mcp_version *version = reply->server->version;
    if (!version || !version->has_batches) {
        refuse_message(reply, NULL, MCP_INVALID_REQUEST,
                       "expected one message on each line: a batch needs a session of version 2025-03-26");
        return;
    }
    if (json_array_size(batch) == 0)
        refuse_message(reply, NULL, MCP_INVALID_REQUEST, "expected at least one message in a batch");
    reply->is_batch = true;
    /* A client that has left does not need the rest. */
    for (size_t i = 0; i < json_array_size(batch) && !reply->json.out->failed; i++)
        answer_message(reply, json_array_get(batch, i));
}

void mcp_answer_line(struct mcp_server *server, const char *line, size_t length, struct out *output)
{
    size_t start = text_mark_length(line, length);
    if (start + strspn(line + start, " \t\r") == length)
        return;
    json_t *message =
        length <= QUERY_MAX_REQUEST_BYTES ? json_loadb(line + start, length - start, JSON_DECODE_ANY, NULL) : NULL;
    struct reply reply = {.server = server, .json = {.out = output}};
    if (!message)
        refuse_message(&reply, NULL, MCP_PARSE_ERROR, "expected one JSON message of at most 1 MiB on each line");
    else if (json_is_array(message))
        answer_batch(&reply, message);
    else
        answer_message(&reply, message);
    end_reply(&reply);
    json_decref(message);
}

/* Returns its whole length, of which it keeps what fits; SIZE_MAX at the end of the input. */
static size_t read_line(char *line)
{
    size_t length = 0;
    int letter = getchar();
    while (letter != EOF && letter != '\n') {
        if (length < QUERY_MAX_REQUEST_BYTES)
            line[length] = (char)letter;
        length++;
        letter = getchar();
    }
    line[MIN(length, QUERY_MAX_REQUEST_BYTES)] = '\0';
    return letter == EOF && length == 0 ? SIZE_MAX : length;
}

bool mcp_serve(struct mcp_server *server, struct out *output, tks_error *error)
{
    char *line = malloc(QUERY_MAX_REQUEST_BYTES + 1);
    bool ok = line || fail_memory(error);
    while (ok) {
        size_t length = read_line(line);
        if (length == SIZE_MAX)
            break;
        mcp_answer_line(server, line, length, output);
        ok = out_flush(output) || fail_stopped(error);
    }
    toolbox_close(&server->toolbox);
    free(line);
    return ok;
}
