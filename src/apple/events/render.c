#include "apple/events/render.h"

#include "apple/events/disk.h"

enum { OPEN_ACCESS = 3, OPEN_CREATE = 0x200, FILE_TYPE = 0xf000, SOCKET_LEVEL = 0xffff };

static const struct kdebug_constants *constants(const char *name)
{
    return kdebug_constants_named(name, strlen(name));
}

static char *put_enum(char *at, const struct kdebug_constants *set, int32_t value)
{
    const char *name = kdebug_constant_name(set, value);
    return name ? put_text(at, name) : put_i64(at, value);
}

/* Goes on with the list of flags that begins at `list`. Bits without a name come last, as a number. */
static char *put_more_flags(char *at, const char *list, const struct kdebug_constants *set, uint32_t value)
{
    for (const struct kdebug_constant *flag = set->members; value && flag < set->members + set->count; flag++) {
        if (value & (uint32_t)flag->value)
            at = put_text(at > list ? put_text(at, " | ") : at, flag->name);
        value &= ~(uint32_t)flag->value;
    }
    return value ? put_hex(at > list ? put_text(at, " | ") : at, value) : at;
}

static char *put_flags(char *at, const struct kdebug_constants *set, uint32_t value)
{
    return value ? put_more_flags(at, at, set, value) : put_text(at, set->no_flags);
}

static char *put_open_flags(char *at, const struct kdebug_constants *options, uint32_t value)
{
    static const char *const accesses[] = {"O_RDONLY", "O_WRONLY", "O_RDWR", "O_RDWR | O_WRONLY"};
    return put_more_flags(put_text(at, accesses[value & OPEN_ACCESS]), at, options, value & ~(uint32_t)OPEN_ACCESS);
}

static char *put_mode(char *at, const struct kdebug_constants *permissions, uint32_t value)
{
    const char *type = value & FILE_TYPE ? kdebug_constant_name(constants("file_type"), value & FILE_TYPE) : NULL;
    char *end = put_more_flags(at, at, permissions, type ? value & ~(uint32_t)FILE_TYPE : value);
    return type ? put_text(end > at ? put_text(end, " | ") : end, type) : end;
}

static char *put_ioctl(char *at, const struct kdebug_constants *directions, uint64_t request)
{
    char group = (char)(request >> 8);
    at = put_enum(put_text(put_hex(at, request), " /* _IOC("), directions, (int32_t)(request >> 29 & 7));
    at = put_text(at, ", '");
    at = group ? put_escaped(at, &group, 1, "") : put_text(at, "\\x00");
    at = put_u64(put_text(put_u64(put_text(at, "', "), request & 0xff), ", "), request >> 16 & 0x1fff);
    return put_text(at, ") */");
}

static char *put_errno(char *at, const struct kdebug_constants *errors, int32_t error)
{
    const char *name = kdebug_constant_name(errors, error);
    at = put_text(at, ", errno: ");
    return name ? put_text(put_i64(put_text(put_text(at, name), "("), error), ")") : put_i64(at, error);
}

static char *put_fault_result(char *at, const struct kdebug_constants *kinds, const struct kdebug_event *event)
{
    int32_t result = (int32_t)event->last->arguments[2];
    at = put_i64(put_text(at, ", result: "), result);
    if (result != 0)
        return at;
    at = put_enum(put_text(at, ", type: "), kinds, (int32_t)event->last->arguments[3]);
    if (!event->pair->has_inner)
        return at;
    at = put_flags(put_text(at, ", vm_prot: "), constants("protection"), event->pair->inner[1] >> 8 & 0xff);
    return put_i64(put_text(at, ", pid: "), (int32_t)event->pair->inner[3]);
}

static char *put_ended_thread(char *at, const struct kdebug_thread *thread)
{
    if (thread && thread->process)
        at = put_i64(put_text(at, ", pid: "), thread->process->pid);
    return thread && thread->name && thread->name[0] ? put_text(put_text(at, ", name: "), thread->name) : at;
}

static char *put_name(char *at, const struct kdebug_codes *codes, uint32_t debugid)
{
    const char *name = kdebug_name_of(codes, debugid);
    return name ? put_text(at, name) : put_hex(at, debugid & ~3u);
}

static char *put_raw_end(char *at, const struct kdebug_event *event)
{
    if (!event->last || (event->last->debugid & 3) != TKS_KDEBUG_END)
        return at;
    for (size_t i = 0; i < COUNT_OF(event->last->arguments); i++)
        at = put_hex(put_text(at, i == 0 ? ", end: (" : ", "), event->last->arguments[i]);
    return put_text(at, ")");
}

const char *kdebug_path(const struct kdebug_pair *call, size_t index)
{
    return index < call->path_count ? call->text.items + call->path_starts[index] : "";
}

static char *put_path(char *at, enum kdebug_form form, const struct kdebug_pair *call)
{
    size_t count = call->path_count, index = 0;
    if (form == FORM_SECOND_PATH)
        index = 1;
    else if (form == FORM_LAST_PATH)
        index = count - 1;
    else if (form == FORM_PATH_IF_TWO && count < 2)
        index = count;
    else if (form == FORM_SPAWNED_PATH && count >= 6)
        index = 3; /* after the files opened as the three standard streams */
    const char *path = kdebug_path(call, index);
    if (form == FORM_FOUND_PATH && !path[0])
        return at;
    return put_text(put_text(put_text(at, form == FORM_FOUND_PATH ? " path: \"" : "\""), path), "\"");
}

static char *put_field(char *at, const struct kdebug_piece *piece, uint64_t value, const struct kdebug_decoder *decoder,
                       const struct kdebug_event *event)
{
    const struct kdebug_pair *pair = event->pair;
    const struct kdebug_constants *set = piece->constants;
    const uint64_t *arguments = pair->first.arguments;
    switch ((enum kdebug_form)piece->form) {
    case FORM_INT:
        return put_i64(at, (int32_t)value);
    case FORM_UINT:
        return put_u64(at, (uint32_t)value);
    case FORM_I64:
        return put_i64(at, (int64_t)value);
    case FORM_U64:
        return put_u64(at, value);
    case FORM_HEX:
        return put_hex(at, value);
    case FORM_HEX32:
        return put_hex(at, (uint32_t)value);
    case FORM_HIGH_HEX:
        return put_hex(at, value >> 32);
    case FORM_BOOL:
        return put_text(at, (uint32_t)value ? "true" : "false");
    case FORM_CAPITAL_BOOL:
        return put_text(at, value ? "True" : "False");
    case FORM_ENUM:
        return put_enum(at, set, (int32_t)value);
    case FORM_FLAGS:
        return put_flags(at, set, (uint32_t)value);
    case FORM_OPEN:
        return put_open_flags(at, set, (uint32_t)value);
    case FORM_OPEN_AND_MODE:
        at = put_open_flags(at, set, (uint32_t)value);
        return value & OPEN_CREATE ? put_mode(put_text(at, ", "), constants("permissions"), (uint32_t)arguments[2])
                                   : at;
    case FORM_MODE:
        return put_mode(at, set, (uint32_t)value);
    case FORM_IOCTL:
        return put_ioctl(at, set, value);
    case FORM_LEVEL:
        return (int32_t)value == SOCKET_LEVEL ? put_text(at, "SOL_SOCKET") : put_i64(at, (int32_t)value);
    case FORM_OPTION:
        return (int32_t)arguments[1] == SOCKET_LEVEL ? put_enum(at, set, (int32_t)value) : put_i64(at, (int32_t)value);
    case FORM_SYNDROME:
        return put_enum(at, set, (int32_t)(value >> 26 & 0x3f));
    case FORM_RUN_MODE:
        return put_flags(at, set, value & 0xffff);
    case FORM_FAULT_ACCESS:
        return put_flags(at, set, value >> 8 & 0xff);
    case FORM_FAULT_KIND:
        return put_enum(at, set, (int32_t)(value & 0xff));
    case FORM_FAULT_RESULT:
        return event->last ? put_fault_result(at, set, event) : at;
    case FORM_FRAME_COUNT:
        return pair->user.is_present ? put_u64(put_text(at, ", frames count: "), kdebug_frame_count(&pair->user)) : at;
    case FORM_UUID:
        return put_uuid(at, (const uint8_t *)arguments);
    case FORM_TID:
        return put_u64(at, pair->first.tid);
    case FORM_ENDED_THREAD:
        return put_ended_thread(at, kdebug_thread_find(decoder->threads, value));
    case FORM_STRING:
        return put_text(at, event->string);
    case FORM_STRING_ID:
        return put_text(at, kdebug_strings_get(&decoder->strings, value));
    case FORM_NAME:
        return put_name(at, decoder->codes, pair->first.debugid);
    case FORM_REQUEST_NAME:
        return put_name(at, decoder->codes, pair->first.debugid & ~((uint32_t)KDEBUG_DISK_DONE << 2));
    case FORM_DEVICE:
        return put_u64(put_text(put_u64(at, value >> 24 & 0xff), ","), value & 0xffffff);
    case FORM_RAW_END:
        return put_raw_end(at, event);
    default:
        return put_path(at, piece->form, pair);
    }
}

static char *put_pieces(char *at, const struct kdebug_piece *piece, const uint64_t *values,
                        const struct kdebug_decoder *decoder, const struct kdebug_event *event)
{
    for (;; piece++) {
        size_t copied = 0;
        do
            memcpy(at + copied, piece->text + copied, KDEBUG_TEXT_STEP);
        while ((copied += KDEBUG_TEXT_STEP) < piece->length);
        at += piece->length;
        if (piece->form == FORM_END)
            return at;
        if (piece->form != FORM_ERRNO) {
            at = put_field(at, piece, values[piece->value], decoder, event);
        } else if ((int32_t)values[FIRST_END_VALUE] != 0) {
            at = put_errno(at, piece->constants, (int32_t)values[FIRST_END_VALUE]);
            while (piece[1].form != FORM_END && piece[1].form != FORM_FOUND_PATH)
                piece++;
            if (piece[1].form == FORM_END)
                return at;
        }
    }
}

char *put_event(char *at, const struct kdebug_decoder *decoder, const struct kdebug_event *event)
{
    const struct kdebug_signature *signature = event->pair->signature;
    const tks_kdebug_record *first = &event->pair->first, *last = event->last ? event->last : first;
    uint64_t values[WIDE_VALUE + 1];
    memcpy(values, first->arguments, sizeof first->arguments);
    memcpy(values + FIRST_END_VALUE, last->arguments, sizeof last->arguments);
    /* The kernel returns two C ints. A word that is already wider is whole. */
    uint64_t low = last->arguments[1];
    bool is_whole = low > UINT32_MAX && (int64_t)low != (int32_t)low;
    values[WIDE_VALUE] = is_whole ? low : (uint32_t)low | last->arguments[2] << 32;

    at = put_pieces(at, signature->pieces, values, decoder, event);
    if (!signature->result)
        return at;
    return event->last ? put_pieces(at, signature->result, values, decoder, event) : put_text(at, ", unfinished");
}

const char *kdebug_error_name(enum kdebug_role role, int32_t error)
{
    return kdebug_constant_name(constants(role == ROLE_BSD_CALL ? "error" : "kern_return"), error);
}
