#include "gpu/code/help/phrases.h"

#include "base/array.h"
#include "base/text.h"
#include "gpu/code/operands.h"
#include "gpu/code/work.h"

#include <stdio.h>

/* A list ends with a row without a word. */
struct meaning {
    const char *word, *phrase;
};

static const struct meaning types[] = {
    {"f16", "16-bit floats"},
    {"f32", "32-bit floats"},
    {"f64", "64-bit floats"},
    {"bf16", "bfloat16 values"},
    {"xf32", "32-bit floats cut to 10 bits of mantissa"},
    {"fp8", "8-bit floats (E4M3)"},
    {"bf8", "8-bit floats (E5M2)"},
    {"fp6", "6-bit floats (E2M3)"},
    {"bf6", "6-bit floats (E3M2)"},
    {"fp4", "4-bit floats"},
    {"f8f6f4", "8-, 6- or 4-bit floats"},
    {"i4", "signed 4-bit integers"},
    {"i8", "signed 8-bit integers"},
    {"i16", "signed 16-bit integers"},
    {"i24", "signed 24-bit integers"},
    {"i32", "signed 32-bit integers"},
    {"i64", "signed 64-bit integers"},
    {"u4", "unsigned 4-bit integers"},
    {"u8", "unsigned 8-bit integers"},
    {"u16", "unsigned 16-bit integers"},
    {"u24", "unsigned 24-bit integers"},
    {"u32", "unsigned 32-bit integers"},
    {"u64", "unsigned 64-bit integers"},
    {"iu4", "signed or unsigned 4-bit integers"},
    {"iu8", "signed or unsigned 8-bit integers"},
    {"b16", "16-bit values"},
    {"b32", "32-bit values"},
    {"b64", "64-bit values"},
    {0},
};

static const struct meaning relations[] = {
    {"eq", "A = B"},
    {"ne", "A differs from B"},
    {"lt", "A < B"},
    {"le", "A <= B"},
    {"gt", "A > B"},
    {"ge", "A >= B"},
    {"lg", "A is less or greater than B"},
    {"neq", "A differs from B or either is NaN"},
    {"nlg", "A = B or either is NaN"},
    {"nlt", "A >= B or either is NaN"},
    {"nle", "A > B or either is NaN"},
    {"ngt", "A <= B or either is NaN"},
    {"nge", "A < B or either is NaN"},
    {"o", "neither A nor B is NaN"},
    {"u", "A or B is NaN"},
    {"f", "a test that is always false holds"},
    {"t", "a test that is always true holds"},
    {"tru", "a test that is always true holds"},
    {0},
};

static const struct meaning memories[] = {
    {"global", "global memory"},
    {"buffer", "a buffer, by an offset that is checked against its descriptor"},
    {"flat", "a generic address, which can lie in global memory, LDS or scratch"},
    {"scratch", "its private scratch memory, which holds spills and stack arrays"},
    {0},
};

static const char *meaning_of(const struct meaning *list, const char *word, size_t length)
{
    for (; list->word; list++)
        if (strlen(list->word) == length && strncmp(list->word, word, length) == 0)
            return list->phrase;
    return NULL;
}

/* That of the first or the last of the mnemonic's words that the list has. */
static const char *find_word(const struct meaning *list, const char *mnemonic, bool takes_last)
{
    const char *found = NULL;
    for (const char *word = mnemonic; *word && (takes_last || !found);) {
        /* Older matrix instructions run their shape and their type together. */
        if (*word >= '0' && *word <= '9')
            word += strspn(word, "0123456789x");
        size_t length = strcspn(word, "_");
        const char *phrase = meaning_of(list, word, length);
        found = phrase ? phrase : found;
        word += length + (word[length] == '_');
    }
    return found;
}

static const char *input_type(const char *mnemonic)
{
    if (strstr(mnemonic, "_fp8_bf8"))
        return "8-bit floats (E4M3 in A, E5M2 in B)";
    if (strstr(mnemonic, "_bf8_fp8"))
        return "8-bit floats (E5M2 in A, E4M3 in B)";
    return find_word(types, mnemonic, true);
}

static unsigned bytes_of(const char *mnemonic)
{
    static const struct {
        const char *part;
        unsigned bytes;
    } scalar_widths[] = {{"dwordx16", 64}, {"_b512", 64}, {"dwordx8", 32}, {"_b256", 32}};
    for (size_t i = 0; i < COUNT_OF(scalar_widths); i++)
        if (strstr(mnemonic, scalar_widths[i].part))
            return scalar_widths[i].bytes;
    return text_starts(mnemonic, "s_") ? amdgpu_named_width(mnemonic) : amdgpu_work_of(mnemonic).bytes;
}

static bool write_shape(const char *mnemonic, char *phrase)
{
    const char *at = mnemonic + strcspn(mnemonic, "x");
    while (at > mnemonic && at[-1] != '_')
        at--;
    unsigned long sizes[3];
    char *end;
    for (size_t i = 0; i < COUNT_OF(sizes); i++, at = end + (*end == 'x')) {
        sizes[i] = strtoul(at, &end, 10);
        if (sizes[i] == 0 || sizes[i] > UINT16_MAX)
            return false;
    }
    unsigned long blocks = *at == '_' ? strtoul(at + 1, &end, 10) : 0;
    int length = snprintf(phrase, AMDGPU_MAX_PHRASE, "D (%lux%lu) = A (%lux%lu) * B (%lux%lu) + C", sizes[0], sizes[1],
                          sizes[0], sizes[2], sizes[2], sizes[1]);
    if (blocks > 0 && *end == 'b')
        snprintf(phrase + length, AMDGPU_MAX_PHRASE - (size_t)length, ", for %lu separate blocks", blocks);
    return true;
}

bool amdgpu_phrase_for(const char *mark, const char *mnemonic, char phrase[AMDGPU_MAX_PHRASE])
{
    if (text_starts(mark, "{shape}"))
        return write_shape(mnemonic, phrase);
    if (text_starts(mark, "{bytes}")) {
        unsigned bytes = bytes_of(mnemonic);
        snprintf(phrase, AMDGPU_MAX_PHRASE, "%u byte%s", bytes, bytes == 1 ? "" : "s");
        return bytes > 0;
    }
    const char *found = NULL;
    if (text_starts(mark, "{in}"))
        found = input_type(mnemonic);
    else if (text_starts(mark, "{out}"))
        found = find_word(types, mnemonic, false);
    else if (text_starts(mark, "{is}"))
        found = find_word(relations, mnemonic, false);
    else if (text_starts(mark, "{from}"))
        found = find_word(memories, mnemonic, false);
    snprintf(phrase, AMDGPU_MAX_PHRASE, "%s", found ? found : "");
    return found != NULL;
}
