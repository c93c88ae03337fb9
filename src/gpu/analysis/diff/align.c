#include "gpu/analysis/diff/align.h"

#include "base/map.h"
#include "os/folder.h"

#include <ctype.h>
#include <string.h>

/* Larger problems are split first, so that time grows with the code and not with its square. */
enum { MAX_CELLS = 1 << 22, ANCHOR_LENGTH = 8 };

/* Hashes of what an instruction keeps from build to build. */
struct traits {
    uint64_t mnemonic;
    uint64_t shape; /* its text without the numbers of registers */
    uint64_t line;  /* 0 if it has none */
    bool in_main_loop;
    bool has_moved;
};

struct aligner {
    struct traits *traits[SIDES];
    uint32_t *partners[SIDES];
};

struct part {
    uint32_t begin[SIDES], end[SIDES];
};

static struct traits traits_of(const struct gpu_explanation *explanation, uint32_t row)
{
    const tks_gpu_instruction *instruction = explanation->rows.items[row].instruction;
    const char *text = instruction->text, *operands = text + strcspn(text, " ");
    size_t length = (size_t)(operands - text);
    /* The choice of encoding follows from the registers. */
    if (length > 4 && (memcmp(operands - 4, "_e32", 4) == 0 || memcmp(operands - 4, "_e64", 4) == 0))
        length -= 4;
    struct traits traits = {hash_bytes(0, text, length),
                            .in_main_loop = gpu_loop_holds(explanation, explanation->main_loop, row)};
    bool in_register = false;
    for (const char *at = operands; *at; at++) {
        in_register = at > operands && at[-1] == ' ' ? strchr("vsa", *at) != NULL : in_register;
        if (!in_register || !isdigit((unsigned char)*at))
            traits.shape = hash_bytes(traits.shape, at, 1);
    }
    if (instruction->source) {
        const char *file = path_name(instruction->source->file);
        traits.line = hash_bytes((uint64_t)instruction->source->line, file, strlen(file));
    }
    return traits;
}

static inline uint32_t likeness(const struct traits *a, const struct traits *b)
{
    return a->mnemonic != b->mnemonic
               ? 0
               : 2u + (a->shape == b->shape) + (a->line == b->line) + 2u * (a->in_main_loop == b->in_main_loop);
}

static void pair_up(struct aligner *aligner, uint32_t before, uint32_t after)
{
    aligner->partners[BEFORE][before] = after;
    aligner->partners[AFTER][after] = before;
}

/* The pairing in order with the most likeness. */
static bool align_exactly(struct aligner *aligner, struct part part)
{
    const struct traits *a = aligner->traits[BEFORE] + part.begin[BEFORE],
                        *b = aligner->traits[AFTER] + part.begin[AFTER];
    uint32_t height = part.end[BEFORE] - part.begin[BEFORE], width = part.end[AFTER] - part.begin[AFTER];
    size_t stride = (size_t)width + 1;
    uint32_t *best = calloc(((size_t)height + 1) * stride, sizeof *best);
    if (!best)
        return false;
    for (uint32_t i = height; i-- > 0;) {
        uint32_t *here = best + i * stride, *below = here + stride;
        for (uint32_t k = width; k-- > 0;)
            here[k] = MAX(MAX(below[k], below[k + 1] + likeness(&a[i], &b[k])), here[k + 1]);
    }
    for (uint32_t i = 0, k = 0; i < height && k < width;) {
        const uint32_t *here = best + i * stride + k;
        if (a[i].mnemonic == b[k].mnemonic && *here == here[stride + 1] + likeness(&a[i], &b[k]))
            pair_up(aligner, part.begin[BEFORE] + i++, part.begin[AFTER] + k++);
        else if (*here == here[stride])
            i++;
        else
            k++;
    }
    free(best);
    return true;
}

static uint64_t sequence_at(const struct traits *traits)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < ANCHOR_LENGTH; i++)
        hash = hash * 1000003 + traits[i].mnemonic + traits[i].shape;
    return hash;
}

struct sighting {
    uint32_t counts[SIDES], at[SIDES];
};

/* NULL when memory runs out. */
static struct sighting *sighting_of(struct map *sequences, uint64_t sequence)
{
    struct map_entry *entry = map_put(sequences, &sequence, sizeof sequence);
    if (!entry)
        return NULL;
    if (!entry->value)
        entry->value = arena_alloc(&sequences->keys, sizeof(struct sighting));
    return entry->value;
}

static bool count_sequences(const struct aligner *aligner, struct part part, struct map *sequences)
{
    for (enum gpu_side side = 0; side < SIDES; side++) {
        for (uint32_t at = part.begin[side]; at + ANCHOR_LENGTH <= part.end[side]; at++) {
            struct sighting *sighting = sighting_of(sequences, sequence_at(&aligner->traits[side][at]));
            if (!sighting)
                return false;
            sighting->counts[side]++;
            sighting->at[side] = at;
        }
    }
    return true;
}

/* Moves `cut` from the middle to the nearest sequence of instructions that each side has just once. */
static bool find_anchor(const struct aligner *aligner, struct part part, uint32_t cut[SIDES])
{
    struct map sequences = {0};
    bool ok = count_sequences(aligner, part, &sequences);
    uint32_t middle = cut[BEFORE], reach = (part.end[BEFORE] - part.begin[BEFORE]) / 4;
    for (uint32_t step = 0; ok && step < 2 * reach && reach >= ANCHOR_LENGTH; step++) {
        uint32_t at = step % 2 ? middle - step / 2 - 1 : middle + step / 2;
        const struct sighting *sighting =
            map_get(&sequences, &(uint64_t){sequence_at(&aligner->traits[BEFORE][at])}, sizeof(uint64_t));
        if (sighting && sighting->counts[BEFORE] == 1 && sighting->counts[AFTER] == 1) {
            memcpy(cut, sighting->at, sizeof sighting->at);
            break;
        }
    }
    map_free(&sequences);
    return ok;
}

static bool is_alike(const struct aligner *aligner, uint32_t before, uint32_t after)
{
    const struct traits *a = &aligner->traits[BEFORE][before];
    return likeness(a, &aligner->traits[AFTER][after]) == likeness(a, a);
}

static bool align_part(struct aligner *aligner, struct part part)
{
    uint32_t *begin = part.begin, *end = part.end;
    while (begin[BEFORE] < end[BEFORE] && begin[AFTER] < end[AFTER] && is_alike(aligner, begin[BEFORE], begin[AFTER]))
        pair_up(aligner, begin[BEFORE]++, begin[AFTER]++);
    while (begin[BEFORE] < end[BEFORE] && begin[AFTER] < end[AFTER] &&
           is_alike(aligner, end[BEFORE] - 1, end[AFTER] - 1))
        pair_up(aligner, --end[BEFORE], --end[AFTER]);
    if ((uint64_t)(end[BEFORE] - begin[BEFORE]) * (end[AFTER] - begin[AFTER]) <= MAX_CELLS)
        return align_exactly(aligner, part);
    uint32_t cut[SIDES] = {(begin[BEFORE] + end[BEFORE]) / 2, (begin[AFTER] + end[AFTER]) / 2};
    return find_anchor(aligner, part, cut) &&
           align_part(aligner, (struct part){{begin[BEFORE], begin[AFTER]}, {cut[BEFORE], cut[AFTER]}}) &&
           align_part(aligner, (struct part){{cut[BEFORE], cut[AFTER]}, {end[BEFORE], end[AFTER]}});
}

static uint32_t *waiting_list(struct map *lists, const struct traits *traits, bool by_line)
{
    uint64_t key[] = {traits->mnemonic, traits->shape, by_line ? traits->line : 0, traits->in_main_loop};
    return map_index(lists, key, sizeof key);
}

/* Pairs what is left and alike, in its own order: the compiler has scheduled it elsewhere. */
static bool pair_moved(struct aligner *aligner, const uint32_t counts[SIDES], bool by_line)
{
    struct map lists = {0};
    uint32_t *next = calloc(counts[BEFORE] + 1, sizeof *next);
    bool ok = next != NULL;
    for (uint32_t row = counts[BEFORE]; ok && row-- > 0;) {
        if (aligner->partners[BEFORE][row] != GPU_NONE)
            continue;
        uint32_t *first = waiting_list(&lists, &aligner->traits[BEFORE][row], by_line);
        ok = first != NULL;
        if (ok) {
            next[row] = *first;
            *first = row;
        }
    }
    for (uint32_t row = 0; ok && row < counts[AFTER]; row++) {
        if (aligner->partners[AFTER][row] != GPU_NONE)
            continue;
        uint32_t *first = waiting_list(&lists, &aligner->traits[AFTER][row], by_line);
        ok = first != NULL;
        if (ok && *first != GPU_NONE) {
            pair_up(aligner, *first, row);
            aligner->traits[BEFORE][*first].has_moved = aligner->traits[AFTER][row].has_moved = true;
            *first = next[*first];
        }
    }
    free(next);
    map_free(&lists);
    return ok;
}

static bool list_pairs(const struct aligner *aligner, const uint32_t counts[SIDES], gpu_pairs *pairs)
{
    bool ok = true;
    for (uint32_t before = 0, after = 0; ok && (before < counts[BEFORE] || after < counts[AFTER]);) {
        if (before < counts[BEFORE] && aligner->traits[BEFORE][before].has_moved) {
            before++;
        } else if (before < counts[BEFORE] && aligner->partners[BEFORE][before] == GPU_NONE) {
            ok = ARRAY_PUSH(pairs, (struct gpu_pair){.rows = {before, GPU_NONE}});
            before++;
        } else {
            struct gpu_pair pair = {{aligner->partners[AFTER][after], after}, aligner->traits[AFTER][after].has_moved};
            ok = ARRAY_PUSH(pairs, pair);
            before += pair.rows[BEFORE] == before;
            after++;
        }
    }
    return ok;
}

/* The rows without an instruction come last, and are left out of `count`. */
static bool describe_side(struct aligner *aligner, enum gpu_side side, const struct gpu_explanation *explanation,
                          uint32_t *count)
{
    aligner->traits[side] = calloc(explanation->rows.count + 1, sizeof(struct traits));
    aligner->partners[side] = calloc(explanation->rows.count + 1, sizeof(uint32_t));
    if (!aligner->traits[side] || !aligner->partners[side])
        return false;
    uint32_t row = 0;
    for (; row < explanation->rows.count && explanation->rows.items[row].instruction; row++) {
        aligner->traits[side][row] = traits_of(explanation, row);
        aligner->partners[side][row] = GPU_NONE;
    }
    *count = row;
    return true;
}

static bool align_sides(struct aligner *aligner, const struct gpu_explanation *const sides[SIDES], gpu_pairs *pairs)
{
    struct part all = {0};
    for (enum gpu_side side = 0; side < SIDES; side++)
        if (!describe_side(aligner, side, sides[side], &all.end[side]))
            return false;
    if (!align_part(aligner, all))
        return false;
    /* What has moved pairs within its source line first. */
    if (!pair_moved(aligner, all.end, true) || !pair_moved(aligner, all.end, false))
        return false;
    return list_pairs(aligner, all.end, pairs);
}

bool gpu_align(const struct gpu_explanation *const sides[SIDES], gpu_pairs *pairs)
{
    struct aligner aligner = {0};
    bool ok = align_sides(&aligner, sides, pairs);
    for (enum gpu_side side = 0; side < SIDES; side++) {
        free(aligner.traits[side]);
        free(aligner.partners[side]);
    }
    return ok;
}
