#include "text/json_cursor.h"

#include "base/bytes.h"
#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

enum { MAX_DEPTH = 64, MAX_QUOTED = 40 };

struct json_span jc_string(struct json_cursor *json)
{
    if (!jc_expect(json, '"'))
        return (struct json_span){"", 0};
    const char *first = json->at, *at = first;
    while (at < json->end) {
        if (json->end - at >= 8) {
            uint64_t word = load64((const uint8_t *)at), found = mark_byte(word, '"') | mark_byte(word, '\\');
            at += found ? __builtin_ctzll(found) / 8 : 8;
            if (!found)
                continue;
        }
        if (*at == '"') {
            json->at = at + 1;
            return (struct json_span){first, (size_t)(at - first)};
        }
        at += *at == '\\' ? 2 : 1;
    }
    *json = (struct json_cursor){json->end, json->end, true};
    return (struct json_span){"", 0};
}

struct json_span jc_key(struct json_cursor *json)
{
    struct json_span key = jc_string(json);
    jc_expect(json, ':');
    return key;
}

uint64_t jc_number(struct json_cursor *json, uint64_t highest)
{
    bool quoted = jc_take(json, '"'), overflow = false;
    if (json->failed)
        return 0;
    uint64_t value = 0;
    const char *at = json->at;
    for (unsigned digit; (digit = (unsigned char)*at - (unsigned)'0') < 10; at++)
        overflow |= __builtin_mul_overflow(value, 10, &value) || __builtin_add_overflow(value, digit, &value);
    bool has_digits = at > json->at;
    if (at[0] == '.' && at[1] == '0')
        at += 1 + strspn(at + 1, "0");
    bool lacks_quote = quoted && *at != '"';
    json->failed = !has_digits || overflow || value > highest || lacks_quote;
    if (json->failed)
        return 0;
    json->at = at + quoted;
    return value;
}

static void skip_scalar(struct json_cursor *json)
{
    static const char *const words[] = {"true", "false", "null"};
    const char *at = json->at + (*json->at == '-');
    if (*at >= '0' && *at <= '9') {
        json->at = at + strspn(at, "0123456789.eE+-");
        return;
    }
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (text_starts(json->at, words[i])) {
            json->at += strlen(words[i]);
            return;
        }
    }
    json->failed = true;
}

static void skip_value(struct json_cursor *json, unsigned depth)
{
    char first = jc_peek(json);
    if (!first || depth > MAX_DEPTH) {
        json->failed = true;
    } else if (first == '"') {
        jc_string(json);
    } else if (first == '{' || first == '[') {
        JC_EACH(json, first == '{' ? "{}" : "[]")
        {
            if (first == '{')
                jc_key(json);
            skip_value(json, depth + 1);
        }
    } else {
        skip_scalar(json);
    }
}

void jc_skip(struct json_cursor *json)
{
    skip_value(json, 0);
}

bool jc_finish(struct json_cursor *json)
{
    jc_peek(json);
    json->failed |= json->at != json->end;
    return !json->failed;
}

struct json_fault jc_fault(const struct json_cursor *json, uint64_t offset)
{
    struct json_fault fault;
    if (json->at >= json->end)
        snprintf(fault.text, sizeof fault.text, "cut short at offset %" PRIu64, offset);
    else
        snprintf(fault.text, sizeof fault.text, "damaged at offset %" PRIu64 ", before `%.*s`", offset,
                 (int)MIN(strcspn(json->at, "\r\n"), MAX_QUOTED), json->at);
    return fault;
}

/* The code unit of a "\uXXXX" at `at`, or -1. */
static long escaped_unit(const char *at, const char *end)
{
    char digits[7] = "0x";
    uint64_t unit;
    if (end - at < 6 || at[0] != '\\' || at[1] != 'u')
        return -1;
    memcpy(digits + 2, at + 2, 4);
    return text_to_u64(digits, &unit) ? (long)unit : -1;
}

void span_decode(struct json_span span, char *to)
{
    char *first = to;
    for (const char *at = span.text, *end = at + span.length; at < end;) {
        long unit = escaped_unit(at, end);
        if (unit >= 0) {
            long low = (unit & 0xfc00) == 0xd800 ? escaped_unit(at + 6, end) : -1;
            bool paired = low >= 0 && (low & 0xfc00) == 0xdc00;
            to = text_put_utf8(to, (uint32_t)(paired ? 0x10000 + ((unit & 0x3ff) << 10) + (low & 0x3ff) : unit));
            at += paired ? 12 : 6;
        } else if (*at == '\\' && at + 1 < end) {
            *to++ = (char)(isalpha((unsigned char)at[1]) ? ' ' : at[1]); /* the lettered escapes are all controls */
            at += 2;
        } else {
            *to++ = *at++;
        }
    }
    *to = '\0';
    text_clean(first, (size_t)(to - first));
}

char *span_copy(struct json_span span, struct arena *arena)
{
    char *text = arena_alloc(arena, span.length + 1);
    if (text)
        span_decode(span, text);
    return text;
}
