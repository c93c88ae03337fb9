#include "gpu/code/register_names.h"

#include "base/array.h"
#include "base/text.h"

#include <ctype.h>

enum { FILE_SIZE = 1 << 20 };

static const struct register_file {
    const char *name;
    enum { NUMBERED, PAIR, SINGLE } form;
} files[] = {{"v", NUMBERED}, {"s", NUMBERED}, {"a", NUMBERED}, {"ttmp", NUMBERED},
             {"vcc", PAIR},   {"exec", PAIR},  {"scc", SINGLE}, {"m0", SINGLE}};

unsigned amdgpu_register_slot(uint32_t number)
{
    enum { SLOTS_IN_FILE = AMDGPU_REGISTER_SLOTS / COUNT_OF(files) };
    return number / FILE_SIZE * SLOTS_IN_FILE + MIN(number % FILE_SIZE, SLOTS_IN_FILE - 1);
}

unsigned amdgpu_register_in_file(uint32_t number)
{
    return number % FILE_SIZE;
}

static bool is_in_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

/* These return the end of what they read, or NULL. */
static const char *read_number(const char *at, uint32_t *number)
{
    const char *start = at;
    for (*number = 0; isdigit((unsigned char)*at); at++)
        *number = MIN(*number * 10 + (uint32_t)(*at - '0'), FILE_SIZE - 1);
    return at > start ? at : NULL;
}

/* "7", "[7]" or "[7:10]". */
static const char *read_numbers(const char *at, struct amdgpu_register_name *name)
{
    bool has_brackets = *at == '[';
    at = read_number(at + has_brackets, &name->first);
    name->last = name->first;
    if (!at || !has_brackets)
        return at;
    at = *at == ':' ? read_number(at + 1, &name->last) : at;
    return at && *at == ']' ? at + 1 : NULL;
}

static const char *read_name(const char *at, const struct register_file *file, struct amdgpu_register_name *name)
{
    if (!text_starts(at, file->name))
        return NULL;
    at += strlen(file->name);
    if (file->form == NUMBERED)
        return read_numbers(at, name);
    bool is_low = file->form == PAIR && text_starts(at, "_lo"), is_high = file->form == PAIR && text_starts(at, "_hi");
    name->first = is_high;
    name->last = file->form == PAIR && !is_low;
    return is_low || is_high ? at + strlen("_lo") : at;
}

bool amdgpu_next_register(const char *text, struct amdgpu_register_name *name)
{
    for (const char *at = text + name->start + name->length; *at; at++) {
        name->operand += *at == ',' || text_starts(at, "::");
        if (at > text && (is_in_word(at[-1]) || at[-1] == '.'))
            continue;
        for (uint32_t file = 0; file < COUNT_OF(files); file++) {
            const char *end = read_name(at, &files[file], name);
            if (!end || is_in_word(*end))
                continue;
            *name = (struct amdgpu_register_name){(size_t)(at - text), (size_t)(end - at), name->operand,
                                                  file * FILE_SIZE + name->first, file * FILE_SIZE + name->last};
            return true;
        }
    }
    return false;
}
