/* The occurrences are gathered in order of time, each as one word of its key and its number. A radix sort, which is
 * stable and can stop anywhere, then orders the words by the key's digits. */
#include "model/occurrence_order.h"

#include <string.h>

enum { NUMBER_BITS = 24, DIGIT_BITS = 10, DIGITS = 4, DIGIT_VALUES = 1 << DIGIT_BITS };
enum { GATHERED_AT_ONCE = 8192, MOVED_AT_ONCE = 1 << 19 };

/* Keys beyond this many cycles, which is minutes, count as equal. */
#define KEY_LIMIT (INT64_C(1) << (DIGITS * DIGIT_BITS - 1))

/* A place is one word: the index, above the track, above the level. */
static uint64_t pack_place(struct model_slice slice)
{
    return ((uint64_t)slice.index * OCCURRENCE_ORDER_MAX_TRACKS + slice.track) * MODEL_MAX_LEVELS + slice.level;
}

static struct model_slice unpack_place(uint64_t place)
{
    return (struct model_slice){.index = (size_t)(place / MODEL_MAX_LEVELS / OCCURRENCE_ORDER_MAX_TRACKS),
                                .track = place / MODEL_MAX_LEVELS % OCCURRENCE_ORDER_MAX_TRACKS,
                                .level = place % MODEL_MAX_LEVELS};
}

struct occurrence_order {
    enum occurrence_key key;
    size_t count, gathered;
    size_t digit, moved; /* the digit that is being sorted by, and how many words have been moved for it */
    size_t current;      /* which of the two arrays of words holds them all */
    uint32_t tallies[DIGITS][DIGIT_VALUES]; /* once gathered: where the next word with that digit goes */
    bool varies[DIGITS];
    int style_ranks[MODEL_MAX_STYLES];
    /* Two arrays of words, the places by number, and each track's rank. */
    uint64_t arrays[];
};

static size_t words_at(const struct occurrence_order *order, size_t which)
{
    return which * order->count;
}

static size_t places_at(const struct occurrence_order *order)
{
    return 2 * order->count;
}

static size_t ranks_at(const struct occurrence_order *order)
{
    return 3 * order->count;
}

size_t occurrence_order_size(const struct model *model, size_t count)
{
    return sizeof(struct occurrence_order) + (3 * count + model->tracks.count) * sizeof(uint64_t);
}

static size_t lanes_above(const struct model *model, const struct model_track *track)
{
    size_t count = 0;
    for (size_t i = 0; track->spec.kind == MODEL_LANE && i < model->tracks.count; i++) {
        const struct model_track *other = model->tracks.items[i];
        bool is_above = other->spec.order == track->spec.order ? i < track->id : other->spec.order < track->spec.order;
        count += is_above && other->spec.kind == MODEL_LANE;
    }
    return count;
}

void occurrence_order_begin(struct occurrence_order *order, const struct model *model, size_t count,
                            enum occurrence_key key)
{
    *order = (struct occurrence_order){.key = key, .count = count, .digit = count ? 0 : DIGITS};
    for (size_t i = 0; key == OCCURRENCE_BY_LANE && i < model->tracks.count; i++)
        order->arrays[ranks_at(order) + i] = lanes_above(model, model->tracks.items[i]);
    for (size_t style = 0; style < model->style_count; style++)
        for (size_t other = 0; other < model->style_count; other++)
            order->style_ranks[style] += strcmp(model->styles[other].name, model->styles[style].name) < 0;
}

static struct model_item item_of(const struct model *model, struct model_slice slice)
{
    return series_item(model_series(model->tracks.items[slice.track], slice.level), slice.index);
}

struct model_slice occurrence_order_slice(const struct occurrence_order *order, const struct model *model,
                                          size_t number)
{
    struct model_slice slice = unpack_place(order->arrays[places_at(order) + number]);
    slice.start = item_of(model, slice).start + model->tracks.items[slice.track]->shift;
    return slice;
}

/* `previous` is the start of the occurrence before it in time. */
static int64_t key_of(const struct occurrence_order *order, const struct model *model, struct model_slice slice,
                      int64_t previous)
{
    if (order->key == OCCURRENCE_BY_LANE)
        return (int64_t)order->arrays[ranks_at(order) + slice.track];
    if (order->key == OCCURRENCE_BY_SINCE_PREVIOUS)
        return slice.start - previous;
    struct model_item item = item_of(model, slice);
    if (order->key == OCCURRENCE_BY_STYLE)
        return order->style_ranks[item.style];
    if (order->key == OCCURRENCE_BY_STALL)
        return item.stall;
    return order->key == OCCURRENCE_BY_RUNNING ? item.duration - item.stall : item.duration;
}

static uint64_t word_of(int64_t key, size_t number)
{
    int64_t held = MAX(MIN(key, KEY_LIMIT - 1), -KEY_LIMIT);
    return (uint64_t)(held + KEY_LIMIT) << NUMBER_BITS | number;
}

static size_t digit_of(uint64_t word, size_t digit)
{
    return word >> (NUMBER_BITS + digit * DIGIT_BITS) & (DIGIT_VALUES - 1);
}

/* The first in time counts as following itself at once, and so comes first. */
static int64_t start_before(const struct occurrence_order *order, const struct model *model, size_t number,
                            struct model_slice slice)
{
    return number > 0 ? occurrence_order_slice(order, model, number - 1).start : slice.start;
}

/* Turns how many words have each digit into where the first of them goes. */
static void place_digits(struct occurrence_order *order)
{
    for (size_t digit = 0; digit < DIGITS; digit++) {
        uint32_t first = 0;
        for (size_t value = 0; value < DIGIT_VALUES; value++) {
            uint32_t tally = order->tallies[digit][value];
            order->varies[digit] |= tally > 0 && tally < order->count;
            order->tallies[digit][value] = first;
            first += tally;
        }
    }
}

static bool gather(struct occurrence_order *order, const struct model *model, const struct occurrence_filter *filter)
{
    model_slices slices = {0};
    size_t end = MIN(order->gathered + GATHERED_AT_ONCE, order->count), total;
    bool ok = model_occurrences(model, filter, order->gathered, end, &slices, &total);
    for (size_t i = 0; ok && i < slices.count; i++) {
        struct model_slice slice = slices.items[i];
        size_t number = order->gathered++;
        int64_t previous = i > 0 ? slices.items[i - 1].start : start_before(order, model, number, slice);
        uint64_t word = word_of(key_of(order, model, slice, previous), number);
        order->arrays[words_at(order, 0) + number] = word;
        order->arrays[places_at(order) + number] = pack_place(slice);
        for (size_t digit = 0; digit < DIGITS; digit++)
            order->tallies[digit][digit_of(word, digit)]++;
    }
    free(slices.items);
    if (order->gathered == order->count)
        place_digits(order);
    return ok;
}

static void move_words(struct occurrence_order *order)
{
    const uint64_t *from = &order->arrays[words_at(order, order->current)];
    uint64_t *to = &order->arrays[words_at(order, 1 - order->current)];
    size_t digit = order->digit, end = MIN(order->moved + MOVED_AT_ONCE, order->count);
    for (size_t i = order->moved; i < end; i++)
        to[order->tallies[digit][digit_of(from[i], digit)]++] = from[i];
    order->moved = end;
    if (end < order->count)
        return;
    order->current = 1 - order->current;
    order->moved = 0;
    order->digit++;
}

bool occurrence_order_step(struct occurrence_order *order, const struct model *model,
                           const struct occurrence_filter *filter)
{
    if (order->gathered < order->count)
        return gather(order, model, filter);
    while (order->digit < DIGITS && !order->varies[order->digit])
        order->digit++;
    if (order->digit < DIGITS)
        move_words(order);
    return true;
}

bool occurrence_order_is_done(const struct occurrence_order *order)
{
    return order->digit == DIGITS;
}

/* Gathering takes nearly all the time. */
double occurrence_order_progress(const struct occurrence_order *order)
{
    return order->count ? (double)order->gathered / (double)order->count : 1;
}

size_t occurrence_order_number(const struct occurrence_order *order, size_t row)
{
    return order->arrays[words_at(order, order->current) + row] % OCCURRENCE_ORDER_MAX_COUNT;
}

size_t occurrence_order_row(const struct occurrence_order *order, const struct model *model, size_t number)
{
    struct model_slice slice = occurrence_order_slice(order, model, number);
    uint64_t word = word_of(key_of(order, model, slice, start_before(order, model, number, slice)), number);
    const uint64_t *words = &order->arrays[words_at(order, order->current)];
    size_t row;
    PARTITION_POINT(row, order->count, i, words[i] < word);
    return row;
}
