#include "apple/instruments/values.h"

#include "apple/instruments/rows.h"
#include "base/put.h"
#include "base/text.h"

#include <inttypes.h>

enum { MAX_MESSAGE_BYTES = 64 << 10, MAX_MESSAGE_PIECES = 4096, MAX_MESSAGE_DEPTH = 8, ENTRY_COST = 64 };

static const struct field no_field;

static struct field missing(struct recording *recording)
{
    if (!recording->values->has_warned)
        kdebug_warn(&recording->source, "DAMAGED", "some rows refer to texts, threads or stacks that it does not hold");
    recording->values->has_warned = true;
    return no_field;
}

/* Takes NULL, for which memory has run out. */
static bool remember(struct recording *recording, struct id_map *decoded, uint64_t key, const void *value)
{
    if (value && kdebug_remember(&recording->source, ENTRY_COST, "values") && id_map_set(decoded, key, (void *)value))
        return true;
    return kdebug_fail_memory(&recording->source);
}

static struct field string_at(struct recording *recording, uint64_t number)
{
    if (number >= recording->values->strings.count)
        return missing(recording);
    struct bundle_string *string = &recording->values->strings.items[number];
    string->was_read = true;
    return (struct field){FIELD_TEXT, .text = string->text};
}

/* Its list is its pid and the session of its device. */
static struct field process_at(struct recording *recording, uint64_t number)
{
    struct bundle_values *values = recording->values;
    struct kdebug_process *process = id_map_get(&values->processes, number);
    if (process)
        return (struct field){FIELD_PROCESS, .process = process};
    struct words words = uniquer_list(&values->lists, number);
    if (words.count == 0)
        return missing(recording);
    if ((int32_t)word_at(words, 0) == KDEBUG_NO_PID)
        return no_field;
    process = kdebug_process(&recording->threads, (int32_t)word_at(words, 0));
    if (!remember(recording, &values->processes, number, process))
        return no_field;
    return (struct field){FIELD_PROCESS, .process = process};
}

static int32_t pid_at(struct recording *recording, uint64_t number, int32_t otherwise)
{
    struct field field = number < UINT32_MAX ? process_at(recording, number) : no_field;
    return field.kind == FIELD_PROCESS ? field.process->pid : otherwise;
}

/* Its list is its id and its process. */
static struct field thread_at(struct recording *recording, uint64_t number)
{
    struct bundle_values *values = recording->values;
    struct kdebug_thread *thread = id_map_get(&values->threads, number);
    if (thread)
        return (struct field){FIELD_THREAD, .thread = thread};
    struct words words = uniquer_list(&values->lists, number);
    if (words.count < 2)
        return missing(recording);
    uint64_t tid = word_at(words, 0);
    if (kdebug_thread_join(&recording->threads, tid, pid_at(recording, word_at(words, 1), KDEBUG_NO_PID)))
        thread = kdebug_thread(&recording->threads, tid);
    if (!remember(recording, &values->threads, number, thread))
        return no_field;
    return (struct field){FIELD_THREAD, .thread = thread};
}

/* Returns false once the stack is full, or with an error. */
static bool push_address(struct recording *recording, int32_t pid, uint64_t address, enum address_kind kind)
{
    /* All ones marks a caller that is not known, and 0 ends the kernel's list. */
    if (address == UINT64_MAX || address == 0)
        return true;
    const struct apple_frame *frame = spaces_frame(&recording->values->spaces, pid, address, kind);
    return namer_push(&recording->namer, frame) && recording->namer.pending.count < APPLE_MAX_DEPTH;
}

static bool push_returns(struct recording *recording, int32_t pid, uint64_t list, size_t *words_left)
{
    struct words addresses = uniquer_list(&recording->values->lists, list);
    if (!addresses.bytes) {
        missing(recording);
        return true;
    }
    for (size_t i = 0; i < addresses.count; i++)
        if (--*words_left == 0 || !push_address(recording, pid, word_at(addresses, i), ADDRESS_OF_RETURN))
            return false;
    return true;
}

/* Each word names a list of addresses in its lower half, and their process in its upper half. Up to Xcode 10 that half
 * is 0. Newer bundles add 1 to the innermost address, so that all can be taken for return addresses. */
static void push_backtrace(struct recording *recording, struct words fragments, int32_t pid)
{
    size_t words_left = (size_t)2 * APPLE_MAX_DEPTH;
    for (size_t i = 0; i < MIN(fragments.count, APPLE_MAX_DEPTH); i++) {
        uint64_t list = word_at(fragments, i) & UINT32_MAX, process = word_at(fragments, i) >> 32;
        bool names_process = process != 0 || pid == KDEBUG_NO_PID;
        int32_t own = names_process ? pid_at(recording, process, pid) : pid;
        if (list != UINT32_MAX && !push_returns(recording, own, list, &words_left))
            return;
    }
}

/* The words are a list of return addresses, the pc and the process. The link register may follow, which is no frame. */
static void push_callstack(struct recording *recording, struct words words, int32_t pid)
{
    size_t words_left = (size_t)2 * APPLE_MAX_DEPTH;
    int32_t own = pid_at(recording, word_at(words, 2), pid);
    if (push_address(recording, own, word_at(words, 1), ADDRESS_EXACT) && word_at(words, 0) < UINT32_MAX)
        push_returns(recording, own, word_at(words, 0), &words_left);
}

static struct field stack_at(struct recording *recording, enum type_form form, uint64_t number, int32_t pid)
{
    struct bundle_values *values = recording->values;
    /* A pid has far fewer than 30 bits. */
    uint64_t key = (uint64_t)(form - TYPE_BACKTRACE) << 62 | ((uint64_t)pid & 0x3fffffff) << 32 | (number & UINT32_MAX);
    const struct apple_stack *stack = id_map_get(&values->stacks, key);
    if (stack)
        return (struct field){FIELD_STACK, .stack = stack};
    struct words words = uniquer_list(&values->lists, number);
    if (form == TYPE_TAGGED_BACKTRACE && words.bytes && word_at(words, 0) >= UINT32_MAX)
        return no_field;
    if (form == TYPE_TAGGED_BACKTRACE)
        words = uniquer_list(&values->lists, word_at(words, 0));
    if (!words.bytes)
        return missing(recording);
    if (form == TYPE_CALLSTACK)
        push_callstack(recording, words, pid);
    else
        push_backtrace(recording, words, pid);
    stack = namer_take_stack(&recording->namer);
    return remember(recording, &values->stacks, key, stack) ? (struct field){FIELD_STACK, .stack = stack} : no_field;
}

static struct field function_of(const struct apple_frame *frame)
{
    return frame ? (struct field){FIELD_TEXT, .text = frame->function->name} : no_field;
}

/* Its list is a process and an address. */
static struct field symbol_at(struct recording *recording, uint64_t number)
{
    struct words words = uniquer_list(&recording->values->lists, number);
    if (words.count < 2)
        return missing(recording);
    int32_t pid = pid_at(recording, word_at(words, 0), KDEBUG_NO_PID);
    return function_of(spaces_frame(&recording->values->spaces, pid, word_at(words, 1), ADDRESS_EXACT));
}

/* The upper half names the list of a UUID, and the lower half is the offset. */
static struct field location_at(struct recording *recording, uint64_t stored)
{
    struct words uuid = uniquer_list(&recording->values->lists, stored >> 32);
    if (uuid.count != 2)
        return (struct field){FIELD_ADDRESS, .number = stored};
    const struct apple_mapping image = {.uuid = uuid.bytes, .segment = "__TEXT"};
    return function_of(namer_frame_at(&recording->namer, &image, stored & UINT32_MAX, ADDRESS_OF_RETURN));
}

static struct field uuid_at(struct recording *recording, uint64_t number)
{
    struct words uuid = uniquer_list(&recording->values->lists, number);
    if (uuid.count != 2)
        return (struct field){FIELD_NUMBER, .number = number};
    char text[2 * PUT_SLACK];
    *put_uuid(text, uuid.bytes) = '\0';
    const char *kept = namer_text(&recording->namer, text);
    return kept ? (struct field){FIELD_TEXT, .text = kept} : no_field;
}

struct message {
    struct out text;
    size_t pieces_left;
};

/* Its list is pairs of a type and a value of that type. */
static void add_pieces(struct recording *recording, uint64_t number, struct message *message, unsigned depth)
{
    const struct bundle_values *values = recording->values;
    struct words words = uniquer_list(&values->messages, number);
    if (!words.bytes) {
        missing(recording);
        return;
    }
    for (size_t i = 0; i + 1 < words.count && message->pieces_left > 0; i += 2) {
        message->pieces_left--;
        uint64_t type = word_at(words, i), stored = word_at(words, i + 1);
        if (type >= values->type_names.count || message->text.text.count > MAX_MESSAGE_BYTES)
            return;
        const char *type_name = values->type_names.items[type];
        enum type_form form = engineering_type_named(type_name).form;
        if (form != TYPE_MESSAGE)
            out_field(&message->text, bundle_value(recording, form, stored, KDEBUG_NO_PID));
        else if (depth < MAX_MESSAGE_DEPTH && stored < UINT32_MAX)
            add_pieces(recording, stored, message, depth + 1);
        if (text_starts(type_name, "XRDuration"))
            out_text(&message->text, " ns");
    }
}

static struct field message_at(struct recording *recording, uint64_t number)
{
    const char *text = id_map_get(&recording->values->texts, number);
    if (text)
        return (struct field){FIELD_TEXT, .text = text};
    struct message message = {.pieces_left = MAX_MESSAGE_PIECES};
    add_pieces(recording, number, &message, 0);
    size_t length = MIN(message.text.text.count, MAX_MESSAGE_BYTES);
    if (out_string(&message.text) && kdebug_remember(&recording->source, length, "messages"))
        text = arena_text(&recording->arena, message.text.text.items, length);
    out_free(&message.text);
    return remember(recording, &recording->values->texts, number, text) ? (struct field){FIELD_TEXT, .text = text}
                                                                        : no_field;
}

static struct field fixed_point(uint64_t stored)
{
    return (struct field){FIELD_REAL, .real = (double)(int64_t)(stored - INT64_MAX) / 1e9};
}

struct field bundle_value(struct recording *recording, enum type_form form, uint64_t stored, int32_t pid)
{
    if (form == TYPE_WORD)
        return (struct field){FIELD_ADDRESS, .number = stored};
    if (stored == UINT64_MAX)
        return no_field;
    if (form <= TYPE_TIME)
        return (struct field){FIELD_NUMBER, .number = stored};
    /* In a message, a narrow value is not widened. */
    bool is_none = stored == UINT32_MAX && form > TYPE_FIXED_POINT;
    if (is_none || !kdebug_ok(&recording->source))
        return no_field;
    switch (form) {
    case TYPE_ADDRESS:
        return (struct field){FIELD_ADDRESS, .number = stored};
    case TYPE_FIXED_POINT:
        return fixed_point(stored);
    case TYPE_STRING:
        return string_at(recording, stored);
    case TYPE_THREAD_NAME:
        return stored >> 32 == UINT32_MAX ? no_field : string_at(recording, stored >> 32);
    case TYPE_MESSAGE:
        return message_at(recording, stored);
    case TYPE_UUID:
        return uuid_at(recording, stored);
    case TYPE_SYMBOL:
        return symbol_at(recording, stored);
    case TYPE_LOCATION:
        return location_at(recording, stored);
    case TYPE_THREAD:
        return thread_at(recording, stored);
    case TYPE_PROCESS:
        return process_at(recording, stored);
    case TYPE_BACKTRACE:
    case TYPE_TAGGED_BACKTRACE:
    case TYPE_CALLSTACK:
        return stack_at(recording, form, stored, pid);
    default:
        return no_field;
    }
}
