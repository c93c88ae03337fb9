#include "apple/instruments/xctrace_values.h"

#include "base/put.h"
#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>

enum { VALUE_COST = 64 };

static uint64_t number_in(const char **attributes, const char *name, bool *is_there)
{
    const char *text = xml_attribute(attributes, name);
    uint64_t number = 0;
    bool is_number = text && text_to_u64(text, &number);
    if (is_there)
        *is_there = is_number;
    return number;
}

static const char *text_in(struct xctrace_values *values, const char **attributes, const char *name)
{
    const char *text = xml_attribute(attributes, name);
    return text && text[0] ? namer_text(&values->recording->namer, text) : NULL;
}

static void begin_part(struct xctrace_values *values, struct xctrace_part *part, const char *name,
                       const char **attributes)
{
    if (text_equal(name, "frame")) {
        part->name = text_in(values, attributes, "name");
        part->address = number_in(attributes, "addr", NULL);
    } else if (text_equal(name, "binary")) {
        const char *uuid = xml_attribute(attributes, "UUID");
        part->image = text_in(values, attributes, xml_attribute(attributes, "path") ? "path" : "name");
        part->image_start = number_in(attributes, "load-addr", NULL);
        part->has_uuid = uuid && text_to_uuid(uuid, part->uuid);
    } else if (text_equal(name, "source")) {
        part->line = (uint32_t)number_in(attributes, "line", NULL);
    }
}

void xctrace_begin_value(struct xctrace_values *values, const char *name, const char **attributes, unsigned depth)
{
    struct xctrace_element *element = &values->open[depth];
    element->reference = number_in(attributes, "ref", &element->is_reference);
    if (element->is_reference)
        return;
    *element = (struct xctrace_element){.shown = element->shown};
    element->id = number_in(attributes, "id", &element->has_id);
    const char *shown = xml_attribute(attributes, "fmt");
    element->shown.text.count = 0;
    out_text(&element->shown, shown ? shown : "");
    if (!out_string(&element->shown))
        kdebug_fail_memory(&values->recording->source);
    begin_part(values, &element->part, name, attributes);
}

static const void *referred_to(struct xctrace_values *values, const struct id_map *earlier, uint64_t id)
{
    const void *found = id_map_get(earlier, id);
    if (!found && !values->has_warned)
        kdebug_warn(&values->recording->source, "DAMAGED",
                    "some rows refer to values that are not in the file. Were rows removed from it?");
    values->has_warned |= !found;
    return found;
}

/* NULL with an error. */
static const void *keep(struct xctrace_values *values, const struct xctrace_element *element, struct id_map *by_id,
                        struct arena *arena, const void *value, size_t size)
{
    struct kdebug_source *source = &values->recording->source;
    if (!kdebug_remember(source, size + VALUE_COST, "values"))
        return NULL;
    void *kept = arena_copy(arena, value, size);
    if (kept && (!element->has_id || id_map_set(by_id, element->id, kept)))
        return kept;
    kdebug_fail_memory(source);
    return NULL;
}

/* The user's symbols name what Instruments could not. */
static const struct apple_frame *frame_of(struct apple_namer *namer, const struct xctrace_part *part)
{
    bool is_unnamed = !part->name || text_starts(part->name, "0x");
    struct symbol_hit hit;
    if (is_unnamed && part->has_uuid &&
        symbol_library_find(&namer->library, part->uuid, "__TEXT", part->address - part->image_start - 1, &hit))
        return namer_frame_of(namer, &hit, part->image, part->address);
    if (!part->name)
        return namer_frame_at(namer, NULL, part->address, ADDRESS_EXACT);
    return namer_frame_named(namer,
                             (struct named_frame){part->name, part->image, part->file, part->line, part->address});
}

static void end_part(struct xctrace_values *values, const char *name, struct xctrace_element *element)
{
    struct apple_namer *namer = &values->recording->namer;
    const struct xctrace_part *part;
    if (element->is_reference) {
        part = referred_to(values, &values->parts, element->reference);
    } else {
        if (element->path && element->path->kind == FIELD_TEXT)
            element->part.file = element->path->text;
        if (text_equal(name, "frame"))
            element->part.frame = frame_of(namer, &element->part);
        part = keep(values, element, &values->parts, &values->arena, &element->part, sizeof element->part);
    }
    struct xctrace_part *outer = &element[-1].part;
    if (part && text_equal(name, "frame")) {
        namer_push(namer, part->frame);
    } else if (part && text_equal(name, "source")) {
        outer->file = part->file;
        outer->line = part->line;
    } else if (part) {
        outer->image = part->image;
        outer->image_start = part->image_start;
        outer->has_uuid = part->has_uuid;
        memcpy(outer->uuid, part->uuid, sizeof outer->uuid);
    }
}

/* It is shown as "name (pid)". */
static struct field process_of(struct recording *recording, struct xctrace_element *element)
{
    char *name = element->shown.text.items, *pid = strrchr(name, '(');
    if (pid)
        *pid = '\0';
    struct kdebug_process *process = kdebug_process(&recording->threads, (int32_t)element->pid->number);
    if (process && (!name[0] || kdebug_process_rename(&recording->threads, process, text_trim(name))))
        return (struct field){FIELD_PROCESS, .process = process};
    kdebug_fail_memory(&recording->source);
    return (struct field){FIELD_NONE, {0}};
}

/* A name may hold the same digits, but the id has the process behind it. NULL if it is not there. */
static char *find_thread_id(char *shown, uint64_t tid)
{
    char id[32];
    size_t length = (size_t)snprintf(id, sizeof id, "%s", hex_text(tid).text);
    for (char *at = strstr(shown, id); at; at = strstr(at + 1, id)) {
        const char *rest = at + length + (at[length] == ')');
        if (!rest[0] || text_starts(rest, " ("))
            return at;
    }
    return NULL;
}

/* It is shown as "name (0x1f40) (process, pid: 7)", in some versions without the first brackets. */
static struct field thread_of(struct recording *recording, struct xctrace_element *element)
{
    struct kdebug_threads *threads = &recording->threads;
    uint64_t tid = element->tid->number;
    char *name = element->shown.text.items, *end = find_thread_id(name, tid);
    if (!end)
        end = strrchr(name, '(');
    if (end)
        end[end > name && end[-1] == '(' ? -1 : 0] = '\0';
    name = text_trim(name);
    bool has_process = element->process && element->process->kind == FIELD_PROCESS;
    struct kdebug_thread *thread = kdebug_thread(threads, tid);
    if (thread && has_process)
        thread->process = element->process->process;
    if (!thread || (name[0] && !kdebug_thread_rename(threads, thread, name))) {
        kdebug_fail_memory(&recording->source);
        return (struct field){FIELD_NONE, {0}};
    }
    return (struct field){FIELD_THREAD, .thread = thread};
}

/* Before Xcode 14.3, a stack is only lists of decimal addresses. */
static void push_addresses(struct apple_namer *namer, const struct field *list)
{
    if ((list->kind == FIELD_NUMBER || list->kind == FIELD_ADDRESS) && list->number != 0)
        namer_push(namer, namer_frame_at(namer, NULL, list->number, ADDRESS_EXACT));
    const char *at = list->kind == FIELD_TEXT ? list->text : "";
    for (size_t count = 0; count < APPLE_MAX_DEPTH && namer->pending.count < APPLE_MAX_DEPTH; count++) {
        char *end;
        uint64_t address = strtoull(at, &end, 10);
        if (end == at || (address != 0 && !namer_push(namer, namer_frame_at(namer, NULL, address, ADDRESS_EXACT))))
            return;
        at = end;
    }
}

static struct field stack_of(struct apple_namer *namer, const struct xctrace_element *element)
{
    if (element->stack && element->stack->kind == FIELD_STACK)
        return *element->stack;
    if (element->pc)
        push_addresses(namer, element->pc);
    if (element->addresses)
        push_addresses(namer, element->addresses);
    const struct apple_stack *stack = namer_take_stack(namer);
    return (struct field){stack ? FIELD_STACK : FIELD_NONE, .stack = stack};
}

static struct field number_of(const char *text, enum type_form form)
{
    uint64_t number;
    bool is_address = form == TYPE_WORD || form == TYPE_ADDRESS;
    if (text_to_u64(text, &number))
        return (struct field){is_address ? FIELD_ADDRESS : FIELD_NUMBER, .number = number};
    if (text[0] == '-' && text_to_u64(text + 1, &number) && number - 1 <= INT64_MAX)
        return (struct field){FIELD_NEGATIVE, .number = -number};
    char *end;
    double real = strtod(text, &end);
    bool is_real = isdigit((unsigned char)text[text[0] == '-']) && !*end && isfinite(real);
    return (struct field){is_real ? FIELD_REAL : FIELD_NONE, .real = real};
}

/* A value that is made of others has no text of its own, but is shown whole. */
static struct field plain_value_of(struct recording *recording, const struct xctrace_element *element, const char *text,
                                   enum type_form form)
{
    bool is_text = form == TYPE_STRING || form == TYPE_MESSAGE || form == TYPE_THREAD_NAME;
    struct field field = is_text ? (struct field){FIELD_NONE, {0}} : number_of(text, form);
    if (field.kind != FIELD_NONE)
        return field;
    const char *shown = text[0] ? text : element->shown.text.items;
    if ((!shown[0] && !is_text) || !kdebug_remember(&recording->source, strlen(shown), "values"))
        return field;
    field = (struct field){FIELD_TEXT, .text = arena_string(&recording->arena, shown)};
    if (!field.text)
        kdebug_fail_memory(&recording->source);
    return field;
}

static bool is_number(const struct field *field)
{
    return field && field->kind == FIELD_NUMBER;
}

static struct field value_of(struct xctrace_values *values, struct xctrace_element *element, const char *name,
                             const char *text)
{
    struct recording *recording = values->recording;
    /* Most elements with an id are times, and looking a type up is slow. */
    enum type_form form = text_equal(name, "sample-time") ? TYPE_TIME : engineering_type_named(name).form;
    if (form == TYPE_PRIVATE)
        return (struct field){FIELD_NONE, {0}};
    if (form == TYPE_PROCESS && is_number(element->pid) && element->pid->number <= INT32_MAX)
        return process_of(recording, element);
    if (form == TYPE_THREAD && is_number(element->tid))
        return thread_of(recording, element);
    if (form >= TYPE_BACKTRACE && form <= TYPE_CALLSTACK)
        return stack_of(&recording->namer, element);
    return plain_value_of(recording, element, text, text_equal(name, "path") ? TYPE_STRING : form);
}

static void tell_parent(struct xctrace_values *values, struct xctrace_element *parent, const char *name,
                        const struct field *field)
{
    if (text_equal(name, "tid")) {
        parent->tid = field;
    } else if (text_equal(name, "pid")) {
        parent->pid = field;
    } else if (text_equal(name, "process")) {
        parent->process = field;
    } else if (text_equal(name, "path")) {
        parent->path = field;
    } else if (text_equal(name, "backtrace")) {
        parent->stack = field;
    } else if (text_equal(name, "text-address")) {
        parent->pc = field;
    } else if (text_equal(name, "text-addresses")) {
        /* A backtrace has several lists in a row. A callstack has one, and its pc, the innermost frame, comes later. */
        if (parent->addresses)
            push_addresses(&values->recording->namer, parent->addresses);
        parent->addresses = field;
    }
}

const struct field *xctrace_end_value(struct xctrace_values *values, const char *name, const char *text, unsigned depth)
{
    struct xctrace_element *element = &values->open[depth];
    if (!kdebug_ok(&values->recording->source) || text_equal(name, "sentinel"))
        return NULL;
    if (text_equal(name, "frame") || text_equal(name, "binary") || text_equal(name, "source")) {
        end_part(values, name, element);
        return NULL;
    }
    const struct field *field;
    if (element->is_reference) {
        field = referred_to(values, &values->fields, element->reference);
    } else {
        struct field value = value_of(values, element, name, text);
        field = keep(values, element, &values->fields, &values->recording->arena, &value, sizeof value);
    }
    if (field && !element[-1].is_reference)
        tell_parent(values, &element[-1], name, field);
    return field;
}

void xctrace_values_free(struct xctrace_values *values)
{
    for (size_t i = 0; i < XML_MAX_DEPTH; i++)
        out_free(&values->open[i].shown);
    id_map_free(&values->fields);
    id_map_free(&values->parts);
    arena_free(&values->arena);
}
