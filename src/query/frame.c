/* One frame of the timeline. A row is sent as slices if it has few, and otherwise as a byte for each pixel, so a
 * reply's size depends on the screen and not on the trace. viewer/src/protocol/frame.ts reads it. */
#include "model/raster.h"
#include "model/search.h"
#include "query/queries.h"

enum { MAX_ROWS = 1024, MAX_FLOWS = 400, MAX_FLOWS_SCANNED = 200000 };
/* All rows together send about this many slices at most. */
enum { SLICE_BUDGET = 6000, LEAST_SLICES_IN_ROW = 64 };
/* Waves that are narrower on average are not outlined. */
enum { LEAST_WAVE_PIXELS = 32 };
enum { LABEL_PIXELS = 36, MAX_LABEL_BYTES = 120, LABEL_BUDGET_BYTES = 16000 };
/* A slice's edges are in quarter pixels from this far left of the view, so that a cut slice has no visible edge. */
static const double MARGIN_PIXELS = 16;
static const int STEPS_IN_PIXEL = 4;
enum { HAS_LABEL = 128, LONGEST_RUN = 128 };

struct frame {
    struct series_walk walk;
    struct request *request;
    struct raster raster;
    size_t slices_in_row;
    size_t label_bytes;
    unsigned pool; /* whose loads are in `loads` */
    uint8_t *loads;

    const struct model_track *track;
    int64_t least_duration;
    size_t most_slices;
    ARRAY(struct model_item) slices;
};

static double pixel_of(const struct frame *frame, const struct model_track *track, int64_t time)
{
    const struct raster *raster = &frame->raster;
    return ((double)(time + track->shift) - raster->from) * (double)raster->width / (raster->to - raster->from);
}

static uint16_t edge_of(const struct frame *frame, int64_t time)
{
    double pixel = pixel_of(frame, frame->track, time) + MARGIN_PIXELS;
    return (uint16_t)(MAX(MIN(pixel, (double)frame->raster.width + 2 * MARGIN_PIXELS), 0) * STEPS_IN_PIXEL + 0.5);
}

static bool collect(struct series_walk *walk, const struct series_group *group)
{
    struct frame *frame = (struct frame *)walk;
    for (size_t i = 0; i < group->count; i++) {
        if (group->duration[i] < frame->least_duration || group->start[i] > walk->to ||
            item_end(group->start[i], group->duration[i]) < walk->from)
            continue;
        if (frame->slices.count == frame->most_slices)
            return false;
        frame->slices.items[frame->slices.count++] = series_group_item(group, i);
    }
    return true;
}

/* False if there are too many. */
static bool collect_slices(struct frame *frame, size_t level, int64_t least_duration)
{
    frame->walk = raster_walk(&frame->raster, frame->track);
    frame->walk.grain = MAX(least_duration, 0);
    frame->walk.fields = READ_ALL;
    frame->walk.items = collect;
    frame->least_duration = least_duration;
    frame->most_slices = frame->slices_in_row;
    if (frame->track->spec.kind == MODEL_LANE && level == LANE_WAVES)
        frame->most_slices = MIN(frame->most_slices, frame->raster.width / LEAST_WAVE_PIXELS + 1);
    frame->slices.count = 0;
    return series_walk(model_series(frame->track, level), &frame->walk);
}

static bool write_label(struct frame *frame, const struct model_item *item, size_t pixels)
{
    const char *text = frame->request->model->labels.items[item->label].text;
    if (pixels < LABEL_PIXELS || !text[0] || frame->label_bytes > LABEL_BUDGET_BYTES)
        return false;
    char shown[MAX_LABEL_BYTES + 1];
    size_t length = strnlen(text, MIN(pixels / 5, MAX_LABEL_BYTES));
    while ((text[length] & 0xc0) == 0x80)
        length--;
    memcpy(shown, text, length);
    shown[length] = '\0';
    jw_string(&frame->request->json, NULL, shown);
    frame->label_bytes += length + 3;
    return true;
}

static void write_slices(struct frame *frame, bool has_labels)
{
    struct out *out = &frame->request->binary;
    uint16_t count = (uint16_t)frame->slices.count;
    out_bytes(out, &count, sizeof count);
    for (const struct model_item *item = frame->slices.items; item < frame->slices.items + count; item++) {
        int64_t issue = item->start + model_item_stall(item, &frame->request->model->setup.rules);
        uint16_t edges[] = {edge_of(frame, item->start), edge_of(frame, issue), edge_of(frame, model_item_end(item))};
        bool has_label =
            has_labels &&
            write_label(frame, item, (size_t)(MAX(edges[2] - edges[1], edges[1] - edges[0]) / STEPS_IN_PIXEL));
        out_bytes(out, edges, sizeof edges);
        out_char(out, (char)item->style);
        out_char(out, (char)(item->stack | (has_label ? HAS_LABEL : 0)));
    }
}

/* PackBits: a byte below 128 announces that many literal bytes and one more; another, 127 fewer copies of one byte. */
static void write_pixels(struct out *out, const uint8_t *pixels, size_t count)
{
    for (size_t at = 0, length; at < count; at += length) {
        size_t limit = MIN(count - at, LONGEST_RUN);
        const uint8_t *run = pixels + at;
        for (length = 1; length < limit && run[length] == run[0];)
            length++;
        if (length >= 3) {
            out_bytes(out, (uint8_t[]){(uint8_t)(length + 127), run[0]}, 2);
            continue;
        }
        while (length < limit &&
               !(length + 2 < limit && run[length] == run[length + 1] && run[length] == run[length + 2]))
            length++;
        out_char(out, (char)(length - 1));
        out_bytes(out, run, length);
    }
}

/* The two ways to colour the bars of a lane, as opposed to its strip and its outlines. */
static bool is_lane_bar(const struct model_track *track, size_t level)
{
    return track->spec.kind == MODEL_LANE && (level == LANE_INSTRUCTIONS || level == LANE_CAUSES);
}

/* A row is its slices, the number of pixel rows (0 to 2), and those. */
static void write_row(struct frame *frame, const struct model_track *track, size_t level)
{
    const struct model *model = frame->request->model;
    struct raster raster = frame->raster;
    uint8_t pixels[2][RASTER_MAX_WIDTH], layers = 1;
    enum model_track_kind kind = track->spec.kind;
    bool is_strip = kind == MODEL_THIN || (kind == MODEL_LANE && !is_lane_bar(track, level));
    frame->track = track;
    frame->slices.count = 0;
    if (kind == MODEL_COUNTER) {
        raster_counter(&raster, track, pixels[0], pixels[1]);
        layers = 2;
    } else if (kind == MODEL_LOAD) {
        if (frame->pool != track->spec.pool)
            raster_loads(&raster, model, frame->pool = track->spec.pool, frame->loads);
        size_t channel = MAX(model->setup.rules.channels[track->spec.style], 1) - 1u;
        memcpy(pixels[0], frame->loads + channel * raster.width, raster.width);
    } else if (kind == MODEL_LANE && level == LANE_WAVES) {
        if (!collect_slices(frame, level, INT64_MIN))
            frame->slices.count = 0;
        layers = 0;
    } else if (!(kind == MODEL_LANE && level == LANE_STATES) && collect_slices(frame, level, INT64_MIN)) {
        layers = 0;
    } else {
        if (kind == MODEL_SIGNAL)
            raster_coverage(&raster, track, pixels[0]);
        else
            raster_styles(&raster, track, level, pixels[0]);
        frame->slices.count = 0;
        /* Among the crowd, those that have room for a label still get one. */
        if (!is_strip)
            collect_slices(frame, level, raster_duration(&raster, LABEL_PIXELS) + 1);
    }
    write_slices(frame, !is_strip);
    out_char(&frame->request->binary, (char)layers);
    for (size_t i = 0; i < layers; i++)
        write_pixels(&frame->request->binary, pixels[i], raster.width);
}

/* Those with an end in view on a shown track; none if they would only be a tangle. */
static void write_flows(struct frame *frame, const bool *is_shown)
{
    const struct model *model = frame->request->model;
    struct json_writer *json = &frame->request->json;
    const struct model_flow *flows = model->flows.items, *found[MAX_FLOWS];
    size_t count = 0, first, end;
    PARTITION_POINT(first, model->flows_sorted ? model->flows.count : 0, i,
                    (double)(flows[i].from_time + model->longest_flow) < frame->raster.from);
    PARTITION_POINT(end, model->flows_sorted ? model->flows.count : 0, i,
                    (double)flows[i].from_time <= frame->raster.to);
    first = MAX(first, end - MIN(end, MAX_FLOWS_SCANNED));
    bool too_many = false;
    for (size_t i = first; i < end && !too_many; i++) {
        bool leaves = is_shown[flows[i].from_track->id] && (double)flows[i].from_time >= frame->raster.from;
        bool arrives = is_shown[flows[i].to_track->id] && (double)flows[i].to_time >= frame->raster.from &&
                       (double)flows[i].to_time <= frame->raster.to;
        if (!leaves && !arrives)
            continue;
        too_many = count == MAX_FLOWS;
        if (!too_many)
            found[count++] = &flows[i];
    }
    jw_bool(json, "hidesFlows", too_many);
    jw_array(json, "flows");
    for (size_t i = 0; i < count && !too_many; i++) {
        jw_array(json, NULL);
        jw_u64(json, NULL, found[i]->from_track->id);
        jw_i64(json, NULL, found[i]->from_time + found[i]->from_track->shift);
        jw_u64(json, NULL, found[i]->to_track->id);
        jw_i64(json, NULL, found[i]->to_time + found[i]->to_track->shift);
        jw_end_array(json);
    }
    jw_end_array(json);
}

/* "rows" is track, level, track, level and so on. */
static const struct model_track *row_at(const struct request *request, size_t row, size_t *level)
{
    *level = request_list_index(request, "rows", 2 * row + 1, 0);
    return request_list_track(request, "rows", 2 * row);
}

static bool write_frame(struct frame *frame, bool *is_shown)
{
    struct request *request = frame->request;
    size_t count = request_list_length(request, "rows") / 2, level, slice_rows = 0;
    for (size_t row = 0; row < count; row++) {
        const struct model_track *track = row_at(request, row, &level);
        if (!track)
            return refuse_request(request);
        is_shown[track->id] = true;
        enum model_track_kind kind = track->spec.kind;
        slice_rows += kind == MODEL_SLICES || kind == MODEL_SIGNAL || is_lane_bar(track, level);
    }
    frame->slices_in_row = MAX(MIN(SLICE_BUDGET / MAX(slice_rows, 1), frame->raster.width / 3), LEAST_SLICES_IN_ROW);
    if (!ARRAY_RESERVE(&frame->slices, frame->slices_in_row))
        return fail_memory(request->error);
    jw_array(&request->json, "labels");
    for (size_t row = 0; row < count; row++) {
        const struct model_track *track = row_at(request, row, &level);
        write_row(frame, track, level);
    }
    jw_end_array(&request->json);
    write_flows(frame, is_shown);
    return true;
}

bool query_frame(struct request *request)
{
    struct frame frame = {.request = request,
                          .raster = {.from = request_number(request, "from", 0),
                                     .to = request_number(request, "to", 0),
                                     .width = request_index(request, "width", 0)}};
    size_t width = frame.raster.width;
    if (width == 0 || width > RASTER_MAX_WIDTH || frame.raster.to - frame.raster.from < 1 ||
        request_list_length(request, "rows") > 2 * MAX_ROWS)
        return fail(request->error, TKS_ERROR_ARGUMENT,
                    "a frame needs a time range, 1 to %d pixels and at most %d rows", RASTER_MAX_WIDTH, MAX_ROWS);
    frame.raster.scratch = malloc(RASTER_SCRATCH_ROWS * width * sizeof(float));
    frame.loads = calloc(MODEL_CHANNELS, width);
    bool *is_shown = calloc(request->model->tracks.count + 1, sizeof *is_shown);
    bool ok =
        frame.raster.scratch && frame.loads && is_shown ? write_frame(&frame, is_shown) : fail_memory(request->error);
    free(frame.raster.scratch);
    free(frame.loads);
    free(frame.slices.items);
    free(is_shown);
    return ok;
}
