#include "kdebug/codes.h"

#include "base/out.h"
#include "base/text.h"

#include <ctype.h>
#include <pthread.h>

struct name {
    uint8_t origin;
    char text[];
};

static const char IDENTIFIER[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
static const char MACH_STATUS[] = ", result: {e0:kern_return}";

static bool add_name(struct kdebug_codes *codes, uint32_t id, const char *text, size_t length,
                     enum kdebug_name_origin origin)
{
    const struct name *old = id_map_get(&codes->names, id);
    length = MIN(length, KDEBUG_MAX_NAME);
    if (old &&
        (old->origin > origin || (old->origin == origin && !strncmp(old->text, text, length) && !old->text[length])))
        return true;
    struct name *name = arena_alloc(&codes->arena, sizeof *name + length + 1);
    if (!name)
        return false;
    name->origin = (uint8_t)origin;
    text_clean(memcpy(name->text, text, length), length);
    codes->revision++;
    return id_map_set(&codes->names, id, name);
}

const char *kdebug_name_of(const struct kdebug_codes *codes, uint32_t debugid)
{
    const struct name *name = id_map_get(&codes->names, debugid & ~3u);
    name = name ? name : id_map_get(&codes->built_in->names, debugid & ~3u);
    return name ? name->text : NULL;
}

static bool add_runs(struct kdebug_codes *codes, const struct kdebug_name_run *run)
{
    for (; run->names; run++) {
        uint32_t id = run->first_id;
        for (const char *name = run->names; *name; id += 4) {
            size_t length = strcspn(name, " ");
            if (!add_name(codes, id, name, length, NAME_BUILT_IN))
                return false;
            name += length + (name[length] == ' ');
        }
    }
    return true;
}

static struct kdebug_signature *add_call(struct kdebug_codes *codes, uint32_t base, const struct kdebug_call *call,
                                         bool is_extra)
{
    struct kdebug_signature *signature =
        kdebug_compile_call(call, base == KDEBUG_BSD_CALLS ? ROLE_BSD_CALL : ROLE_MACH_CALL, &codes->arena);
    if (!signature || !id_map_set(&codes->signatures, base + 4u * call->number, signature))
        return NULL;
    signature->is_extra = is_extra;
    return signature;
}

static bool add_calls(struct kdebug_codes *codes, uint32_t base, const struct kdebug_call *call, bool is_extra)
{
    while (call->name && add_call(codes, base, call, is_extra))
        call++;
    return !call->name;
}

static bool compile_tables(struct kdebug_codes *codes, bool all)
{
    for (const struct kdebug_event_kind *kind = kdebug_event_kinds; kind->id; kind++) {
        struct kdebug_signature *signature = kdebug_compile_event(kind, &codes->arena);
        if (!signature || !id_map_set(&codes->signatures, kind->id, signature))
            return false;
    }
    return add_runs(codes, kdebug_common_names) && add_calls(codes, KDEBUG_BSD_CALLS, kdebug_bsd_calls, false) &&
           add_calls(codes, KDEBUG_MACH_CALLS, kdebug_mach_calls, false) &&
           (!all ||
            (add_runs(codes, kdebug_extra_names) && add_calls(codes, KDEBUG_BSD_CALLS, kdebug_extra_bsd_calls, true) &&
             add_calls(codes, KDEBUG_MACH_CALLS, kdebug_extra_mach_calls, true)));
}

/* Compiled at first use and then shared by all passes, since that takes longer than reading a small trace. */
static const struct kdebug_codes *built_in_codes(bool all)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct kdebug_codes tables[2];
    struct kdebug_codes *codes = &tables[all];
    pthread_mutex_lock(&lock);
    bool ok = codes->signatures.count > 0 || compile_tables(codes, all);
    if (!ok)
        kdebug_codes_free(codes);
    pthread_mutex_unlock(&lock);
    return ok ? codes : NULL;
}

bool kdebug_codes_init(struct kdebug_codes *codes, bool all)
{
    *codes = (struct kdebug_codes){.built_in = built_in_codes(all), .all = all, .revision = 1};
    return codes->built_in;
}

bool kdebug_codes_widen(struct kdebug_codes *codes)
{
    const struct kdebug_codes *wide = built_in_codes(true);
    codes->built_in = wide ? wide : codes->built_in;
    codes->all = wide;
    codes->revision++;
    return wide;
}

void kdebug_codes_free(struct kdebug_codes *codes)
{
    id_map_free(&codes->names);
    id_map_free(&codes->signatures);
    arena_free(&codes->arena);
}

/* Also what a spreadsheet puts between columns. */
static size_t span_separators(const char *at, const char *end, bool separators)
{
    const char *first = at;
    while (at < end && (strchr(" \t,;|\"", *at) != NULL) == separators)
        at++;
    return (size_t)(at - first);
}

static bool parse_id(const char *text, size_t length, uint32_t *id)
{
    char number[24] = "0x";
    bool has_prefix = length > 2 && text[0] == '0' && tolower((unsigned char)text[1]) == 'x';
    uint64_t value;
    if (length > sizeof number - 3)
        return false;
    memcpy(has_prefix ? number : number + 2, text, length);
    number[1] = 'x';
    /* Without the prefix, a word such as "face" is not an id. */
    bool ok = (has_prefix || isdigit((unsigned char)text[0])) && text_to_u64(number, &value) && value <= UINT32_MAX;
    *id = ok ? (uint32_t)value : 0;
    return ok;
}

bool kdebug_codes_add_names(struct kdebug_codes *codes, const char *text, size_t size, enum kdebug_name_origin origin,
                            struct kdebug_codes_read *read)
{
    *read = (struct kdebug_codes_read){0};
    const char *text_end = text + size;
    if (size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0)
        text += 3;
    for (size_t line = 1; text < text_end; line++) {
        const char *end = text;
        while (end < text_end && *end != '\n' && *end != '\r')
            end++;
        const char *id_text = text + span_separators(text, end, true);
        size_t id_length = span_separators(id_text, end, false);
        const char *name = id_text + id_length + span_separators(id_text + id_length, end, true);
        size_t length = span_separators(name, end, false);
        uint32_t id;
        if (length > 0 && parse_id(id_text, id_length, &id)) {
            if (!add_name(codes, id, name, length, origin))
                return false;
            read->names++;
        } else if (id_length > 0 && *id_text != '#' && read->bad_lines++ == 0) {
            read->first_bad_line = line;
        }
        text = end + (end < text_end) + (text_end - end >= 2 && end[0] == '\r' && end[1] == '\n');
    }
    return true;
}

/* The first that a C declaration holds decides its form. */
static const char *form_of_declaration(const char *declaration)
{
    static const char *const clues[][2] = {
        {"*", "hex"},
        {"addr", "hex"},
        {"mach_port_name_t", "hex32"},
        {"mach_port_t", "hex32"},
        {"boolean_t", "bool"},
        {"uint64_t", "u64"},
        {"int64_t", "i64"},
        {"mach_msg_size_t", "uint"},
        {"size_t", "u64"},
        {"uint32_t", "uint"},
        {"unsigned int", "uint"},
        {"natural_t", "uint"},
        {"int32_t", "int"},
        {"pid_t", "int"},
        {"int ", "int"},
    };
    size_t type_length = strlen(declaration);
    while (type_length > 0 && strchr(IDENTIFIER, declaration[type_length - 1]))
        type_length--;
    for (size_t i = 0; i < COUNT_OF(clues); i++) {
        const char *found = strstr(declaration, clues[i][0]);
        if (found && (type_length == 0 || found < declaration + type_length))
            return clues[i][1];
    }
    return "hex";
}

static bool is_identifier(const char *text)
{
    return text && *text && !text[strspn(text, IDENTIFIER)] && strlen(text) <= KDEBUG_MAX_NAME;
}

static bool add_prototype(struct kdebug_codes *codes, uint16_t number, const char *name,
                          const struct kdebug_value *arguments)
{
    struct out prototype = {0}, forms = {0};
    out_format(&prototype, "%s(", name);
    size_t count = 0;
    for (const struct kdebug_value *argument = kdebug_first(arguments); argument; argument = argument->next, count++) {
        out_text(&prototype, count ? ", " : "");
        out_printable(&prototype, kdebug_text(argument, "?"));
        if (count < 4 && !text_equal(kdebug_text(argument, ""), "void"))
            out_format(&forms, "%s ", form_of_declaration(kdebug_text(argument, "")));
    }
    out_char(&prototype, ')');
    const struct kdebug_signature *known = kdebug_signature_of(codes, KDEBUG_MACH_CALLS + 4u * number);
    /* Scripts know pykdebugparser's lines, so those stay unless the number now stands for another call. */
    bool is_same = known && strstr(name, known->call + (text_starts(known->call, "mach_") ? strlen("mach_") : 0));
    bool ok = out_string(&prototype) && out_string(&forms);
    if (ok && (known || codes->all)) {
        struct kdebug_signature *own = NULL;
        if (is_same && !known->is_extra) {
            own = arena_copy(&codes->arena, known, sizeof *known);
            own = own && id_map_set(&codes->signatures, KDEBUG_MACH_CALLS + 4u * number, own) ? own : NULL;
        } else {
            struct kdebug_call call = {number, arena_string(&codes->arena, name), out_string(&forms), MACH_STATUS};
            own = call.name ? add_call(codes, KDEBUG_MACH_CALLS, &call, true) : NULL;
        }
        if (own && is_same && known->result)
            own->result = known->result; /* the trace does not give its type */
        ok = own && (own->prototype = arena_string(&codes->arena, out_string(&prototype)));
    }
    out_free(&prototype);
    out_free(&forms);
    return ok;
}

bool kdebug_codes_add_prototypes(struct kdebug_codes *codes, const struct kdebug_value *document)
{
    for (const struct kdebug_value *call = kdebug_first(kdebug_search(document, "mach_syscalls")); call;
         call = call->next) {
        uint64_t number = kdebug_number(kdebug_member(call, "number"), KDEBUG_CALL_NUMBERS);
        number = MIN(number, -number); /* user space negates them */
        const char *name = kdebug_text(kdebug_member(call, "name"), NULL);
        if (number < KDEBUG_CALL_NUMBERS && is_identifier(name) && !text_equal(name, "kern_invalid") &&
            !add_prototype(codes, (uint16_t)number, name, kdebug_member(call, "arguments")))
            return false;
    }
    return true;
}

const struct kdebug_signature *kdebug_improvise_call(struct kdebug_codes *codes, uint32_t debugid, bool *had_memory)
{
    uint32_t base = debugid & 0xffff0000;
    if (!codes->all || (base != KDEBUG_BSD_CALLS && base != KDEBUG_MACH_CALLS))
        return NULL;
    bool is_bsd = base == KDEBUG_BSD_CALLS;
    struct kdebug_call call = {.number = (uint16_t)((debugid - base) / 4),
                               .name = kdebug_name_of(codes, debugid),
                               .arguments = "hex hex hex hex",
                               .result = is_bsd ? "{errno}, return: {e1:int}" : MACH_STATUS};
    if (call.name && (text_starts(call.name, "BSC_") || text_starts(call.name, "MSC_")))
        call.name += 4;
    if (!is_identifier(call.name))
        call.name = arena_format(&codes->arena, "%s_%u", is_bsd ? "syscall" : "mach_trap", call.number);
    const struct kdebug_signature *signature = call.name ? add_call(codes, base, &call, true) : NULL;
    *had_memory = signature;
    return signature;
}
