#include "gpu/export/rcv.h"

#include <inttypes.h>
#include <stdio.h>

/* The waves that one slot of one SIMD has had. */
struct rcv_slot {
    unsigned place; /* 256 * SIMD + slot */
    uint64_t waves;
    struct spool files;
};

/* A row for each counter on which the wait retired something. */
static void add_waits(struct rcv *rcv, struct spool *waits, const struct walk_step *step)
{
    for (unsigned counter = AMDGPU_COUNTER_COUNT; counter-- > 0;) {
        struct out *out = NULL;
        for (size_t i = 0; i < step->links.count; i++) {
            const struct amdgpu_wait_link *link = &step->links.items[i];
            if (link->counter != counter || !link->certain)
                continue;
            if (out) {
                out_text(out, ",[");
            } else {
                out = spool_item(waits, &rcv->scratch);
                out_char(out, '[');
                out_u64(out, step->row->number);
                out_text(out, ",[[");
            }
            out_u64(out, link->operation.instruction);
            out_text(out, ",0]");
        }
        if (out)
            out_text(out, "]]");
    }
}

void rcv_add_step(void *user, const struct walk_wave *wave, const struct walk_step *step)
{
    struct rcv *rcv = user;
    const tks_gpu_record *record = step->record;
    RCV_ADD_ROW(rcv, &rcv->waves[wave->lane].instructions, record->time, record->category, record->stall,
                record->duration, step->row ? step->row->number : 0);
    if (step->links.count > 0)
        add_waits(rcv, &rcv->waves[wave->lane].waits, step);
}

void rcv_add_span(void *user, const struct walk_wave *wave, tks_gpu_span span)
{
    struct rcv *rcv = user;
    RCV_ADD_ROW(rcv, &rcv->waves[wave->lane].timeline, span.state, span.cycles);
}

/* NULL when memory runs out. */
static struct rcv_slot *slot_of(struct rcv *rcv, const struct walk_wave *wave)
{
    unsigned place = wave->simd * 256u + wave->slot;
    size_t at;
    PARTITION_POINT(at, rcv->slots.count, i, rcv->slots.items[i]->place < place);
    if (at < rcv->slots.count && rcv->slots.items[at]->place == place)
        return rcv->slots.items[at];
    struct rcv_slot *slot = calloc(1, sizeof *slot);
    if (!slot || !ARRAY_PUSH(&rcv->slots, slot)) {
        free(slot);
        return NULL;
    }
    slot->place = place;
    memmove(&rcv->slots.items[at + 1], &rcv->slots.items[at], (rcv->slots.count - 1 - at) * sizeof slot);
    rcv->slots.items[at] = slot;
    return slot;
}

void rcv_write_wave(void *user, const struct walk_wave *wave)
{
    struct rcv *rcv = user;
    struct rcv_wave *lists = &rcv->waves[wave->lane];
    struct json_writer *json = &rcv->json;
    struct rcv_slot *slot = slot_of(rcv, wave);
    if (!export_has_memory(rcv->walk.job, slot))
        return;
    uint64_t id = slot->waves++;
    char name[RCV_MAX_NAME], engine[16];
    snprintf(name, sizeof name, "se%u_sm%u_sl%u_wv%" PRIu64 ".json", rcv->walk.engine, wave->simd, wave->slot, id);
    snprintf(engine, sizeof engine, "SE%u", rcv->walk.engine);
    out_format(spool_item(&slot->files, &rcv->scratch), "\"%" PRIu64 "\":[\"%s\",%" PRId64 ",%" PRId64 "]", id, name,
               wave->begin, wave->end);
    if (!rcv_open_file(rcv, "%s", name))
        return;
    jw_object(json, NULL);
    jw_i64(json, "duration", wave->end - wave->begin);
    jw_string(json, "name", engine);
    jw_u64(json, "num_insts", wave->records);
    jw_u64(json, "num_stitched", wave->placed_records);
    jw_object(json, "wave");
    jw_i64(json, "begin", wave->begin);
    jw_u64(json, "cu", wave->cu);
    jw_i64(json, "end", wave->end);
    jw_u64(json, "id", id);
    rcv_write_list(rcv, "instructions", &lists->instructions);
    jw_u64(json, "simd", wave->simd);
    jw_u64(json, "slot", wave->slot);
    rcv_write_list(rcv, "timeline", &lists->timeline);
    rcv_write_list(rcv, "waitcnt", &lists->waits);
    jw_end_object(json);
    jw_end_object(json);
    rcv_close_file(rcv);
}

static void forget_slots(struct rcv *rcv)
{
    for (size_t i = 0; i < rcv->slots.count; i++) {
        spool_free(&rcv->slots.items[i]->files);
        free(rcv->slots.items[i]);
    }
    rcv->slots.count = 0;
}

void rcv_list_waves(struct rcv *rcv)
{
    if (rcv->slots.count == 0)
        return;
    struct out *out = spool_item(&rcv->wave_files, &rcv->scratch);
    out_format(out, "\"%u\":{", rcv->walk.engine);
    for (size_t i = 0; i < rcv->slots.count; i++) {
        struct rcv_slot *slot = rcv->slots.items[i];
        if (i == 0 || slot->place / 256 != rcv->slots.items[i - 1]->place / 256)
            out_format(out, "%s\"%u\":{", i ? "}," : "", slot->place / 256);
        else
            out_char(out, ',');
        out_format(out, "\"%u\":{", slot->place % 256);
        spool_drain(&slot->files, out);
        out_char(out, '}');
    }
    out_text(out, "}}");
    forget_slots(rcv);
}

void rcv_free_waves(struct rcv *rcv)
{
    for (struct rcv_wave *lists = rcv->waves; lists < rcv->waves + TKS_GPU_LANES; lists++) {
        spool_free(&lists->instructions);
        spool_free(&lists->timeline);
        spool_free(&lists->waits);
    }
    forget_slots(rcv);
    free(rcv->slots.items);
}
