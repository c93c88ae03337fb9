#include "model/raster.h"

#include "base/bytes.h"

/* A node up to this many pixels wide stands for its items. */
enum { NODE_PIXELS = 3 };
static const double NARROW_PIXELS = 0.5;
/* So that a moment shows, and yet loses to anything that lasts. */
static const float LEAST_WEIGHT = 1e-6f;

struct painter {
    struct series_walk walk;
    const struct item_rules *rules;
    double origin, scale; /* pixel = (time - origin) * scale */
    size_t width;
    float *rows;
};

int64_t raster_duration(const struct raster *raster, size_t pixels)
{
    return (int64_t)MIN((raster->to - raster->from) / (double)raster->width * (double)pixels, (double)MODEL_FOREVER);
}

struct series_walk raster_walk(const struct raster *raster, const struct model_track *track)
{
    return (struct series_walk){.from = (int64_t)raster->from - 1 - track->shift,
                                .to = (int64_t)raster->to + 1 - track->shift};
}

static struct painter painter_for(const struct raster *raster, const struct model_track *track)
{
    struct painter painter = {.walk = raster_walk(raster, track),
                              .rules = &track->model->setup.rules,
                              .origin = raster->from - (double)track->shift,
                              .scale = (double)raster->width / (raster->to - raster->from),
                              .width = raster->width,
                              .rows = raster->scratch};
    painter.walk.grain = raster_duration(raster, NODE_PIXELS);
    return painter;
}

static ALWAYS_INLINE double pixel_at(const struct painter *painter, int64_t time)
{
    return ((double)time - painter->origin) * painter->scale;
}

/* Adds `density` to a row, for as much of each pixel as the span covers. */
static ALWAYS_INLINE void cover(const struct painter *painter, size_t row, double left, double right, float density)
{
    if (UNLIKELY(right < 0 || left >= (double)painter->width))
        return;
    float *pixels = painter->rows + row * painter->width;
    left = MAX(left, 0);
    right = MIN(right, (double)painter->width);
    int64_t pixel = (int64_t)left;
    for (; right > (double)(pixel + 1); left = (double)++pixel)
        pixels[pixel] += (float)((double)(pixel + 1) - left) * density;
    pixels[pixel] += (float)(right - left) * density + LEAST_WEIGHT;
}

/* A style has two rows: the time that it runs, and the time that it stalls. */
static void paint_node_style(struct series_walk *walk, const struct summary_node *node)
{
    struct painter *painter = (struct painter *)walk;
    double left = pixel_at(painter, node->start), right = pixel_at(painter, node->end);
    float density = node->weight / (float)MAX(node->end - node->start, 1);
    float stalled = density * (float)node->stalled / UINT8_MAX;
    cover(painter, 2u * node->style, left, right, density - stalled);
    if (node->stalled)
        cover(painter, 2u * node->style + 1, left, right, stalled);
}

static bool paint_item_styles(struct series_walk *walk, const struct series_group *group)
{
    const struct painter painter = *(struct painter *)walk;
    for (size_t i = 0; i < group->count; i++) {
        int64_t stall = painter.rules->is_wait[group->style[i]] ? 0 : item_stall(group->duration[i], group->stall[i]);
        double left = pixel_at(&painter, group->start[i]),
               right = pixel_at(&painter, item_end(group->start[i], group->duration[i]));
        double issue = left + (double)stall * painter.scale;
        size_t row = 2 * (size_t)group->style[i];
        /* The costliest frames have many items to a pixel. One that is narrow goes whole to where it starts. */
        if (LIKELY(right - left < NARROW_PIXELS && left >= 0 && left < (double)painter.width)) {
            float *running = painter.rows + row * painter.width + (int64_t)left;
            running[0] += (float)(right - issue) + LEAST_WEIGHT;
            running[painter.width] += (float)(issue - left);
            continue;
        }
        if (stall > 0)
            cover(&painter, row + 1, left, issue, 1);
        cover(&painter, row, issue, right, 1);
    }
    return true;
}

/* Fills the two scratch rows of each style that the series has. */
static void paint_styles(const struct raster *raster, const struct model_track *track, const struct series *series)
{
    struct painter painter = painter_for(raster, track);
    size_t width = raster->width;
    painter.walk.node = paint_node_style;
    painter.walk.fields = READ_TIMES | READ_STYLE;
    painter.walk.items = paint_item_styles;
    for (style_set left = series->styles; left; left &= left - 1)
        memset(painter.rows + 2 * (size_t)__builtin_ctzll(left) * width, 0, 2 * width * sizeof(float));
    series_walk(series, &painter.walk);
}

void raster_styles(const struct raster *raster, const struct model_track *track, size_t level, uint8_t *pixels)
{
    const struct series *series = model_series(track, level);
    size_t width = raster->width;
    paint_styles(raster, track, series);

    float best[RASTER_MAX_WIDTH];
    int32_t winners[RASTER_MAX_WIDTH]; /* as wide as a float, which lets the compiler use vectors */
    memset(best, 0, width * sizeof *best);
    memset(winners, 0, width * sizeof *winners);
    for (style_set left = series->styles; left; left &= left - 1) {
        int32_t style = __builtin_ctzll(left);
        const float *running = raster->scratch + 2 * (size_t)style * width, *stalled = running + width;
        for (size_t x = 0; x < width; x++) {
            float weight = running[x] + stalled[x];
            int32_t value = style + 1 + (stalled[x] > running[x]) * RASTER_STALLED, wins = -(weight > best[x]);
            winners[x] = (value & wins) | (winners[x] & ~wins);
            best[x] = weight > best[x] ? weight : best[x];
        }
    }
    for (size_t x = 0; x < width; x++)
        pixels[x] = (uint8_t)winners[x];
}

void raster_coverage(const struct raster *raster, const struct model_track *track, uint8_t *pixels)
{
    const struct series *series = model_series(track, 0);
    paint_styles(raster, track, series);
    for (size_t x = 0; x < raster->width; x++) {
        float share = 0;
        for (style_set left = series->styles; left; left &= left - 1)
            share += raster->scratch[2 * (size_t)__builtin_ctzll(left) * raster->width + x];
        pixels[x] = share > 0 ? (uint8_t)MAX(MIN(share, 1) * UINT8_MAX + 0.5f, 1) : 0;
    }
}

/* Row 0 has the lows, and row 1 the highs, which are -1 where there is no value. */
static void bound(const struct painter *painter, int64_t start, int64_t end, float low, float high)
{
    double left = pixel_at(painter, start), right = pixel_at(painter, end);
    if (right < 0 || left >= (double)painter->width)
        return;
    float *lows = painter->rows, *highs = lows + painter->width;
    size_t x = (size_t)MAX(left, 0);
    do {
        lows[x] = highs[x] < 0 ? low : MIN(lows[x], low);
        highs[x] = MAX(highs[x], MAX(high, 0));
    } while (++x < painter->width && (double)x < right);
}

static void paint_node_bounds(struct series_walk *walk, const struct summary_node *node)
{
    bound((struct painter *)walk, node->start, node->end, node->low, node->high);
}

static bool paint_item_bounds(struct series_walk *walk, const struct series_group *group)
{
    for (size_t i = 0; i < group->count; i++)
        bound((struct painter *)walk, group->start[i], item_end(group->start[i], group->duration[i]),
              (float)group->detail[i], (float)group->detail[i]);
    return true;
}

void raster_counter(const struct raster *raster, const struct model_track *track, uint8_t *lows, uint8_t *highs)
{
    const struct series *series = model_series(track, 0);
    struct painter painter = painter_for(raster, track);
    painter.walk.node = paint_node_bounds;
    painter.walk.fields = READ_TIMES | READ_DETAIL;
    painter.walk.items = paint_item_bounds;
    for (size_t x = 0; x < 2 * raster->width; x++)
        painter.rows[x] = -1;
    series_walk(series, &painter.walk);
    float scale = (UINT8_MAX - 1) / (float)MAX(series->highest, 1);
    for (size_t x = 0; x < raster->width; x++) {
        float low = MAX(painter.rows[x], 0), high = painter.rows[raster->width + x];
        lows[x] = high < 0 ? 0 : (uint8_t)(1.5f + low * scale);
        highs[x] = high < 0 ? 0 : (uint8_t)(1.5f + high * scale);
    }
}

static void paint_node_loads(struct series_walk *walk, const struct summary_node *node)
{
    struct painter *painter = (struct painter *)walk;
    double left = pixel_at(painter, node->start), right = pixel_at(painter, node->end);
    float density = node->busy / UINT8_MAX / (float)MAX(node->end - node->start, 1);
    for (size_t channel = 0; channel < MODEL_CHANNELS; channel++)
        if (node->shares[channel])
            cover(painter, channel, left, right, density * (float)node->shares[channel]);
}

static bool paint_item_loads(struct series_walk *walk, const struct series_group *group)
{
    const struct painter painter = *(struct painter *)walk;
    for (size_t i = 0; i < group->count; i++) {
        unsigned channel = painter.rules->channels[group->style[i]];
        int64_t stall = painter.rules->is_wait[group->style[i]] ? 0 : item_stall(group->duration[i], group->stall[i]);
        if (channel)
            cover(&painter, channel - 1, pixel_at(&painter, group->start[i] + stall),
                  pixel_at(&painter, item_end(group->start[i], group->duration[i])), 1);
    }
    return true;
}

void raster_loads(const struct raster *raster, const struct model *model, unsigned pool, uint8_t *pixels)
{
    size_t size = MODEL_CHANNELS * raster->width;
    memset(raster->scratch, 0, size * sizeof(float));
    for (size_t i = 0; i < model->tracks.count; i++) {
        const struct model_track *track = model->tracks.items[i];
        if (track->spec.pool != pool)
            continue;
        struct painter painter = painter_for(raster, track);
        painter.walk.node = paint_node_loads;
        painter.walk.fields = READ_TIMES | READ_STYLE;
        painter.walk.items = paint_item_loads;
        series_walk(model_series(track, 0), &painter.walk);
    }
    for (size_t x = 0; x < size; x++)
        pixels[x] = (uint8_t)(MIN(raster->scratch[x], 1) * UINT8_MAX + 0.99f);
}
