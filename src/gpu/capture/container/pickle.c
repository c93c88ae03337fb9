#include "gpu/capture/container/pickle.h"

#include "base/bytes.h"
#include "base/size.h"
#include "gpu/capture/container/pickle_opcodes.h"
#include "os/window.h"

#include <errno.h>
#include <iconv.h>
#include <inttypes.h>

enum { PROTO = 0x80, OLDEST_PROTOCOL = 2, NEWEST_PROTOCOL = 5 };
enum { MAX_WORD_BYTES = 32, MAX_LINE_BYTES = 4096 };

/* The calls by which Python spells bytes where a protocol has no opcode for them. */
enum { FIRST_OWN_WORD = 200, WORD_ENCODE = FIRST_OWN_WORD, WORD_BYTES, WORD_BYTEARRAY, WORD_LATIN1, WORD_LATIN_1 };
static const char *const own_words[] = {"encode", "bytes", "bytearray", "latin1", "latin-1"};

/* The value of one key. A dictionary's own node has no key, and only starts its list. */
struct pickle_dictionary {
    struct pickle_dictionary *next;
    struct pickle_value value;
    unsigned word;
};

struct machine {
    const struct pickle_visitor *visitor;
    struct window window;
    uint64_t opcode_offset;
    ARRAY(struct pickle_value) stack, memo;
    ARRAY(size_t) marks;
    size_t memo_entries; /* that are set */
    struct arena arena;
    uint64_t arena_bytes;
    bool has_stopped, is_cut;
    tks_error *error;
};

/* An opcode's number, and the values that it has taken off the stack, which last until the next is pushed. */
struct operands {
    uint64_t number;
    const struct pickle_value *values;
    size_t count;
};

bool pickle_has_signature(const uint8_t *start)
{
    return start[0] == PROTO && start[1] >= OLDEST_PROTOCOL && start[1] <= NEWEST_PROTOCOL;
}

static bool fail_cut(struct machine *machine)
{
    machine->is_cut = true;
    if (!window_check(&machine->window, machine->error))
        return false;
    return fail(machine->error, TKS_ERROR_INPUT, "%s is cut short: it ends after %" PRIu64 " bytes, inside the pickle",
                machine->window.name, machine->window.file_size);
}

static bool fail_opcode(const struct machine *machine, const char *fault)
{
    return fail(machine->error, TKS_ERROR_INPUT, "%s is damaged: the pickle's opcode at offset %" PRIu64 " %s",
                machine->window.name, machine->opcode_offset, fault);
}

static bool check_memory(const struct machine *machine, uint64_t memo_count)
{
    uint64_t values = machine->stack.count + machine->marks.count + memo_count;
    uint64_t held = values * sizeof(struct pickle_value) + machine->arena_bytes;
    return held <= machine->visitor->most_bytes ||
           fail(machine->error, TKS_ERROR_INPUT,
                "%s needs more memory at offset %" PRIu64 " than the limit for a pickle of its size, %" PRIu64 " MiB",
                machine->window.name, machine->opcode_offset, machine->visitor->most_bytes >> 20);
}

/* NULL, with an error, when memory runs out. */
static void *keep(struct machine *machine, const void *bytes, size_t size)
{
    machine->arena_bytes += size;
    void *copy = arena_copy(&machine->arena, bytes, size);
    if (!copy)
        fail_memory(machine->error);
    return copy;
}

static bool need(struct machine *machine, size_t size)
{
    struct window *window = &machine->window;
    return (size_t)(window->end - window->at) >= size || window_fill(window, size) >= size || fail_cut(machine);
}

static bool skip(struct machine *machine, uint64_t size)
{
    uint64_t offset = window_offset(&machine->window);
    if (offset > machine->window.file_size || size > machine->window.file_size - offset)
        return fail_cut(machine);
    window_seek(&machine->window, offset + size);
    return true;
}

static bool is_word(const char *word, const uint8_t *text, size_t size)
{
    return size > 0 && (uint8_t)word[0] == text[0] && strlen(word) == size && memcmp(word, text, size) == 0;
}

static uint8_t word_of(const struct machine *machine, const uint8_t *text, size_t size)
{
    for (size_t i = 1; i < machine->visitor->word_count; i++)
        if (is_word(machine->visitor->words[i], text, size))
            return (uint8_t)i;
    for (size_t i = 0; i < COUNT_OF(own_words); i++)
        if (is_word(own_words[i], text, size))
            return (uint8_t)(FIRST_OWN_WORD + i);
    return 0;
}

/* Values that the innermost mark does not hide. */
static size_t reachable(const struct machine *machine)
{
    return machine->stack.count - (machine->marks.count ? *ARRAY_LAST(&machine->marks) : 0);
}

static bool check_reachable(const struct machine *machine, size_t count)
{
    return reachable(machine) >= count || fail_opcode(machine, "takes more values than there are");
}

static bool push(struct machine *machine, struct pickle_value value)
{
    return ARRAY_PUSH(&machine->stack, value) || fail_memory(machine->error);
}

static bool take_operands(struct machine *machine, struct pickle_opcode opcode, struct operands *operands)
{
    if (!need(machine, opcode.number_bytes))
        return false;
    /* The window is padded, so a whole word can be loaded. */
    uint64_t mask = opcode.number_bytes == 8 ? UINT64_MAX : (UINT64_C(1) << 8 * opcode.number_bytes) - 1;
    operands->number = load64(machine->window.at) & mask;
    machine->window.at += opcode.number_bytes;
    operands->count = opcode.taken;
    if (opcode.taken == PICKLE_UP_TO_MARK) {
        if (machine->marks.count == 0)
            return fail_opcode(machine, "needs a mark, and there is none");
        operands->count = reachable(machine);
        machine->marks.count--;
    }
    if (!check_reachable(machine, operands->count))
        return false;
    machine->stack.count -= operands->count;
    operands->values = machine->stack.items + machine->stack.count;
    return true;
}

static bool put(struct machine *machine, uint64_t index)
{
    if (!check_reachable(machine, 1))
        return false;
    if (index >= machine->memo.count && !check_memory(machine, index + 1))
        return false;
    while (machine->memo.count <= index)
        if (!ARRAY_PUSH(&machine->memo, (struct pickle_value){0}))
            return fail_memory(machine->error);
    machine->memo_entries += machine->memo.items[index].kind == PICKLE_ABSENT;
    machine->memo.items[index] = *ARRAY_LAST(&machine->stack);
    return true;
}

static bool get(struct machine *machine, uint64_t index)
{
    if (index >= machine->memo.count || machine->memo.items[index].kind == PICKLE_ABSENT)
        return fail_opcode(machine, "refers to a value that was never stored");
    return push(machine, machine->memo.items[index]);
}

static struct pickle_dictionary *find_member(struct pickle_dictionary *dictionary, unsigned word)
{
    struct pickle_dictionary *member = dictionary->next;
    while (member && member->word != word)
        member = member->next;
    return member;
}

struct pickle_value pickle_member(struct pickle_value dictionary, unsigned word)
{
    const struct pickle_dictionary *member =
        dictionary.kind == PICKLE_DICTIONARY ? find_member(dictionary.dictionary, word) : NULL;
    return member ? member->value : (struct pickle_value){0};
}

static bool set_items(struct machine *machine, struct pickle_value target, struct operands items)
{
    if (items.count % 2 != 0)
        return fail_opcode(machine, "has a key without a value");
    for (size_t i = 0; i < items.count && target.kind == PICKLE_DICTIONARY; i += 2) {
        struct pickle_value key = items.values[i];
        if (key.kind != PICKLE_TEXT || key.word == 0)
            continue;
        struct pickle_dictionary *member = find_member(target.dictionary, key.word);
        if (!member) {
            member =
                keep(machine, &(struct pickle_dictionary){target.dictionary->next, .word = key.word}, sizeof *member);
            if (!member)
                return false;
            target.dictionary->next = member;
        }
        member->value = items.values[i + 1];
    }
    return true;
}

static bool build(struct machine *machine, struct pickle_value instance, struct pickle_value state)
{
    if (instance.kind != PICKLE_INSTANCE || instance.word == 0 || instance.word >= FIRST_OWN_WORD)
        return true;
    /* A class with __slots__ has a pair for its state: its dictionary or None, and its slots. */
    if (state.kind == PICKLE_SHORT_TUPLE && state.size == 2)
        state = state.items[1];
    return machine->visitor->on_instance(machine->visitor->user, instance.word, state, machine->error);
}

static bool make_long(struct machine *machine, uint64_t size, struct pickle_value *made)
{
    /* A number of 64 bits without a sign takes a ninth byte, which is 0. */
    if (size > 9)
        return skip(machine, size);
    if (!need(machine, (size_t)size))
        return false;
    const uint8_t *bytes = machine->window.at;
    machine->window.at += size;
    if (size == 9 && bytes[8] != 0)
        return true;
    bool is_negative = size > 0 && bytes[size - 1] >= 0x80;
    *made = (struct pickle_value){PICKLE_INTEGER, .integer = is_negative ? UINT64_MAX : 0};
    memcpy(&made->integer, bytes, (size_t)MIN(size, 8));
    return true;
}

static bool make_string(struct machine *machine, enum pickle_kind kind, uint64_t size, struct pickle_value *made)
{
    *made = (struct pickle_value){(uint8_t)kind, .size = size & UINT64_MAX >> 16,
                                  .offset = window_offset(&machine->window)};
    if (kind == PICKLE_TEXT && size <= MAX_WORD_BYTES) {
        if (!need(machine, (size_t)size))
            return false;
        made->word = word_of(machine, machine->window.at, (size_t)size);
    }
    return skip(machine, size);
}

/* Longer tuples are neither the arguments of a call that makes bytes nor the state of an instance. */
static bool make_tuple(struct machine *machine, struct operands items, struct pickle_value *made)
{
    if (items.count > 2)
        return true;
    *made = (struct pickle_value){PICKLE_SHORT_TUPLE, .size = items.count & 3};
    if (items.count == 0)
        return true;
    made->items = keep(machine, items.values, items.count * sizeof *items.values);
    return made->items != NULL;
}

static bool make_dictionary(struct machine *machine, struct operands items, struct pickle_value *made)
{
    struct pickle_dictionary empty = {0};
    *made = (struct pickle_value){PICKLE_DICTIONARY, .dictionary = keep(machine, &empty, sizeof empty)};
    return made->dictionary && set_items(machine, *made, items);
}

/* The lines are the module and the name. Classes move between modules, so only the name counts. */
static bool make_named_global(struct machine *machine, struct pickle_value *made)
{
    struct window *window = &machine->window;
    for (int line = 0; line < 2; line++) {
        size_t available = window_fill(window, MAX_LINE_BYTES);
        const uint8_t *end = memchr(window->at, '\n', MIN(available, MAX_LINE_BYTES));
        if (!end)
            return available < MAX_LINE_BYTES ? fail_cut(machine) : fail_opcode(machine, "has a name without an end");
        *made = (struct pickle_value){PICKLE_GLOBAL, .word = word_of(machine, window->at, (size_t)(end - window->at))};
        window->at = end + 1;
    }
    return true;
}

/* Nothing is called. The few calls that spell bytes are recognised, and any other gives a value of no interest. */
static struct pickle_value result_of_call(struct pickle_value function, struct pickle_value arguments)
{
    struct pickle_value result = {.kind = PICKLE_OTHER};
    bool makes_bytes = function.word >= WORD_ENCODE && function.word <= WORD_BYTEARRAY;
    if (function.kind != PICKLE_GLOBAL || !makes_bytes || arguments.kind != PICKLE_SHORT_TUPLE)
        return result;
    if (arguments.size == 0)
        return (struct pickle_value){.kind = PICKLE_BYTES};
    if (arguments.size == 1)
        return pickle_is_bytes(arguments.items[0]) ? arguments.items[0] : result;
    if (arguments.items[0].kind == PICKLE_TEXT && arguments.items[1].word >= WORD_LATIN1) {
        result = arguments.items[0];
        result.kind = PICKLE_LATIN_BYTES;
    }
    return result;
}

/* `made` starts as PICKLE_OTHER. */
static bool make_value(struct machine *machine, enum pickle_action action, struct operands operands,
                       struct pickle_value *made)
{
    switch (action) {
    case PICKLE_MAKE_FALSE:
    case PICKLE_MAKE_TRUE:
        *made = (struct pickle_value){PICKLE_INTEGER, .integer = action == PICKLE_MAKE_TRUE};
        return true;
    case PICKLE_MAKE_UNSIGNED:
        *made = (struct pickle_value){PICKLE_INTEGER, .integer = operands.number};
        return true;
    case PICKLE_MAKE_SIGNED:
        *made = (struct pickle_value){PICKLE_INTEGER, .integer = (uint64_t)(int64_t)(int32_t)operands.number};
        return true;
    case PICKLE_MAKE_LONG:
        return make_long(machine, operands.number, made);
    case PICKLE_MAKE_TEXT:
        return make_string(machine, PICKLE_TEXT, operands.number, made);
    case PICKLE_MAKE_BYTES:
        return make_string(machine, PICKLE_BYTES, operands.number, made);
    case PICKLE_MAKE_SKIPPED:
        return skip(machine, operands.number);
    case PICKLE_MAKE_TUPLE:
        return make_tuple(machine, operands, made);
    case PICKLE_MAKE_DICTIONARY:
        return make_dictionary(machine, operands, made);
    case PICKLE_MAKE_NAMED_GLOBAL:
        return make_named_global(machine, made);
    case PICKLE_MAKE_STACK_GLOBAL:
        *made = (struct pickle_value){PICKLE_GLOBAL, .word = operands.values[1].word};
        return true;
    case PICKLE_MAKE_INSTANCE:
        *made = (struct pickle_value){PICKLE_INSTANCE, .word = operands.values[0].word};
        return true;
    case PICKLE_MAKE_CALL_RESULT:
        *made = result_of_call(operands.values[0], operands.values[1]);
        return true;
    default:
        return true;
    }
}

static bool pop(struct machine *machine)
{
    if (reachable(machine) > 0)
        machine->stack.count--;
    else if (machine->marks.count > 0)
        machine->marks.count--;
    else
        return check_reachable(machine, 1);
    return true;
}

static bool act(struct machine *machine, enum pickle_action action, struct operands operands)
{
    struct pickle_value made = {.kind = PICKLE_OTHER};
    switch (action) {
    case PICKLE_UNKNOWN_OPCODE:
        return fail_opcode(machine, "is none of protocols 2 to 5");
    case PICKLE_IGNORE:
    case PICKLE_DROP:
        return true;
    case PICKLE_STOP:
        machine->has_stopped = true;
        return true;
    case PICKLE_MARK:
        return ARRAY_PUSH(&machine->marks, machine->stack.count) || fail_memory(machine->error);
    case PICKLE_POP:
        return pop(machine);
    case PICKLE_DUPLICATE:
        return check_reachable(machine, 1) && push(machine, *ARRAY_LAST(&machine->stack));
    case PICKLE_PUT:
        return put(machine, operands.number);
    case PICKLE_MEMOIZE:
        return put(machine, machine->memo_entries);
    case PICKLE_GET:
        return get(machine, operands.number);
    case PICKLE_SET_ITEMS:
        return check_reachable(machine, 1) && set_items(machine, *ARRAY_LAST(&machine->stack), operands);
    case PICKLE_BUILD:
        return check_reachable(machine, 1) && build(machine, *ARRAY_LAST(&machine->stack), operands.values[0]);
    default:
        return make_value(machine, action, operands, &made) && push(machine, made);
    }
}

static bool run(struct machine *machine)
{
    enum { FIRST_STACK_SIZE = 256 };
    if (!ARRAY_RESERVE(&machine->stack, FIRST_STACK_SIZE))
        return fail_memory(machine->error);
    while (!machine->has_stopped) {
        machine->opcode_offset = window_offset(&machine->window);
        if (!need(machine, 1) || !check_memory(machine, machine->memo.count))
            return false;
        struct pickle_opcode opcode = pickle_opcodes[*machine->window.at++];
        struct operands operands = {.values = machine->stack.items};
        if (!take_operands(machine, opcode, &operands) || !act(machine, opcode.action, operands))
            return false;
    }
    return true;
}

bool pickle_read(struct input input, const struct pickle_visitor *visitor, bool *is_cut, tks_error *error)
{
    struct machine machine = {.visitor = visitor, .error = error};
    bool ok = window_open(&machine.window, input, error) && run(&machine);
    *is_cut = machine.is_cut;
    window_close(&machine.window);
    free(machine.stack.items);
    free(machine.memo.items);
    free(machine.marks.items);
    arena_free(&machine.arena);
    return ok;
}

bool pickle_is_bytes(struct pickle_value value)
{
    return value.kind == PICKLE_BYTES || value.kind == PICKLE_LATIN_BYTES;
}

/* `*size` is that of the text, and then that of the bytes. */
static bool convert_to_latin(const char *name, char *text, char *bytes, size_t *size, tks_error *error)
{
    iconv_t converter = iconv_open("ISO-8859-1", "UTF-8");
    if ((intptr_t)converter == -1)
        return errno == ENOMEM ? fail_memory(error) : fail_errno(error, "convert the Latin-1 text in", name);
    size_t left = *size, room = *size;
    iconv(converter, &text, &left, &bytes, &room);
    iconv_close(converter);
    *size -= room;
    return left == 0 ||
           fail(error, TKS_ERROR_INPUT, "%s is damaged: it spells bytes as text that is not Latin-1", name);
}

bool pickle_bytes(struct input_reader *reader, struct pickle_value value, struct arena *arena, struct input *bytes,
                  tks_error *error)
{
    const char *name = reader->input.name;
    *bytes = input_of_part(name, reader->input, value.offset, value.size);
    if (value.kind == PICKLE_BYTES || value.size == 0)
        return true;
    size_t size = size_clamped(value.size);
    char *text = malloc(size), *converted = arena_alloc(arena, size);
    bool ok = text && converted ? input_read_exactly(reader, text, size, value.offset, error) : fail_memory(error);
    ok = ok && convert_to_latin(name, text, converted, &size, error);
    free(text);
    *bytes = input_of_memory(name, converted, size);
    return ok;
}
