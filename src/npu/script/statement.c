/* The statements in a probe's body. */
#include "npu/script/script.h"

#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <strings.h>

#define WORD_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

enum { MAX_ARGUMENTS = 3, MAX_BUFFER_WORDS = 1 << 24, MAX_ACTION_NAME = 24, HOST_ADDRESS_WORDS = 2 };

enum { MAX_BLOCK_STATEMENTS = 4096, MAX_STATEMENTS = 1 << 21, MAX_STEPS = 1 << 26 };

enum result { NO_RESULT, SCALAR, SERIES, BLOCK };

/* Arguments: x is hexadecimal even without 0x, v is that or half of a buffer's address, n follows C's rules, o is an
 * n that counts bytes of whole words, and b names a buffer. */
static const struct form {
    const char *name, *arguments;
    enum aie_action action;
    enum result result;
    uint32_t slots; /* for each value */
    const char *usage;
} forms[] = {
    {"read_reg", "x", AIE_DO_READ_REG, SCALAR, 1, "write v = read_reg(0xADDRESS)"},
    {"write_reg", "xx", AIE_DO_WRITE_REG, NO_RESULT, 0, "write write_reg(0xADDRESS, 0xVALUE)"},
    {"mask_write_reg", "xxv", AIE_DO_MASK_WRITE, NO_RESULT, 0, "write mask_write_reg(0xADDRESS, 0xMASK, 0xVALUE)"},
    {"mask_poll32", "xnn", AIE_DO_POLL, NO_RESULT, 0, "write mask_poll32(0xADDRESS, MASK, VALUE)"},
    {"timestamp", "", AIE_DO_TIMESTAMP, SCALAR, 2, "write v = timestamp()"},
    {"timestamp32", "", AIE_DO_TIMESTAMP32, SCALAR, 1, "write v = timestamp32()"},
    {"host_timestamp", "", AIE_DO_HOST_TIMESTAMP, SCALAR, 2, "write v = host_timestamp()"},
    {"timestamps", "", AIE_DO_TIMESTAMPS, SERIES, 2, "write v[N] = timestamps()"},
    {"timestamps32", "", AIE_DO_TIMESTAMPS32, SERIES, 1, "write v[N] = timestamps32()"},
    {"host_timestamps", "", AIE_DO_HOST_TIMESTAMPS, SERIES, 2, "write v[N] = host_timestamps()"},
    {"read_mem", "xn", AIE_DO_READ_MEM, BLOCK, 0, "write v = read_mem(0xADDRESS, WORDS)"},
    {"write_mem", "xnb", AIE_DO_WRITE_MEM, NO_RESULT, 0, "write write_mem(0xADDRESS, WORDS, BUFFER)"},
    {"read_handshake", "o", AIE_DO_READ_HANDSHAKE, SCALAR, 1, "write v = read_handshake(OFFSET), a multiple of 4"},
    {"write_handshake", "ox", AIE_DO_WRITE_HANDSHAKE, NO_RESULT, 0,
     "write write_handshake(OFFSET, 0xVALUE), with a multiple of 4"},
    {"sleep", "n", AIE_DO_SLEEP, NO_RESULT, 0, "write sleep(N)"},
    {"count", "", AIE_DO_COUNT, SCALAR, 1, "write v = count()"},
    {"break", "", AIE_DO_BREAK, NO_RESULT, 0, "write break()"},
    {"opcode", "", AIE_DO_SAMPLE, BLOCK, 0, "write v = opcode() in a profile probe"},
};

/* "target = name(arguments) tail" */
struct call {
    char *target, *name, *arguments, *tail;
};

static bool has_room(struct aie_script *script, const struct aie_block *block, uint32_t line)
{
    script->steps += block->probe_count;
    if (block->statement_count < MAX_BLOCK_STATEMENTS && script->statements.count < MAX_STATEMENTS &&
        script->steps <= MAX_STEPS)
        return true;
    aie_find(script, TKS_AIE_FATAL, line, "PROBE_TOO_BIG", "shorten the bodies, or narrow the ranges",
             "the statements pass the limit of %d in a body, %d in the text or %d over all probes; the rest of the "
             "script is not read",
             MAX_BLOCK_STATEMENTS, MAX_STATEMENTS, MAX_STEPS);
    script->is_cut_off = true;
    return false;
}

void aie_add_statement(struct aie_script *script, struct aie_statement statement)
{
    struct aie_block *block = ARRAY_LAST(&script->blocks);
    if (!has_room(script, block, statement.line))
        return;
    bool is_scalar = statement.slots > 0 && statement.action != AIE_DO_TIMESTAMPS &&
                     statement.action != AIE_DO_TIMESTAMPS32 && statement.action != AIE_DO_HOST_TIMESTAMPS;
    statement.scalar = is_scalar ? block->scalar_count++ : AIE_NONE;
    statement.text = arena_string(&script->arena, statement.text);
    if (!statement.text || !ARRAY_PUSH(&script->statements, statement)) {
        script->out_of_memory = true;
        return;
    }
    block->statement_count++;
    block->words += statement.words;
}

static bool parse_number(const char *text, int base, uint64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoull(text, &end, base);
    return isxdigit((unsigned char)*text) && !*end && errno == 0;
}

static bool read_operand(struct aie_script *script, struct aie_statement *statement, char kind, const char *text)
{
    uint64_t value;
    bool is_hexadecimal = kind == 'x' || kind == 'v';
    if (!parse_number(text, is_hexadecimal ? 16 : 0, &value) || (kind == 'o' && value % 4 != 0))
        return false;
    if (value > UINT32_MAX)
        aie_find(script, TKS_AIE_WRONG, statement->line, "OVER_32_BITS",
                 "give 32 bits; an address is relative to the partition", "XRT cuts %s to 32 bits: 0x%08x", text,
                 (uint32_t)value);
    else if (is_hexadecimal && value > 9 && !text[strspn(text, "0123456789")])
        aie_find(
            script, TKS_AIE_WRONG, statement->line, "LOOKS_DECIMAL",
            arena_format(&script->arena, "write 0x%llx if it is decimal, or else 0x%s", strtoull(text, NULL, 10), text),
            "XRT reads %s as hexadecimal, which is %u", text, (uint32_t)value);
    statement->operands[statement->operand_count++] = (uint32_t)(kind == 'o' ? value / 4 : value);
    return true;
}

static void use_buffer(struct aie_script *script, struct aie_statement *statement, const char *name, size_t length)
{
    statement->buffer = map_get(&script->buffers, name, length);
    if (!statement->buffer)
        aie_find(script, TKS_AIE_FATAL, statement->line, "UNKNOWN_BUFFER", "declare it first, like buf[4] = {0}",
                 "XRT rejects the buffer `%.*s`, which is not declared", (int)MIN(length, 100), name);
}

static bool read_argument(struct aie_script *script, struct aie_statement *statement, char kind, const char *text)
{
    if (kind == 'v' && text_ends_any_case(text, ")"))
        statement->half = text_starts(text, "HIGH(&") ? AIE_HIGH : text_starts(text, "LOW(&") ? AIE_LOW : AIE_NO_HALF;
    if (statement->half) {
        const char *name = strchr(text, '&') + 1;
        use_buffer(script, statement, name, strlen(name) - 1);
    } else if (kind == 'b') {
        use_buffer(script, statement, text, strlen(text));
    } else {
        return read_operand(script, statement, kind, text);
    }
    return true;
}

/* Cuts "name[N]" down to the name. */
static bool split_length(char *text, uint32_t *length)
{
    char *opener = strchr(text, '['), *closer = strchr(text, ']');
    uint64_t value;
    if (!opener || !closer || closer[1] || opener == text)
        return false;
    *opener = *closer = '\0';
    bool ok = parse_number(text_trim(opener + 1), 0, &value) && value > 0 && value <= MAX_BUFFER_WORDS;
    *length = (uint32_t)value;
    return ok;
}

static bool read_action(struct aie_script *script, const struct form *form, struct call *call,
                        struct aie_statement *statement)
{
    uint32_t values = 1;
    if ((form->result == NO_RESULT) != !call->target ||
        (form->result == SERIES && !split_length(call->target, &values)))
        return false;
    if (call->target && (!*call->target || call->target[strspn(call->target, WORD_LETTERS)]))
        return false;
    if (form->result == SERIES)
        statement->operands[statement->operand_count++] = values;
    char *rest = text_trim(call->arguments);
    for (const char *kind = form->arguments; *kind; kind++) {
        char *argument = rest;
        rest += strcspn(rest, ",");
        if (*rest)
            *rest++ = '\0';
        if (!read_argument(script, statement, *kind, text_trim(argument)))
            return false;
    }
    statement->action = form->action;
    statement->slots = values * form->slots;
    statement->words = 1 + statement->operand_count + statement->slots + (statement->half != AIE_NO_HALF);
    if (form->action == AIE_DO_SAMPLE)
        statement->words = 0;
    if (form->action == AIE_DO_READ_MEM || form->action == AIE_DO_WRITE_MEM)
        statement->words += HOST_ADDRESS_WORDS;
    if (call->target && form->action == AIE_DO_READ_MEM)
        statement->buffer = map_get(&script->buffers, call->target, strlen(call->target));
    if (call->target)
        statement->variable = aie_script_keep(script, call->target);
    return !*rest;
}

static void check_action(struct aie_script *script, const struct aie_statement *statement)
{
    bool moves_memory = statement->action == AIE_DO_READ_MEM || statement->action == AIE_DO_WRITE_MEM;
    if (moves_memory && statement->buffer && statement->operands[1] > statement->buffer->length)
        aie_find(script, TKS_AIE_WRONG, statement->line, "BUFFER_TOO_SMALL", "make the buffer longer",
                 "this moves %u words, and the buffer has %u", statement->operands[1], statement->buffer->length);
    if (statement->action == AIE_DO_POLL)
        aie_find(script, TKS_AIE_DOUBTFUL, statement->line, "NEEDS_NEWER_XRT", "remove it, or use a later XRT",
                 "XRT 2.25 has no mask_poll32, and rejects the script");
    if (statement->action == AIE_DO_SAMPLE && ARRAY_LAST(&script->blocks)->type != AIE_PROFILE)
        aie_find(script, TKS_AIE_FATAL, statement->line, "SYNTAX", "move it to a profile probe",
                 "opcode() and printa() work only in a profile probe");
}

/* Edits that turn one short name into another, ignoring letter case. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t row[MAX_ACTION_NAME + 1], length = strlen(b);
    for (size_t k = 0; k <= MAX_ACTION_NAME; k++)
        row[k] = k;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t k = 1; k <= length; k++) {
            size_t replaced = diagonal + (tolower((unsigned char)*a) != b[k - 1]);
            diagonal = row[k];
            row[k] = MIN(replaced, MIN(row[k], row[k - 1]) + 1);
        }
    }
    return row[length];
}

static const struct form *nearest_form(const char *name, size_t *distance)
{
    const struct form *nearest = NULL;
    *distance = 0;
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (text_equal(name, forms[i].name))
            return &forms[i];
    *distance = SIZE_MAX;
    for (size_t i = 0; strlen(name) <= MAX_ACTION_NAME && i < COUNT_OF(forms); i++) {
        size_t edits = MAX(edit_distance(name, forms[i].name), 1);
        /* Short names get less slack, or Python's round() would be a misspelt count(). */
        if (edits < *distance && edits <= (strlen(forms[i].name) > 6 ? 2 : 1)) {
            nearest = &forms[i];
            *distance = edits;
        }
    }
    return nearest;
}

/* The parenthesis that closes this one, or else the text's end. */
static char *find_closer(char *opener)
{
    size_t depth = 0;
    char *at = opener;
    for (; *at; at++) {
        depth += *at == '(';
        depth -= *at == ')';
        if (depth == 0)
            break;
    }
    return at;
}

/* Fills as much of `call` as the text has. */
static void split_call(char *text, struct call *call)
{
    char *mark = text + strcspn(text, "=(");
    if (*mark == '=') {
        *mark = '\0';
        call->target = text_trim(text);
        text = text_trim(mark + 1);
    }
    char *opener = text + strspn(text, WORD_LETTERS);
    if (opener == text || *opener != '(')
        return;
    char *closer = find_closer(opener);
    *call = (struct call){call->target, text, opener + 1, *closer ? text_trim(closer + 1) : NULL};
    *opener = *closer = '\0';
}

/* XRT searches the whole statement for an action's name, so it also finds one in Python or in a string. */
static const struct form *hidden_action(const char *text, bool is_print)
{
    for (size_t i = 0; strchr(text, '(') && i < COUNT_OF(forms); i++) {
        enum aie_action action = forms[i].action;
        bool beats_print = action <= AIE_DO_TIMESTAMP32 || action == AIE_DO_MASK_WRITE ||
                           action == AIE_DO_HOST_TIMESTAMP || action == AIE_DO_HOST_TIMESTAMPS;
        char opening[MAX_ACTION_NAME + 2];
        snprintf(opening, sizeof opening, "%s(", forms[i].name);
        if ((beats_print || !is_print) && action != AIE_DO_POLL && strstr(text, opening))
            return &forms[i];
    }
    return NULL;
}

static void read_other(struct aie_script *script, const struct call *call, const struct form *nearest,
                       struct aie_statement *statement)
{
    const char *text = statement->text;
    bool is_print = strstr(text, "print(") != NULL;
    bool assigns = call->target && *call->target && !call->target[strspn(call->target, WORD_LETTERS)] &&
                   !text_ends_any_case(text, "=");
    const struct form *hidden = hidden_action(text, is_print);
    const char *spaced = assigns ? strchr(text, '=') + 1 : text;
    spaced += strspn(spaced, " \t");
    for (size_t i = 0; !nearest && !call->name && i < COUNT_OF(forms); i++) {
        const char *rest = text_starts(spaced, forms[i].name) ? spaced + strlen(forms[i].name) : "";
        nearest = rest[strspn(rest, " \t")] == '(' ? &forms[i] : NULL;
    }
    statement->action = is_print ? AIE_DO_PRINT : strstr(text, "printa(") ? AIE_DO_SAMPLE : AIE_DO_PYTHON;
    if (hidden)
        aie_find(script, TKS_AIE_WRONG, statement->line, "HIDDEN_ACTION",
                 "give the action a statement of its own, and put Python between @blockopen and @blockclose",
                 "XRT takes all of `%.100s` for a %s action", text, hidden->name);
    else if (statement->action == AIE_DO_PYTHON && !assigns)
        aie_find(script, TKS_AIE_FATAL, statement->line, "SYNTAX",
                 nearest ? nearest->usage
                         : "put Python between @blockopen and @blockclose, and comments on their own line",
                 "XRT rejects `%.100s`, which is no action, print or assignment", text);
    else if (statement->action == AIE_DO_PYTHON && nearest)
        aie_find(script, TKS_AIE_WRONG, statement->line, "MISSPELT_ACTION", nearest->usage,
                 "XRT takes `%.100s` for Python, so nothing is read", text);
}

static bool read_whole_action(struct aie_script *script, const struct form *form, struct call *call,
                              struct aie_statement *statement)
{
    bool ends_with_call = call->tail && !*call->tail;
    if (ends_with_call && read_action(script, form, call, statement))
        return true;
    bool has_comment = call->tail && *call->tail == '#';
    aie_find(script, TKS_AIE_FATAL, statement->line, "SYNTAX",
             has_comment ? "put the comment on a line of its own" : form->usage, "`%.100s` is not a valid %s action",
             statement->text, form->name);
    return false;
}

void aie_parse_statement(struct aie_script *script, uint32_t line, char *text)
{
    char *original = strdup(text);
    if (!original) {
        script->out_of_memory = true;
        return;
    }
    struct aie_statement statement = {.line = line, .text = original};
    struct call call = {0};
    size_t distance = SIZE_MAX;
    split_call(text, &call);
    const struct form *form = call.name ? nearest_form(call.name, &distance) : NULL;
    bool ok = true;
    if (!form || distance > 0)
        read_other(script, &call, form, &statement);
    else
        ok = read_whole_action(script, form, &call, &statement);
    if (ok) {
        check_action(script, &statement);
        aie_add_statement(script, statement);
    }
    free(original);
}

static bool read_values(struct aie_script *script, char *list, struct aie_buffer *buffer)
{
    size_t size = strlen(list), count = 0;
    if (size < 2 || list[0] != '[' || list[size - 1] != ']' || buffer->length > size)
        return false;
    list[size - 1] = '\0';
    uint32_t *words = arena_alloc(&script->arena, buffer->length * sizeof *words);
    script->out_of_memory |= !words;
    buffer->words = words;
    char *rest;
    for (char *item = strtok_r(list + 1, ",", &rest); words && item; item = strtok_r(NULL, ",", &rest)) {
        uint64_t value;
        item = text_trim(item);
        if (!*item)
            continue;
        if (count == buffer->length || !parse_number(item, 0, &value))
            return false;
        words[count++] = (uint32_t)value;
    }
    return count == buffer->length;
}

/* Cuts "name[N] = values" down to the name. */
static bool read_buffer(struct aie_script *script, char *text, struct aie_buffer *buffer)
{
    char *equals = strchr(text, '=');
    if (!equals)
        return false;
    *equals = '\0';
    char *values = text_trim(equals + 1);
    if (!split_length(text_trim(text), &buffer->length))
        return false;
    return text_equal(values, "{0}") || read_values(script, values, buffer);
}

void aie_parse_declaration(struct aie_script *script, uint32_t line, char *text)
{
    struct aie_buffer *buffer = arena_alloc(&script->arena, sizeof *buffer);
    if (!buffer) {
        script->out_of_memory = true;
        return;
    }
    if (!read_buffer(script, text, buffer)) {
        aie_find(script, TKS_AIE_FATAL, line, "SYNTAX", "write buf[N] = {0}, or buf[N] = [...] with exactly N numbers",
                 "XRT rejects this declaration of a buffer");
        return;
    }
    struct map_entry *entry = map_put(&script->buffers, text, strlen(text));
    if (entry)
        entry->value = buffer;
    script->out_of_memory |= !entry;
    aie_add_statement(script,
                      (struct aie_statement){.action = AIE_DO_DECLARE, .line = line, .text = "", .buffer = buffer});
}
