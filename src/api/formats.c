#include "api/formats.h"

#include "api/families.h"

#include <strings.h>

#define FORMAT(name) extern const struct export_format name;
#include "api/formats.def"
#undef FORMAT

static const struct export_format *const shared_formats[] = {
#define FORMAT(name) &(name),
#include "api/formats.def" /* NOLINT(readability-duplicate-include): once to declare each, once to list it */
    NULL,
};

/* The format with the lowest number above `above`, of `best` and those in `list`. Either may be NULL. */
static const struct export_format *lowest_above(unsigned above, const struct export_format *best,
                                                const struct export_format *const *list)
{
    for (; list && *list; list++) {
        const struct export_format *format = *list;
        if (format->number > above && (!best || format->number < best->number))
            best = format;
    }
    return best;
}

const struct export_format *format_after(const struct export_format *previous)
{
    unsigned above = previous ? previous->number : 0;
    const struct export_format *next = lowest_above(above, NULL, shared_formats);
    for (size_t i = 0; i < family_count(); i++)
        next = lowest_above(above, next, family_at(i)->formats);
    return next;
}

const struct export_format *format_numbered(tks_export_format number)
{
    const struct export_format *format = format_after(NULL);
    while (format && format->number != number)
        format = format_after(format);
    return format;
}

static bool is_own_format(const struct export_format *format, const struct trace_family *family)
{
    for (const struct export_format *const *own = family->formats; own && *own; own++)
        if (*own == format)
            return true;
    return false;
}

const struct trace_family *format_owner(const struct export_format *format)
{
    for (size_t i = 0; i < family_count(); i++)
        if (is_own_format(format, family_at(i)))
            return family_at(i);
    return NULL;
}

bool format_fits(const struct export_format *format, const struct trace_family *family)
{
    switch (format->source) {
    case EXPORT_FROM_TIMELINE:
        return family->walk_timeline != NULL;
    case EXPORT_FROM_TABLES:
        return family->walk_tables != NULL;
    case EXPORT_FROM_STACKS:
        return family->walk_stacks != NULL;
    default:
        return is_own_format(format, family);
    }
}

static const struct export_format *fitting_after(const struct export_format *previous,
                                                 const struct trace_family *family)
{
    const struct export_format *format = format_after(previous);
    while (format && family && !format_fits(format, family))
        format = format_after(format);
    return format;
}

void out_format_names(struct out *out, const struct trace_family *family)
{
    const struct export_format *format = fitting_after(NULL, family);
    for (bool is_first = true; format; is_first = false) {
        const struct export_format *next = fitting_after(format, family);
        if (!is_first)
            out_text(out, next ? ", " : " or ");
        out_text(out, format->name);
        format = next;
    }
}

tks_export_format tks_export_format_named(const char *name, tks_error *error)
{
    for (const struct export_format *format = format_after(NULL); name && format; format = format_after(format))
        if (strcasecmp(format->name, name) == 0)
            return format->number;
    if (name && strcasecmp(name, "html") == 0) {
        fail(error, TKS_ERROR_ARGUMENT,
             "only the program writes html, since the page holds its viewer. Run `tickscope export PATH --format html "
             "-o OUT.html`");
        return 0;
    }
    struct out names = {0};
    out_format_names(&names, NULL);
    if (out_string(&names))
        fail(error, TKS_ERROR_ARGUMENT, "format must be %s, not \"%s\"", names.text.items, name ? name : "");
    else
        fail_memory(error);
    out_free(&names);
    return 0;
}
