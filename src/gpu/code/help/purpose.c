/* Finds a mnemonic in the lists of opcodes, and words what it does. */
#include "base/array.h"
#include "base/text.h"
#include "gpu/code/help/help.h"
#include "gpu/code/help/opcodes.h"
#include "gpu/code/help/phrases.h"
#include "gpu/code/operands.h"

#include <fnmatch.h>
#include <stdio.h>

enum { MAX_MNEMONIC = 80 };

/* The first whose prefix a mnemonic has decides. */
static const struct family {
    const char *prefix;
    const struct amdgpu_opcodes *lists[2];
    const char *kind;  /* for a mnemonic that the lists lack */
    const char *after; /* follows each purpose; may be NULL */
} families[] = {
    {"v_dual_",
     {amdgpu_vector_opcodes, amdgpu_arithmetic_opcodes},
     "Half of a dual vector instruction",
     "It is one of two operations that issue together."},
    {"v_pk_",
     {amdgpu_vector_opcodes, amdgpu_arithmetic_opcodes},
     "A packed vector instruction, which works on two values in each lane",
     "It does so for two packed values in each lane."},
    {"v_", {amdgpu_vector_opcodes, amdgpu_arithmetic_opcodes}, "A vector instruction, which works in each lane", NULL},
    {"s_", {amdgpu_scalar_opcodes, amdgpu_arithmetic_opcodes}, "A scalar instruction, run once for the wave", NULL},
    {"ds_", {amdgpu_lds_opcodes}, "An instruction for LDS, the memory that a workgroup shares", NULL},
    {"global_", {amdgpu_memory_opcodes}, "A vector memory instruction for global memory", NULL},
    {"buffer_", {amdgpu_memory_opcodes}, "A vector memory instruction that goes through a buffer descriptor", NULL},
    {"flat_", {amdgpu_memory_opcodes}, "A vector memory instruction with generic addresses", NULL},
    {"scratch_", {amdgpu_memory_opcodes}, "A vector memory instruction for each lane's private memory", NULL},
    {"", {amdgpu_other_opcodes}, "An instruction of no family that is known", NULL},
};

static bool matches(const char *patterns, const char *name)
{
    for (size_t length; *patterns; patterns += length + (patterns[length] == '|')) {
        char pattern[MAX_MNEMONIC];
        length = strcspn(patterns, "|");
        snprintf(pattern, sizeof pattern, "%.*s", (int)length, patterns);
        if (fnmatch(pattern, name, 0) == 0)
            return true;
    }
    return false;
}

static bool has_phrases(const char *purpose, const char *mnemonic)
{
    char phrase[AMDGPU_MAX_PHRASE];
    for (const char *mark = strchr(purpose, '{'); mark; mark = strchr(mark + 1, '{'))
        if (!amdgpu_phrase_for(mark, mnemonic, phrase))
            return false;
    return true;
}

static const char *find_purpose(const struct family *family, const char *mnemonic)
{
    for (size_t i = 0; i < COUNT_OF(family->lists); i++)
        for (const struct amdgpu_opcodes *row = family->lists[i]; row && row->patterns; row++)
            if (matches(row->patterns, mnemonic + strlen(family->prefix)) && has_phrases(row->purpose, mnemonic))
                return row->purpose;
    return NULL;
}

static void write_filled(struct out *out, const char *purpose, const char *mnemonic)
{
    for (const char *mark; (mark = strchr(purpose, '{')); purpose = strchr(mark, '}') + 1) {
        char phrase[AMDGPU_MAX_PHRASE];
        amdgpu_phrase_for(mark, mnemonic, phrase);
        out_bytes(out, purpose, (size_t)(mark - purpose));
        out_text(out, phrase);
    }
    out_text(out, purpose);
}

static void cut_encoding(char *mnemonic)
{
    static const char *const encodings[] = {"_dpp", "_sdwa", "_e32", "_e64"};
    for (size_t i = 0; i < COUNT_OF(encodings); i++)
        if (text_ends_any_case(mnemonic, encodings[i]))
            mnemonic[strlen(mnemonic) - strlen(encodings[i])] = '\0';
}

static void write_variant(struct out *out, const char *text)
{
    if (amdgpu_mnemonic_has(text, "_dpp"))
        out_text(out, " With DPP, A comes from another lane, as the modifiers say.");
    if (amdgpu_mnemonic_has(text, "_sdwa"))
        out_text(out, " With SDWA, the _sel modifiers pick a byte or a 16-bit word of each operand.");
    if (amdgpu_loads_into_lds(text) && !amdgpu_mnemonic_has(text, "_lds"))
        out_text(out, " With \"lds\", the data goes straight into LDS at the address in M0, and into no register.");
}

bool amdgpu_write_purpose(struct out *out, const char *text)
{
    char mnemonic[MAX_MNEMONIC];
    snprintf(mnemonic, sizeof mnemonic, "%.*s", (int)MIN(strcspn(text, " "), sizeof mnemonic - 1), text);
    cut_encoding(mnemonic);
    const struct family *family = families;
    while (!text_starts(mnemonic, family->prefix))
        family++;
    if (strstr(mnemonic, "_unknown")) {
        out_text(out, "The disassembler refused this encoding, so what it does is not known. The name gives its kind.");
        return false;
    }
    const char *purpose = find_purpose(family, mnemonic);
    if (!purpose) {
        out_format(out, "%s. What this opcode does is not known.",
                   amdgpu_is_matrix(text) ? "A matrix instruction, run by the whole wave" : family->kind);
        return false;
    }
    write_filled(out, purpose, mnemonic);
    if (family->after)
        out_format(out, " %s", family->after);
    write_variant(out, text);
    return true;
}
