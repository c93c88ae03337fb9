#include "npu/results/result.h"

#include "base/bytes.h"
#include "base/text.h"
#include "npu/results/names.h"
#include "os/text_input.h"
#include "text/json_cursor.h"

enum { SNIFFED_BYTES = 512 };

static bool has_page_header(const char *start)
{
    for (uint32_t type = 0; type < AIE_PAGE_HEADER_WORDS; type++)
        if (bits(load32((const uint8_t *)start + 4 * type), 8, 15) != type)
            return false;
    return true;
}

static enum aie_form form_of_text(const char *start, size_t size)
{
    static const char *const probes[] = {"begin", "end\"", "end:uc", "end {", "jprobe:", "tracepoint:"};
    struct json_cursor json = {.at = start, .end = start + size};
    if (jc_peek(&json) == '#' && text_starts(json.at, "#! /usr/bin/env python3") && strstr(start, "import sys"))
        return AIE_PYTHON;
    if (!jc_take(&json, '{') || !jc_take(&json, '"'))
        return AIE_NOT_A_RESULT;
    for (size_t i = 0; i < COUNT_OF(probes); i++)
        if (text_starts(json.at, probes[i]))
            return AIE_JSON;
    return text_starts(json.at, "dtrace_dump") ? AIE_COALESCED : AIE_NOT_A_RESULT;
}

/* Any file may be asked for its form. That it is not text is a fault only if its name says that it should be. */
static bool open_as_text(struct window *window, struct input input, tks_error *error)
{
    tks_error problem;
    if (window_open_text(window, input, &problem))
        return true;
    if (problem.status != TKS_ERROR_INPUT || aie_has_text_result_extension(input.name))
        error_hand_over(&problem, error);
    return false;
}

enum aie_form aie_result_form(struct input input, tks_error *error)
{
    struct window window;
    if (!window_open(&window, input, error))
        return AIE_NOT_A_RESULT;
    bool is_buffer = has_page_header((const char *)window.at);
    window_close(&window);
    if (is_buffer)
        return AIE_BUFFER;
    if (!open_as_text(&window, input, error))
        return AIE_NOT_A_RESULT;
    /* Any amount of white space may come first. */
    while (window_fill(&window, SNIFFED_BYTES) > 0 && *window.at && strchr(" \t\r\n", *window.at))
        window.at++;
    char start[SNIFFED_BYTES + 1] = {0};
    size_t size = MIN((size_t)(window.end - window.at), SNIFFED_BYTES);
    memcpy(start, window.at, size);
    window_close(&window);
    return form_of_text(start, size);
}
