#include "text/xml_read.h"

#include "base/out.h"
#include "base/text.h"

#include <expat.h>

struct reading {
    XML_Parser parser;
    const struct xml_visitor *visitor;
    void *user;
    struct out text;
    unsigned depth;
    size_t bytes_without_a_tag;
    bool is_stopped;
    const char *refusal; /* why we stopped it, unless the visitor did */
};

static void stop(struct reading *reading, const char *refusal)
{
    reading->is_stopped = true;
    reading->refusal = refusal;
    XML_StopParser(reading->parser, XML_FALSE);
}

static void begin_element(void *user, const char *name, const char **attributes)
{
    struct reading *reading = user;
    reading->text.text.count = reading->bytes_without_a_tag = 0;
    if (reading->depth == XML_MAX_DEPTH)
        stop(reading, "is nested too deeply");
    else if (!reading->visitor->begin(reading->user, name, attributes, reading->depth++))
        stop(reading, NULL);
}

static void end_element(void *user, const char *name)
{
    struct reading *reading = user;
    /* expat still ends an empty element whose beginning stopped it. */
    if (reading->is_stopped)
        return;
    reading->depth--;
    bool goes_on = out_string(&reading->text) != NULL;
    if (goes_on && reading->visitor->end)
        goes_on = reading->visitor->end(reading->user, name, text_trim(reading->text.text.items), reading->depth);
    if (!goes_on)
        stop(reading, NULL);
    reading->text.text.count = reading->bytes_without_a_tag = 0;
}

static void add_text(void *user, const char *text, int length)
{
    struct reading *reading = user;
    out_bytes(&reading->text, text, (size_t)length);
}

/* Its entities could stand for any amount of text. */
static void begin_doctype(void *user, const char *name, const char *system, const char *public, int has_definitions)
{
    (void)name;
    (void)system;
    (void)public;
    if (has_definitions)
        stop(user, "has definitions in its DOCTYPE");
}

static bool fail_in_xml(const struct reading *reading, bool was_at_end, tks_error *error)
{
    enum XML_Error code = XML_GetErrorCode(reading->parser);
    unsigned long long line = XML_GetCurrentLineNumber(reading->parser);
    if (code == XML_ERROR_NO_MEMORY || reading->text.failed)
        return fail_memory(error);
    if (reading->refusal)
        return fail(error, TKS_ERROR_INPUT, "%s at line %llu", reading->refusal, line);
    if (reading->is_stopped)
        return true;
    if (was_at_end)
        return fail(error, TKS_ERROR_INPUT, "is cut off at line %llu", line);
    return fail(error, TKS_ERROR_INPUT, "is not valid XML at line %llu: %s", line, XML_ErrorString(code));
}

static bool parse(struct reading *reading, struct window *window, tks_error *error)
{
    for (;;) {
        size_t size = window_fill(window, 1);
        if (!window_check(window, error))
            return false;
        const char *bytes = (const char *)window->at;
        window->at += size;
        reading->bytes_without_a_tag += size;
        if (reading->bytes_without_a_tag > XML_MAX_PIECE_BYTES) {
            reading->refusal = "has a tag or text that is too long";
            return fail_in_xml(reading, false, error);
        }
        if (XML_Parse(reading->parser, bytes, (int)size, size == 0) != XML_STATUS_OK)
            return fail_in_xml(reading, size == 0, error);
        if (size == 0)
            return true;
    }
}

bool xml_read(struct window *window, const struct xml_visitor *visitor, void *user, tks_error *error)
{
    struct reading reading = {XML_ParserCreate(NULL), visitor, user, .depth = 0};
    if (!reading.parser)
        return fail_memory(error);
    XML_SetUserData(reading.parser, &reading);
    XML_SetElementHandler(reading.parser, begin_element, end_element);
    XML_SetCharacterDataHandler(reading.parser, add_text);
    XML_SetStartDoctypeDeclHandler(reading.parser, begin_doctype);
    bool ok = parse(&reading, window, error);
    XML_ParserFree(reading.parser);
    out_free(&reading.text);
    return ok;
}

const char *xml_attribute(const char **attributes, const char *name)
{
    for (; attributes[0]; attributes += 2)
        if (text_equal(attributes[0], name))
            return attributes[1];
    return NULL;
}
