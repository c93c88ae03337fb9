/* Reads JSON in memory, one value at a time, without copying it.
 *
 * YAJL cannot do this job: the XRT plugin may need no library, and a debug map is tens of megabytes of which nearly
 * all is skipped. After a failure every call does nothing, so check `failed` once, at the end. */
#ifndef TEXT_JSON_CURSOR_H
#define TEXT_JSON_CURSOR_H

#include "base/arena.h"

#include <string.h>

struct json_cursor {
    const char *at, *end; /* a zero byte lies at `end` */
    bool failed;          /* `at` stays at the fault */
};

/* A string as the text has it, with its escapes. */
struct json_span {
    const char *text;
    size_t length;
};

/* The next byte that is not white space; 0 at the end or after a failure. */
static inline char jc_peek(struct json_cursor *json)
{
    while (*json->at == ' ' || *json->at == '\n' || *json->at == '\r' || *json->at == '\t')
        json->at++;
    return (char)(json->failed ? 0 : *json->at);
}

static inline bool jc_take(struct json_cursor *json, char letter)
{
    bool found = jc_peek(json) == letter;
    json->at += found;
    return found;
}

static inline bool jc_expect(struct json_cursor *json, char letter)
{
    json->failed = !jc_take(json, letter);
    return !json->failed;
}

/* Runs its body once for each member; the body must read or skip it. `brackets` is "{}" or "[]". */
#define JC_EACH(json, brackets)                                                                                        \
    for (bool more_ = jc_expect(json, (brackets)[0]) && !jc_take(json, (brackets)[1]); more_;                          \
         more_ = jc_take(json, ',') || (jc_expect(json, (brackets)[1]), false))

struct json_span jc_string(struct json_cursor *json);
/* A string and its colon. */
struct json_span jc_key(struct json_cursor *json);
/* A whole number from 0 to `highest`, which may be in quotes or end in ".0". */
uint64_t jc_number(struct json_cursor *json, uint64_t highest);
void jc_skip(struct json_cursor *json);
/* Whether all went well and only white space is left. */
bool jc_finish(struct json_cursor *json);
/* For a message about a failure: "cut short at offset 12", or "damaged at offset 12, before `NaN,`". */
struct json_fault {
    char text[128];
};
struct json_fault jc_fault(const struct json_cursor *json, uint64_t offset);

static inline bool span_is(struct json_span span, const char *text)
{
    return span.length == strlen(text) && memcmp(span.text, text, span.length) == 0;
}

/* Writes the text without escapes, cleaned and terminated, to `to`, which has room for `span.length` + 1 bytes. */
void span_decode(struct json_span span, char *to);
/* NULL when memory runs out. */
char *span_copy(struct json_span span, struct arena *arena);

#endif
