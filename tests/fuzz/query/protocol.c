/* The viewer's requests, one to a line, to a session on each kind of trace. The first byte picks the session. */
#include "query/client.h"

static const char *const traces[] = {
#ifdef TICKSCOPE_GPU
    "gfx950",     "gfx1201",
#endif
#ifdef TICKSCOPE_KDEBUG
    "apple.atrc", "apple.trace",
#endif
#ifdef TICKSCOPE_AIE
    "npu",
#endif
};

/* Mutation seldom spells these, so each of the highest bytes stands for one. */
static const char *const edge_numbers[] = {"1e300", "-1e300", "1e18",       "-1e18", "9007199254740993", "4294967296",
                                           "8192",  "256",    "2147483648", "0.5",   "1e-320",           "-1"};

static void ask_line(struct query_session *session, const uint8_t *line, size_t length)
{
    struct out request = {0};
    for (size_t i = 0; i < length; i++) {
        size_t number = UINT8_MAX - line[i];
        if (number < COUNT_OF(edge_numbers))
            out_text(&request, edge_numbers[number]);
        else
            out_char(&request, (char)line[i]);
    }
    json_decref(fuzz_ask_bytes(session, request.text.items, request.text.count));
    out_free(&request);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct query_session *sessions[COUNT_OF(traces)];
    if (size == 0)
        return 0;
    size_t choice = data[0] % COUNT_OF(traces);
    /* The first trace is its own baseline, so that the queries of a comparison have something to answer. */
    if (!sessions[choice])
        sessions[choice] = fuzz_session_against(traces[choice], choice == 0 ? traces : NULL);
    struct query_session *session = sessions[choice];
    for (size_t at = 1, length; at < size; at += length + 1) {
        const uint8_t *end = memchr(data + at, '\n', size - at);
        ask_line(session, data + at, length = end ? (size_t)(end - data) - at : size - at);
    }
    fuzz_finish_steps(session);
    json_t *status = fuzz_ask(session, "{\"query\":\"status\"}");
    /* A tab that has closed gets no state. */
    const char *state = json_string_value(json_object_get(status, "state"));
    if (!state || !text_equal(state, "done")) {
        query_session_free(session);
        sessions[choice] = NULL;
    }
    json_decref(status);
    /* A file that grew with each run would slow the later ones. */
    unlink("tickscope/palette.json");
    return 0;
}
