/* Random tracks, with a plain copy of their items to compare the model with. */
#ifndef UNIT_MODEL_SUPPORT_H
#define UNIT_MODEL_SUPPORT_H

#include "model/search.h"

#include "unit.h"

enum { SAMPLE_STYLES = 5, SAMPLE_WAIT_STYLE = 4 };

struct sample {
    struct model_track *track;
    struct model_item *items;
    size_t count;
};

static inline int64_t random_below(uint64_t *seed, uint64_t limit)
{
    uint64_t high = unit_random(seed);
    return (int64_t)((high << 32 | unit_random(seed)) % limit);
}

static inline struct model *sample_model(size_t label_count)
{
    static const tks_gpu_instruction instructions[3000];
    struct model *model = model_new();
    model_set_up(model, (struct model_setup){.rules = {.channels = {1, 2, 0, 6}, .is_wait[SAMPLE_WAIT_STYLE] = true}});
    assert_true(label_count <= COUNT_OF(instructions));
    model_add_code(model, instructions, label_count - 1);
    return model;
}

/* Phases that differ in style, pace and the part of the labels that they loop over. Items overlap, come out of order,
 * last no time and leave long gaps. */
static inline struct sample sample_track(struct model *model, enum model_track_kind kind, size_t count, uint64_t *seed)
{
    struct sample sample = {model_add_track(model, (struct model_track_spec){kind, "", .pool = 1}),
                            calloc(count + 1, sizeof *sample.items), count};
    int64_t time = random_below(seed, 2000) - 1000, label = 0, low = 0, high = 1, style = 0, pace = 1, step = 1;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || random_below(seed, 3000) == 0) {
            label = low = random_below(seed, model->labels.count);
            high = low + 1 + random_below(seed, MIN(model->labels.count - (size_t)low, 600));
            style = random_below(seed, SAMPLE_STYLES);
            pace = 2 + random_below(seed, 60);
            step = 1 << random_below(seed, 3);
            time += random_below(seed, 2) * random_below(seed, 100000);
        }
        int64_t duration = step * random_below(seed, (uint64_t)pace);
        sample.items[i] =
            (struct model_item){time - (random_below(seed, 50) ? 0 : random_below(seed, 200)),
                                duration,
                                random_below(seed, (uint64_t)duration + 1),
                                random_below(seed, 2000) ? label : random_below(seed, model->labels.count),
                                random_below(seed, 8) ? style : random_below(seed, SAMPLE_STYLES),
                                random_below(seed, 4),
                                random_below(seed, 1000)};
        model_add(sample.track, 0, sample.items[i]);
        label = label + 1 < high ? label + 1 : low;
        time += duration + step * random_below(seed, 3);
    }
    model_finish_track(sample.track);
    return sample;
}

#endif
