#include "gpu/code/registers/set.h"

#include "base/array.h"

#include <string.h>

static const uint64_t LOW_HALVES = 0x5555555555555555;

static const struct file {
    const char *name;
    unsigned first, end;
    bool is_numbered;
} files[] = {
    {"v", AMDGPU_V0, AMDGPU_A0, true},       {"a", AMDGPU_A0, AMDGPU_S0, true},
    {"s", AMDGPU_S0, AMDGPU_VCC, true},      {"vcc", AMDGPU_VCC, AMDGPU_TTMP0, false},
    {"ttmp", AMDGPU_TTMP0, AMDGPU_M0, true}, {"m0", AMDGPU_M0, AMDGPU_SCC, false},
    {"scc", AMDGPU_SCC, AMDGPU_EXEC, false}, {"exec", AMDGPU_EXEC, AMDGPU_REGISTER_COUNT, false},
};

amdgpu_parts amdgpu_parts_of(unsigned count, unsigned halves)
{
    uint64_t all = count >= AMDGPU_MAX_RUN ? UINT64_MAX : (UINT64_C(1) << 2 * count) - 1;
    return LOW_HALVES * halves & all;
}

/* Parts lie in one word of a set, and may reach into the next. */
struct placed {
    size_t word;
    uint64_t bits, next_bits;
};

static struct placed place(unsigned first, amdgpu_parts parts)
{
    unsigned shift = 2 * (first % AMDGPU_MAX_RUN);
    return (struct placed){first / AMDGPU_MAX_RUN, parts << shift, shift ? parts >> (64 - shift) : 0};
}

void amdgpu_set_add(struct amdgpu_register_set *set, unsigned first, amdgpu_parts parts)
{
    struct placed placed = place(first, parts);
    set->words[placed.word] |= placed.bits;
    if (placed.next_bits)
        set->words[placed.word + 1] |= placed.next_bits;
}

void amdgpu_set_remove(struct amdgpu_register_set *set, unsigned first, amdgpu_parts parts)
{
    struct placed placed = place(first, parts);
    set->words[placed.word] &= ~placed.bits;
    if (placed.next_bits)
        set->words[placed.word + 1] &= ~placed.next_bits;
}

bool amdgpu_set_has_any(const struct amdgpu_register_set *set, unsigned first, amdgpu_parts parts)
{
    struct placed placed = place(first, parts);
    if (set->words[placed.word] & placed.bits)
        return true;
    return placed.next_bits && (set->words[placed.word + 1] & placed.next_bits);
}

bool amdgpu_set_join(struct amdgpu_register_set *set, const struct amdgpu_register_set *added)
{
    uint64_t gained = 0;
    for (size_t i = 0; i < COUNT_OF(set->words); i++) {
        gained |= added->words[i] & ~set->words[i];
        set->words[i] |= added->words[i];
    }
    return gained != 0;
}

void amdgpu_set_intersect(struct amdgpu_register_set *set, const struct amdgpu_register_set *kept)
{
    for (size_t i = 0; i < COUNT_OF(set->words); i++)
        set->words[i] &= kept->words[i];
}

void amdgpu_set_fill(struct amdgpu_register_set *set)
{
    memset(set, 0xff, sizeof *set);
}

unsigned amdgpu_set_count(const struct amdgpu_register_set *set, unsigned first, unsigned end)
{
    unsigned count = 0;
    for (unsigned at = first; at < end; at += AMDGPU_MAX_RUN) {
        uint64_t word = set->words[at / AMDGPU_MAX_RUN];
        if (word)
            count += (unsigned)__builtin_popcountll((word | word >> 1) & amdgpu_parts_of(end - at, AMDGPU_LOW_HALF));
    }
    return count;
}

static unsigned halves_in(const struct amdgpu_register_set *set, unsigned number)
{
    return set->words[number / AMDGPU_MAX_RUN] >> 2 * (number % AMDGPU_MAX_RUN) & AMDGPU_BOTH_HALVES;
}

static void write_run(struct out *text, const struct file *file, unsigned first, unsigned end, unsigned halves)
{
    unsigned number = first - file->first;
    out_text(text, file->name);
    if (file->is_numbered && end - first > 1)
        out_format(text, "[%u:%u]", number, end - 1 - file->first);
    else if (file->is_numbered)
        out_format(text, "%u", number);
    else if (end - first < file->end - file->first)
        out_text(text, number == 0 ? "_lo" : "_hi");
    if (halves != AMDGPU_BOTH_HALVES)
        out_text(text, halves == AMDGPU_LOW_HALF ? ".l" : ".h");
}

void amdgpu_set_write(struct out *text, const struct amdgpu_register_set *set, unsigned first, unsigned end)
{
    const char *separator = "";
    for (const struct file *file = files; file < files + COUNT_OF(files); file++) {
        unsigned stop = MIN(end, file->end);
        for (unsigned at = MAX(first, file->first), after; at < stop; at = after) {
            unsigned halves = halves_in(set, at);
            after = at + 1;
            if (!halves)
                continue;
            while (halves == AMDGPU_BOTH_HALVES && after < stop && halves_in(set, after) == halves)
                after++;
            out_text(text, separator);
            write_run(text, file, at, after, halves);
            separator = ", ";
        }
    }
}

void amdgpu_parts_write(struct out *text, unsigned first, amdgpu_parts parts)
{
    struct amdgpu_register_set set = {0};
    amdgpu_set_add(&set, first, parts);
    amdgpu_set_write(text, &set, first, first + AMDGPU_MAX_RUN);
}
