#include "gpu/decode/rdna/scout.h"

#include "base/array.h"
#include "base/cpu.h"

#include <pthread.h>

enum { STEP_BITS = 12, STEP_COUNT = 1 << STEP_BITS };

/* What the next 12 bits say: any padding and short pauses, then at most one other token. */
struct rdna_step {
    rdna_mark advance;
    int16_t to_mark;    /* from after the step to that token's mark */
    uint16_t mark_size; /* 0 if it gets none */
};

/* Whether the lowest `known` bits of `word` tell all that a scout needs of the token there. */
static bool is_told(const struct rdna_shape *shapes, unsigned word, unsigned known)
{
    const struct rdna_shape *shape = &shapes[word & 0xff];
    if (known < 8)
        return known > 0 && shape->kind == RDNA_NOP && shape->bits <= known;
    return shape->is_awkward || (uint32_t)shape->delta_mask << shape->delta_shift < 1u << known;
}

static struct rdna_step step_for(const struct rdna_shape *shapes, unsigned word)
{
    struct rdna_step step = {0};
    for (unsigned used = 0; used < STEP_BITS && is_told(shapes, word >> used, STEP_BITS - used) && !step.mark_size;) {
        const struct rdna_shape *shape = &shapes[word >> used & 0xff];
        step.advance += shape->bits / 4u;
        step.advance += shape->is_awkward ? 0 : rdna_token_cycles(shape, word >> used) << RDNA_MARK_CYCLES_LOW;
        step.to_mark = (int16_t)(shape->is_awkward * RDNA_MARK_AWKWARD - shape->bits / 4);
        step.mark_size = shape->is_kept || shape->is_awkward ? sizeof(rdna_mark) : 0;
        used += shape->bits;
    }
    return step;
}

const struct rdna_step *rdna_steps(enum amdgpu_isa isa)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct rdna_step steps_by_isa[AMDGPU_ISA_COUNT][STEP_COUNT];
    struct rdna_step *steps = steps_by_isa[isa];
    const struct rdna_shape *shapes = rdna_shapes(isa);
    pthread_mutex_lock(&lock);
    for (unsigned word = 0; !steps[STEP_COUNT - 1].advance; word++)
        steps[word] = step_for(shapes, word);
    pthread_mutex_unlock(&lock);
    return steps;
}

struct scout {
    size_t place; /* as a mark */
    char *next_mark;
    size_t end;
    struct rdna_trail *trail;
};

/* The first 12 bits at each nibble, so that a step need not shift. */
static ALWAYS_INLINE void spread(const uint8_t *restrict bytes, size_t size, uint16_t *restrict words)
{
    for (size_t i = 0; i < size; i++) {
        uint16_t two = (uint16_t)(bytes[i] | bytes[i + 1] << 8);
        words[2 * i] = two & (STEP_COUNT - 1);
        words[2 * i + 1] = two >> 4;
    }
}

/* False if the scout is at its end. */
static ALWAYS_INLINE bool advance(const struct rdna_step *steps, const uint16_t *words, size_t *place, char **next_mark,
                                  size_t end)
{
    size_t nibble = (uint16_t)*place;
    if (UNLIKELY(nibble >= end))
        return false;
    const struct rdna_step *step = &steps[words[nibble]];
    size_t mark_size = step->mark_size;
    *place += step->advance;
    rdna_mark mark = (rdna_mark)((ptrdiff_t)*place + step->to_mark);
    memcpy(*next_mark, &mark, sizeof mark);
    *next_mark += mark_size;
    return true;
}

/* Walks the first `count` scouts, a constant, until one is at its end. The last then takes its place. */
static ALWAYS_INLINE void walk(const struct rdna_step *steps, const uint16_t *words, struct scout *scouts, size_t count)
{
    /* Named copies stay in registers. */
    struct scout a = scouts[0], b = scouts[1], c = scouts[2], d = scouts[3];
    while (advance(steps, words, &a.place, &a.next_mark, scouts[0].end) &&
           (count < 2 || advance(steps, words, &b.place, &b.next_mark, scouts[1].end)) &&
           (count < 3 || advance(steps, words, &c.place, &c.next_mark, scouts[2].end)) &&
           (count < 4 || advance(steps, words, &d.place, &d.next_mark, scouts[3].end)))
        continue;
    memcpy(scouts, (struct scout[]){a, b, c, d}, RDNA_SCOUTS * sizeof *scouts);

    struct scout *done = scouts;
    while ((uint16_t)done->place < done->end)
        done++;
    rdna_mark last = (rdna_mark)done->place | RDNA_MARK_AWKWARD;
    memcpy(done->next_mark, &last, sizeof last);
    done->trail->end = rdna_mark_nibble(last);
    *done = scouts[count - 1];
}

CPU_VECTOR_TARGET void rdna_scout(const struct rdna_step *steps, const uint8_t *bytes, size_t from, size_t to,
                                  struct rdna_trail trails[RDNA_SCOUTS])
{
    uint16_t words[2 * RDNA_BLOCK_BYTES];
    spread(bytes, (to + 1) / 2, words);
    struct scout scouts[RDNA_SCOUTS];
    for (size_t i = 0; i < RDNA_SCOUTS; i++) {
        /* Most tokens start a byte. */
        size_t end = to * (i + 1) / RDNA_SCOUTS & ~(size_t)1;
        scouts[i] = (struct scout){i ? scouts[i - 1].end : from, (char *)trails[i].marks, end, &trails[i]};
    }
    _Static_assert(RDNA_SCOUTS == 4, "one walk for each");
    walk(steps, words, scouts, 4);
    walk(steps, words, scouts, 3);
    walk(steps, words, scouts, 2);
    walk(steps, words, scouts, 1);
}
