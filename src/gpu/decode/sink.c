#include "gpu/decode/sink.h"

enum { BATCH_BYTES = 32 * 1024 };

const size_t att_event_sizes[ATT_EVENT_KINDS] = {
    [TKS_GPU_OCCUPANCY] = sizeof(tks_gpu_occupancy),     [TKS_GPU_COUNTERS] = sizeof(tks_gpu_counters),
    [TKS_GPU_SHADER_DATA] = sizeof(tks_gpu_shader_data), [TKS_GPU_REALTIME] = sizeof(tks_gpu_realtime),
    [TKS_GPU_OTHER_SIMD] = sizeof(tks_gpu_other_simd),
};

void att_sink_piece(struct att_sink *sink, const tks_gpu_piece *piece, size_t placed_records)
{
    sink->tally.waves += piece->first;
    if (piece->last)
        sink->tally.longest_wave = MAX(sink->tally.longest_wave, piece->end - piece->begin);
    sink->tally.records += piece->record_count;
    sink->tally.placed_records += placed_records;
    if (sink->visitor->piece && att_sink_ok(sink) && !sink->visitor->piece(sink->state, piece))
        fail_stopped(&sink->failure);
}

static void flush(struct att_sink *sink, tks_gpu_event_kind kind)
{
    size_t count = sink->batches[kind].count / att_event_sizes[kind];
    if (count && att_sink_ok(sink) && !sink->visitor->events(sink->state, kind, sink->batches[kind].items, count))
        fail_stopped(&sink->failure);
    sink->batches[kind].count = 0;
}

void att_sink_add_events(struct att_sink *sink, tks_gpu_event_kind kind, const void *events, size_t count)
{
    sink->tally.events[kind] += count;
    if (!sink->visitor->events)
        return;
    if (!ARRAY_APPEND(&sink->batches[kind], events, count * att_event_sizes[kind]))
        fail_memory(&sink->failure);
    if (sink->batches[kind].count >= BATCH_BYTES)
        flush(sink, kind);
}

void att_sink_occupancy(struct att_sink *sink, const tks_gpu_occupancy *events, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sink->tally.simds_that_ran[events[i].cu] |= (uint8_t)(1u << (events[i].simd & 3));
    att_sink_add_events(sink, TKS_GPU_OCCUPANCY, events, count);
}

void att_sink_progress(struct att_sink *sink, uint64_t bytes)
{
    if (!progress_advance(sink->progress, bytes) && att_sink_ok(sink))
        fail_stopped(&sink->failure);
}

void att_sink_file_failed(struct att_sink *sink, const tks_error *error)
{
    if (error->status == TKS_ERROR_IO || error->status == TKS_ERROR_INPUT)
        warn(&sink->warnings, error->status == TKS_ERROR_IO ? "UNREADABLE" : "DAMAGED", "%s", error->message);
    else
        sink->failure = *error;
}

void att_sink_finish(struct att_sink *sink)
{
    for (unsigned kind = 0; kind < ATT_EVENT_KINDS; kind++) {
        flush(sink, kind);
        free(sink->batches[kind].items);
        sink->batches[kind].items = NULL;
        sink->batches[kind].capacity = 0;
    }
    if (sink->warnings.out_of_memory)
        fail_memory(&sink->failure);
}

void att_sink_free(struct att_sink *sink)
{
    warnings_free(&sink->warnings);
    free(sink->tally.kernels.items);
}

bool att_count_kernel(att_kernel_counts *kernels, const char *name, uint64_t waves)
{
    for (size_t i = kernels->count; i-- > 0;) {
        if (kernels->items[i].name == name) {
            kernels->items[i].waves += waves;
            return true;
        }
    }
    return name && (kernels->count == ATT_MAX_KERNELS || ARRAY_PUSH(kernels, (struct att_kernel_count){name, waves}));
}
