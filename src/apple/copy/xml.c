/* Writes xctrace's XML anew, with only its schemas and rows, and with the device's session empty. */
#include "apple/copy/copying.h"
#include "apple/instruments/types.h"
#include "apple/instruments/xctrace.h"
#include "apple/symbols/readable_name.h"
#include "base/text.h"
#include "text/xml_read.h"

enum { ROOT, NODE, ROW, NO_DEPTH = XML_MAX_DEPTH };

struct rewriting {
    struct out *out;
    unsigned skipped_from; /* the depth of the element that is being left out, or NO_DEPTH */
    unsigned private_from; /* likewise for one that stays, without its values, since later ones refer to it */
    bool is_in_tag;        /* the last start tag still lacks its end, since the element may be empty */
};

static void write_escaped(struct out *out, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, "<>&\"\t\n\r");
        out_bytes(out, text, length);
        text += length;
        if (*text)
            out_format(out, "&#%d;", *text++);
    }
}

static void write_attribute(struct out *out, const char *name, const char *value)
{
    out_char(out, ' ');
    out_text(out, name);
    out_text(out, "=\"");
    write_escaped(out, value);
    out_char(out, '"');
}

static void write_symbol_attribute(struct out *out, const char *name, const char *symbol)
{
    struct out portable = {0};
    out_portable_name(&portable, symbol);
    if (out_string(&portable))
        write_attribute(out, name, portable.text.items);
    out->failed |= portable.failed;
    out_free(&portable);
}

static void write_attributes(const struct rewriting *rewriting, const char *element, const char **attributes)
{
    for (; attributes[0]; attributes += 2) {
        bool is_link = text_equal(attributes[0], "id") || text_equal(attributes[0], "ref");
        if (rewriting->private_from != NO_DEPTH && !is_link)
            continue;
        if (text_equal(element, "frame") && text_equal(attributes[0], "name"))
            write_symbol_attribute(rewriting->out, attributes[0], attributes[1]);
        else
            write_attribute(rewriting->out, attributes[0], attributes[1]);
    }
}

/* A query can name the device too, and only its run is read. */
static void write_node_attributes(struct out *out, const char **attributes)
{
    out_format(out, " xpath=\"run[%u]\"", (unsigned)xctrace_run_of_query(xml_attribute(attributes, "xpath")));
}

static void finish_tag(struct rewriting *rewriting)
{
    if (rewriting->is_in_tag)
        out_char(rewriting->out, '>');
    rewriting->is_in_tag = false;
}

static bool begin_element(void *user, const char *name, const char **attributes, unsigned depth)
{
    struct rewriting *rewriting = user;
    if (depth == ROW && !text_equal(name, "schema") && !text_equal(name, "row"))
        rewriting->skipped_from = depth;
    if (depth >= rewriting->skipped_from)
        return true;
    bool is_link = xml_attribute(attributes, "ref") != NULL;
    if (rewriting->private_from == NO_DEPTH && !is_link && engineering_type_named(name).form == TYPE_PRIVATE)
        rewriting->private_from = depth;
    finish_tag(rewriting);
    out_char(rewriting->out, '<');
    out_text(rewriting->out, name);
    if (depth == NODE)
        write_node_attributes(rewriting->out, attributes);
    else if (depth >= ROW)
        write_attributes(rewriting, name, attributes);
    rewriting->is_in_tag = true;
    return !rewriting->out->failed;
}

static bool end_element(void *user, const char *name, const char *text, unsigned depth)
{
    struct rewriting *rewriting = user;
    struct out *out = rewriting->out;
    bool is_skipped = depth >= rewriting->skipped_from;
    bool keeps_text = text[0] && depth > ROW && depth < rewriting->private_from;
    if (depth == rewriting->skipped_from)
        rewriting->skipped_from = NO_DEPTH;
    if (depth == rewriting->private_from)
        rewriting->private_from = NO_DEPTH;
    if (is_skipped)
        return true;
    if (rewriting->is_in_tag && !keeps_text) {
        out_text(out, "/>");
        rewriting->is_in_tag = false;
    } else {
        finish_tag(rewriting);
        write_escaped(out, keeps_text ? text : "");
        out_text(out, "</");
        out_text(out, name);
        out_char(out, '>');
    }
    if (depth <= ROW)
        out_char(out, '\n');
    return !out->failed;
}

bool write_used_xml(const void *context, struct out *out, tks_error *error)
{
    static const struct xml_visitor visitor = {begin_element, end_element};
    const struct apple_trace *trace = context;
    struct window window;
    if (!window_open_unpacked(&window, trace->bundle.files.items[0].input, error))
        return false;
    xctrace_skip_blanks(&window);
    struct rewriting rewriting = {.out = out, .skipped_from = NO_DEPTH, .private_from = NO_DEPTH};
    tks_error problem = {0};
    xml_read(&window, &visitor, &rewriting, &problem);
    finish_tag(&rewriting);
    window_close(&window);
    /* After damage the copy just ends, so that its reader keeps the same rows, and warns too. */
    return problem.status == TKS_ERROR_INPUT || error_hand_over(&problem, error) == TKS_OK;
}
