/* Where LLVM takes a word, the stand-in for refused words must have the size and kind that LLVM finds. */
#include "base/bytes.h"
#include "base/text.h"
#include "gpu/code/classify.h"
#include "gpu/code/elf/fault_guard.h"
#include "gpu/code/elf/llvm_library.h"

#include <stdio.h>

#include "unit.h"

enum { WORDS = 6, TRIES = 100000, LEAST_ACCEPTED = TRIES / 10 };

/* Sparse words, since LLVM refuses most fields that an instruction does not use unless they are zero. */
static void make_words(uint64_t *seed, uint32_t words[WORDS])
{
    static const uint32_t operands[] = {255, 254, 250, 249, 233, 234};
    for (size_t i = 0; i < WORDS; i++) {
        uint32_t choice = unit_random(seed), word = unit_random(seed);
        for (unsigned thinning = choice % 4; thinning > 0; thinning--)
            word &= unit_random(seed);
        if (choice / 4 % 4 == 0)
            word = (word & ~0x1ffu) | operands[choice / 16 % COUNT_OF(operands)];
        words[i] = word;
    }
    words[0] = (words[0] & 0xffff) | unit_random(seed) << 16;
    if (unit_random(seed) % 4)
        words[0] |= unit_random(seed) % 3 ? 0xc0000000 : 0x80000000;
}

/* The class that stitching treats a class like. No stand-in can know a branch's target or a barrier. */
static unsigned plain_class(const char *text)
{
    unsigned class = amdgpu_classify(text).class;
    if (class == AMDGPU_MOV64)
        return AMDGPU_VALU;
    return class == AMDGPU_MEMTIME ? AMDGPU_SMEM : class;
}

static bool has_rule_of_its_own(const char *text)
{
    static const char *const prefixes[] = {"s_branch", "s_cbranch", "s_barrier", "ds_bvh", "image_bvh"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts(text, prefixes[i]))
            return true;
    return false;
}

/* LLVM decodes some words that its assembler and the manuals forbid. */
static bool only_llvm_takes(enum amdgpu_isa isa, const uint32_t words[WORDS], const char *text)
{
    bool is_long_vector = words[0] >> 31 && text_starts(text, "v_");
    bool has_source[2] = {false, false}; /* 254 and 255, the two literals */
    for (unsigned low = 0; low < 27; low += 9)
        for (unsigned k = 0; k < 2; k++)
            has_source[k] |= bits(words[1], low, low + 8) == 254 + k || bits(words[0], 0, 8) == 254 + k;
    bool takes_no_literal = isa == AMDGPU_GFX9 || words[0] >> 24 == 0xcf || strstr(text, "_dpp");
    return strstr(text, "nvalid") || strstr(text, "v_nop") || strstr(text, "v_mfma_ld_scale") ||
           (isa == AMDGPU_GFX10 && text_starts(text, "v_interp")) ||
           (is_long_vector && takes_no_literal && has_source[1]) ||
           (is_long_vector && isa == AMDGPU_GFX1250 && has_source[0]) ||
           (isa <= AMDGPU_GFX11 && strstr(text, "buffer_") && words[1] >> 24 == 255) ||
           (isa > AMDGPU_GFX9 && words[0] >> 24 == 0xd3 && text_starts(text, "v_fma_mix"));
}

static void compare_with_llvm(void **state)
{
    const struct amdgpu_chip *chip = amdgpu_chip_by_name(*state);
    struct llvm_library *llvm = llvm_library_open(NULL, chip, NULL);
    assert_non_null(llvm);
    fault_guard_begin();
    uint64_t seed = 1;
    unsigned accepted = 0, differences = 0;
    for (unsigned i = 0; i < TRIES; i++) {
        uint32_t words[WORDS];
        char theirs[AMDGPU_MAX_TEXT], ours[AMDGPU_MAX_TEXT];
        make_words(&seed, words);
        size_t size = llvm_library_decode(llvm, (const uint8_t *)words, sizeof words, 0, theirs);
        const char *text = size ? text_trim(theirs) : "";
        if (size == 0 || only_llvm_takes(chip->isa, words, text))
            continue;
        accepted++;
        if (amdgpu_describe_encoding(chip->isa, (const uint8_t *)words, sizeof words, ours) == size &&
            (plain_class(ours) == plain_class(text) || has_rule_of_its_own(text)))
            continue;
        differences++;
        fprintf(stderr, "%s: %s (%zu bytes) against %s\n", chip->name, text, size, ours);
    }
    fault_guard_end();
    llvm_library_close(llvm);
    assert_int_equal(differences, 0);
    assert_true(accepted > LEAST_ACCEPTED);
}

static void a_cut_instruction_takes_what_is_left(void **state)
{
    (void)state;
    char text[AMDGPU_MAX_TEXT];
    assert_int_equal(amdgpu_describe_encoding(AMDGPU_GFX12, (const uint8_t *)(uint32_t[]){0xee050000}, 4, text), 4);
    assert_string_equal(text, "global_unknown 0xee050000");
}

#define FOR_CHIP(chip) ((struct CMUnitTest){chip, compare_with_llvm, NULL, NULL, chip})

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOR_CHIP("gfx90a"),  FOR_CHIP("gfx942"),  FOR_CHIP("gfx950"),
        FOR_CHIP("gfx1030"), FOR_CHIP("gfx1100"), FOR_CHIP("gfx1151"),
        FOR_CHIP("gfx1201"), FOR_CHIP("gfx1250"), cmocka_unit_test(a_cut_instruction_takes_what_is_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
