#include "apple/names/signature.h"

#include "base/out.h"
#include "base/text.h"

static const struct {
    const char *name;
    enum kdebug_form form;
    const char *constants;
} forms[] = {
    {"int", FORM_INT, NULL},
    {"uint", FORM_UINT, NULL},
    {"i64", FORM_I64, NULL},
    {"u64", FORM_U64, NULL},
    {"hex", FORM_HEX, NULL},
    {"hex32", FORM_HEX32, NULL},
    {"high_hex", FORM_HIGH_HEX, NULL},
    {"bool", FORM_BOOL, NULL},
    {"Bool", FORM_CAPITAL_BOOL, NULL},
    {"errno", FORM_ERRNO, "error"},
    {"path", FORM_PATH, NULL},
    {"path2", FORM_SECOND_PATH, NULL},
    {"last_path", FORM_LAST_PATH, NULL},
    {"path_if_two", FORM_PATH_IF_TWO, NULL},
    {"spawned", FORM_SPAWNED_PATH, NULL},
    {"found_path", FORM_FOUND_PATH, NULL},
    {"open", FORM_OPEN, "open_options"},
    {"open_and_mode", FORM_OPEN_AND_MODE, "open_options"},
    {"mode", FORM_MODE, "permissions"},
    {"ioctl", FORM_IOCTL, "ioctl_direction"},
    {"level", FORM_LEVEL, NULL},
    {"option", FORM_OPTION, "socket_option"},
    {"syndrome", FORM_SYNDROME, "exception_class"},
    {"run_mode", FORM_RUN_MODE, "run_mode"},
    {"fault_access", FORM_FAULT_ACCESS, "protection"},
    {"fault_kind", FORM_FAULT_KIND, "fault"},
    {"fault_result", FORM_FAULT_RESULT, "fault"},
    {"frame_count", FORM_FRAME_COUNT, NULL},
    {"uuid", FORM_UUID, NULL},
    {"tid", FORM_TID, NULL},
    {"ended_thread", FORM_ENDED_THREAD, NULL},
    {"string", FORM_STRING, NULL},
    {"string_id", FORM_STRING_ID, NULL},
    {"name", FORM_NAME, NULL},
    {"request_name", FORM_REQUEST_NAME, NULL},
    {"device", FORM_DEVICE, NULL},
    {"raw_end", FORM_RAW_END, NULL},
};

static bool set_form(struct kdebug_piece *piece, const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (forms[i].name[0] != name[0] || strncmp(forms[i].name, name, length) != 0 || forms[i].name[length])
            continue;
        piece->form = (uint8_t)forms[i].form;
        if (forms[i].constants)
            piece->constants = kdebug_constants_named(forms[i].constants, strlen(forms[i].constants));
        return true;
    }
    piece->constants = kdebug_constants_named(name, length);
    piece->form = piece->constants && piece->constants->no_flags ? FORM_FLAGS : FORM_ENUM;
    return piece->constants;
}

static const struct kdebug_piece *compile(const char *template, struct kdebug_signature *signature, struct arena *arena)
{
    size_t count = 1, size = strlen(template);
    for (const char *at = template; *at; at++)
        count += *at == '{';
    struct kdebug_piece *pieces = arena_alloc(arena, count * sizeof *pieces);
    char *text = arena_alloc(arena, size + KDEBUG_TEXT_STEP);
    if (!pieces || !text)
        return NULL;
    memcpy(text, template, size + 1);
    for (struct kdebug_piece *piece = pieces;; piece++) {
        *piece = (struct kdebug_piece){.text = text, .length = (uint8_t)strcspn(text, "{")};
        text += piece->length;
        if (!*text++)
            return pieces;
        size_t value_length = strcspn(text, ":}");
        if (text[value_length] == ':') {
            piece->value = (uint8_t)(*text == 'w'   ? WIDE_VALUE
                                     : *text == 'e' ? FIRST_END_VALUE + text[1] - '0'
                                                    : *text - '0');
            text += value_length + 1;
        }
        size_t length = strcspn(text, "}");
        if (!set_form(piece, text, length))
            return NULL;
        signature->wants_paths |= piece->form >= FORM_PATH;
        text += length + 1;
    }
}

struct kdebug_signature *kdebug_compile_event(const struct kdebug_event_kind *kind, struct arena *arena)
{
    struct kdebug_signature *signature =
        arena_copy(arena, &(struct kdebug_signature){.role = kind->role}, sizeof *signature);
    if (!signature || !kind->text)
        return signature;
    signature->pieces = compile(kind->text, signature, arena);
    return signature->pieces ? signature : NULL;
}

struct kdebug_signature *kdebug_compile_call(const struct kdebug_call *call, enum kdebug_role role, struct arena *arena)
{
    struct out text = {0};
    out_text(&text, call->name);
    out_char(&text, '(');
    const char *form = call->arguments;
    for (char place = '0'; *form; place++) {
        size_t length = strcspn(form, " ");
        out_text(&text, place == '0' ? "{" : ", {");
        out_bytes(&text, (char[]){place, ':'}, 2);
        out_bytes(&text, form, length);
        out_char(&text, '}');
        form += length + (form[length] == ' ');
    }
    out_char(&text, ')');
    struct kdebug_event_kind kind = {.role = role, .text = out_string(&text)};
    struct kdebug_signature *signature = kind.text ? kdebug_compile_event(&kind, arena) : NULL;
    out_free(&text);
    if (!signature)
        return NULL;
    signature->call = call->name;
    signature->never_returns = !call->result;
    if (signature->never_returns)
        return signature;
    signature->result = compile(call->result, signature, arena);
    return signature->result ? signature : NULL;
}
