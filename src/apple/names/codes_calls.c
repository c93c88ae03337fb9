/* Signatures for the calls that no table has: from the trace's own prototypes, or improvised. */
#include "apple/names/codes.h"

#include "base/out.h"
#include "base/text.h"

static const char IDENTIFIER[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
static const char MACH_STATUS[] = ", result: {e0:kern_return}";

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
            own = call.name ? kdebug_codes_set_call(codes, KDEBUG_MACH_CALLS, &call, true) : NULL;
        }
        if (own && is_same && known->result)
            own->result = known->result; /* the trace does not give its type */
        if (own)
            own->prototype = arena_string(&codes->arena, out_string(&prototype));
        ok = own && own->prototype;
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
    const struct kdebug_signature *signature = call.name ? kdebug_codes_set_call(codes, base, &call, true) : NULL;
    *had_memory = signature;
    return signature;
}
