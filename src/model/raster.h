/* What each pixel of a row shows, from the zoom summary. The caller holds the model's lock. */
#ifndef MODEL_RASTER_H
#define MODEL_RASTER_H

#include "model/model.h"

enum { RASTER_MAX_WIDTH = 8192, RASTER_SCRATCH_ROWS = 2 * MODEL_MAX_STYLES, RASTER_STALLED = 128 };

/* `width` pixels from `from` to `to`, in shown time. */
struct raster {
    double from, to;
    size_t width;
    float *scratch; /* RASTER_SCRATCH_ROWS rows of `width` */
};

/* A pixel is 0 where there is nothing. Otherwise: */

/* 1 plus the style that has most of its time, plus RASTER_STALLED if most of that is stall. */
void raster_styles(const struct raster *raster, const struct model_track *track, size_t level, uint8_t *pixels);
/* The share of it that the track's items cover, in 255ths, and at least 1 where there is any. */
void raster_coverage(const struct raster *raster, const struct model_track *track, uint8_t *pixels);
/* The counter's least and greatest value in it, from 1 for 0 to 255 for the track's highest. */
void raster_counter(const struct raster *raster, const struct model_track *track, uint8_t *lows, uint8_t *highs);
/* The share of it that a channel has in the pool's tracks, in 255ths. `pixels` gets a row for each channel. */
void raster_loads(const struct raster *raster, const struct model *model, unsigned pool, uint8_t *pixels);

/* The time that so many pixels show. */
int64_t raster_duration(const struct raster *raster, size_t pixels);
/* A walk over the track's items that the raster shows. */
struct series_walk raster_walk(const struct raster *raster, const struct model_track *track);

#endif
