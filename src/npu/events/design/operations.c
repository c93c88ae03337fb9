#include "npu/events/design/operations.h"

#include "base/text.h"

#include <ctype.h>

static bool is_word_letter(char letter)
{
    return isalnum((unsigned char)letter) || (letter && strchr("_.$%@#!-", letter));
}

static void skip_space_and_comments(struct mlir_cursor *cursor)
{
    for (;;) {
        cursor->at += strspn(cursor->at, " \t\r\n");
        if (!text_starts(cursor->at, "//"))
            return;
        cursor->at += strcspn(cursor->at, "\r\n");
    }
}

/* The length is 0 at punctuation, which the cursor has then passed. */
static mlir_token take_token(struct mlir_cursor *cursor)
{
    const char *start = cursor->at;
    if (*start == '"') {
        mlir_token quoted = {start + 1, strcspn(start + 1, "\"\r\n")};
        cursor->at = quoted.text + quoted.length;
        cursor->at += *cursor->at == '"';
        return quoted;
    }
    for (;;) {
        while (is_word_letter(*cursor->at))
            cursor->at++;
        if (!text_starts(cursor->at, "::"))
            break;
        /* Of CoreEventAIE2::LOCK_STALL, only the name counts. */
        start = cursor->at += 2;
    }
    mlir_token word = {start, (size_t)(cursor->at - start)};
    cursor->at += word.length == 0 && *cursor->at;
    return word;
}

static bool is_operation_name(mlir_token token)
{
    return isalpha((unsigned char)token.text[0]) && memchr(token.text, '.', token.length);
}

static void add_attribute(struct mlir_operation *operation, mlir_token key, mlir_token value)
{
    if (operation->attribute_count == MLIR_MAX_ATTRIBUTES)
        return;
    operation->attributes[operation->attribute_count].key = key;
    operation->attributes[operation->attribute_count++].value = value;
}

/* Reads up to the next operation's name, which stays in the cursor. */
static void take_rest(struct mlir_cursor *cursor, struct mlir_operation *operation)
{
    mlir_token key = {0};
    size_t argument_count = 0;
    bool is_type = false;
    cursor->next_name = (mlir_token){0};
    for (skip_space_and_comments(cursor); *cursor->at; skip_space_and_comments(cursor)) {
        char first = *cursor->at;
        mlir_token token = take_token(cursor);
        skip_space_and_comments(cursor);
        if (token.length == 0) {
            is_type = first == ':';
        } else if (is_operation_name(token)) {
            cursor->next_name = token;
            cursor->next_result = key;
            return;
        } else if (key.length > 0) {
            add_attribute(operation, key, token);
            key = (mlir_token){0};
        } else if (*cursor->at == '=') {
            key = token;
        } else if (!is_type && argument_count < MLIR_MAX_ARGUMENTS) {
            operation->arguments[argument_count++] = token;
        }
    }
}

bool mlir_next_operation(struct mlir_cursor *cursor, struct mlir_operation *operation)
{
    operation->name = cursor->next_name;
    operation->result = cursor->next_result;
    operation->attribute_count = 0;
    memset(operation->arguments, 0, sizeof operation->arguments);
    if (operation->name.length == 0 && !*cursor->at)
        return false;
    take_rest(cursor, operation);
    return true;
}

mlir_token mlir_attribute(const struct mlir_operation *operation, const char *key)
{
    for (size_t i = 0; i < operation->attribute_count; i++)
        if (span_is(operation->attributes[i].key, key))
            return operation->attributes[i].value;
    return (mlir_token){0};
}

bool mlir_number(mlir_token token, uint32_t *number)
{
    char text[24] = {0};
    if (token.length == 0 || token.length >= sizeof text)
        return false;
    memcpy(text, token.text, token.length);
    bool is_negative = text[0] == '-';
    uint64_t value;
    if (!text_to_u64(text + is_negative, &value) || value > UINT32_MAX)
        return false;
    *number = (uint32_t)(is_negative ? -value : value);
    return true;
}
