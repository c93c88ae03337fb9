/* The body of the targets for raw thread traces: a stream and a listing, decoded on the fast and on the plain path. */
#ifndef FUZZ_GPU_STREAM_H
#define FUZZ_GPU_STREAM_H

#include "support/fuzz.h"

#include "base/bytes.h"
#include "gpu/capture/header.h"
#include "tickscope/dump.h"
#include "tickscope/gpu_stats.h"

#include <stdlib.h>
#include <unistd.h>

/* Of all that a read gives. Where a wave is cut into pieces, and how lanes take turns, may differ. */
struct digest {
    uint64_t records[TKS_GPU_LANES], spans[TKS_GPU_LANES], events[TKS_GPU_OTHER_SIMD + 1], summary;
};

struct reading {
    tks_trace *trace;
    bool is_live[TKS_GPU_LANES];
    struct digest digest;
};

static void mix(uint64_t *digest, int64_t value)
{
    *digest = (*digest ^ *digest >> 29 ^ (uint64_t)value) * UINT64_C(0x9e3779b97f4a7c15);
}

static bool take_piece(void *state, const tks_gpu_piece *piece)
{
    struct reading *reading = state;
    FUZZ_REQUIRE(piece->lane < TKS_GPU_LANES && reading->is_live[piece->lane] != piece->first);
    reading->is_live[piece->lane] = !piece->last;
    uint64_t *digest = &reading->digest.records[piece->lane];
    for (const tks_gpu_record *record = piece->records; record < piece->records + piece->record_count; record++) {
        const tks_gpu_instruction *instruction = tks_gpu_instruction_at(reading->trace, record->instruction);
        FUZZ_REQUIRE(record->category <= TKS_GPU_UNFINISHED);
        FUZZ_REQUIRE(instruction || record->instruction == TKS_NO_INSTRUCTION);
        mix(digest, record->time);
        mix(digest, record->duration);
        mix(digest, record->stall);
        mix(digest, record->category);
        mix(digest, instruction ? (int64_t)instruction->address : -1);
    }
    for (size_t i = 0; i < piece->span_count; i++) {
        FUZZ_REQUIRE(piece->spans[i].state <= TKS_GPU_STALL);
        mix(&reading->digest.spans[piece->lane], piece->spans[i].cycles ^ piece->spans[i].state);
    }
    if (piece->last) {
        mix(digest, piece->begin);
        mix(digest, piece->end ^ piece->complete);
    }
    return true;
}

static bool take_events(void *state, tks_gpu_event_kind kind, const void *events, size_t count)
{
    static const size_t sizes[] = {sizeof(tks_gpu_occupancy), sizeof(tks_gpu_counters), sizeof(tks_gpu_shader_data),
                                   sizeof(tks_gpu_realtime), sizeof(tks_gpu_other_simd)};
    /* Every kind begins with its time. */
    for (size_t i = 0; i < count; i++)
        mix(&((struct reading *)state)->digest.events[kind],
            (int64_t)load64((const uint8_t *)events + i * sizes[kind]));
    return true;
}

static bool take_summary(void *user, const tks_gpu_summary *summary)
{
    uint64_t *digest = &((struct reading *)user)->digest.summary;
    FUZZ_REQUIRE(summary->placed_records <= summary->records);
    fuzz_check_text(summary->why_empty);
    for (size_t i = 0; i < summary->kernel_count; i++)
        fuzz_check_text(summary->kernels[i]);
    for (size_t i = 0; i < summary->warning_count; i++)
        for (const char *letter = summary->warnings[i]->message; *letter; letter++)
            mix(digest, *letter);
    mix(digest, (int64_t)summary->placed_records);
    return true;
}

static struct digest read_digest(tks_trace *trace, const char *vectors, unsigned flags)
{
    struct reading reading = {.trace = trace};
    tks_gpu_visitor visitor = {.size = sizeof visitor,
                               .user = &reading,
                               .flags = flags,
                               .piece = take_piece,
                               .events = take_events,
                               .end_dispatch = take_summary};
    setenv("TICKSCOPE_VECTORS", vectors, true);
    FUZZ_REQUIRE(tks_gpu_read(trace, &visitor, NULL) != TKS_ERROR_MEMORY);
    for (size_t lane = 0; lane < TKS_GPU_LANES; lane++)
        FUZZ_REQUIRE(!reading.is_live[lane]);
    return reading.digest;
}

static int fuzz_gpu_stream(const uint8_t *data, size_t size, bool is_gfx9)
{
    struct att_header header;
    if (size < ATT_HEADER_BYTES || !att_header_parse(load64(data), &header) || (header.isa == AMDGPU_GFX9) != is_gfx9)
        return 0;
    FUZZ_SAVE_PARTS(data, size, "trace.att", "listing");
    /* The input's size picks among the options, so that one run stays short. */
    size_t choice = size % 127;
    tks_options options = {.size = sizeof options,
                           .threads = 1,
                           .on_warning = fuzz_warning,
                           .listings = (const char *const[]){"listing"},
                           .listing_count = access("listing", F_OK) == 0,
                           .rules = choice & 1 ? TKS_GPU_RULES_0_1_7 : TKS_GPU_RULES_0_1_6,
                           .llvm = "none"};
    tks_trace *trace = tks_open("trace.att", &options, NULL);
    if (trace) {
        unsigned flags = choice & 2 ? TKS_GPU_WANT_SPANS : 0;
        struct digest plain = read_digest(trace, "off", flags), fast = read_digest(trace, "on", flags);
        FUZZ_REQUIRE(memcmp(&plain, &fast, sizeof plain) == 0);
        if (choice / 4 % 8 == 0)
            tks_gpu_stats_json(trace, TKS_GPU_BY_INSTRUCTION, fuzz_write, NULL, NULL);
        else if (choice / 4 % 8 <= 2)
            tks_dump(trace, choice / 4 % 8 == 1 ? "waits" : "records", fuzz_write, NULL, NULL);
        else if (choice / 4 % 8 == 3)
            fuzz_load(trace);
    }
    tks_close(trace);
    return 0;
}

#endif
