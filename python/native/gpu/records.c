#include "gpu/records.h"

#include <stdatomic.h>

enum { CHUNK_ROWS = 65536, CHUNK_RUNS = 4096, KNOWN_INSTRUCTIONS = 4096 };

struct row {
    int64_t time, duration, stall, category;
    uint64_t code_object, vaddr;
};

/* Consecutive rows of one wave. */
struct run {
    uint64_t dispatch;
    int64_t dispatch_index, se, cu, simd, slot, wave_begin;
    int64_t wave;  /* counts the engine's waves, since two can share a slot and a begin */
    int64_t index; /* of the first row, in the wave */
    int64_t count;
};

struct reading {
    struct handle *handle;
    atomic_bool out_of_memory;
};

struct chunk {
    struct handle *handle;
    struct run engine, lanes[TKS_GPU_LANES];
    size_t run_count, row_count;
    struct known {
        uint32_t index;
        const tks_gpu_instruction *instruction;
    } known[KNOWN_INSTRUCTIONS];
    struct run runs[CHUNK_RUNS];
    struct row rows[CHUNK_ROWS];
};

static bool begin_engine(void *user, const tks_gpu_engine *engine, void **state)
{
    struct reading *reading = user;
    struct chunk *chunk = *state = calloc(1, sizeof *chunk);
    if (!chunk) {
        reading->out_of_memory = true;
        return false;
    }
    chunk->handle = reading->handle;
    chunk->engine = (struct run){engine->dispatch->number, (int64_t)engine->dispatch->index, .se = engine->number};
    return true;
}

static bool flush(struct chunk *chunk)
{
    Py_ssize_t run_bytes = (Py_ssize_t)(chunk->run_count * sizeof(struct run));
    Py_ssize_t row_bytes = (Py_ssize_t)(chunk->row_count * sizeof(struct row));
    chunk->run_count = chunk->row_count = 0;
    return row_bytes == 0 ||
           post_message(chunk->handle, "(s(y#y#))", "output", chunk->runs, run_bytes, chunk->rows, row_bytes);
}

static struct row row_of(struct chunk *chunk, const tks_gpu_record *record)
{
    struct row row = {record->time, record->duration, record->stall, .category = record->category};
    if (record->instruction == TKS_NO_INSTRUCTION)
        return row;
    struct known *known = &chunk->known[record->instruction % KNOWN_INSTRUCTIONS];
    if (!known->instruction || known->index != record->instruction)
        *known = (struct known){record->instruction, tks_gpu_instruction_at(chunk->handle->trace, record->instruction)};
    row.code_object = known->instruction->function->code_object;
    row.vaddr = known->instruction->address;
    return row;
}

static bool take_piece(void *state, const tks_gpu_piece *piece)
{
    struct chunk *chunk = state;
    struct run *wave = &chunk->lanes[piece->lane];
    if (piece->first) {
        chunk->engine.wave++;
        *wave = chunk->engine;
        wave->cu = piece->cu;
        wave->simd = piece->simd;
        wave->slot = piece->slot;
        wave->wave_begin = piece->begin;
    }
    for (size_t done = 0; done < piece->record_count;) {
        if ((chunk->row_count == CHUNK_ROWS || chunk->run_count == CHUNK_RUNS) && !flush(chunk))
            return false;
        struct run *run = &chunk->runs[chunk->run_count++];
        for (*run = *wave; done < piece->record_count && chunk->row_count < CHUNK_ROWS; run->count++)
            chunk->rows[chunk->row_count++] = row_of(chunk, &piece->records[done++]);
        wave->index += run->count;
    }
    return true;
}

static bool end_engine(void *user, const tks_gpu_engine *engine, void *state)
{
    (void)user;
    (void)engine;
    return flush(state);
}

tks_status post_records(struct handle *handle, tks_error *error)
{
    struct reading reading = {.handle = handle};
    tks_gpu_visitor visitor = {.size = sizeof visitor,
                               .user = &reading,
                               .flags = TKS_GPU_HOLD_FEW | TKS_GPU_NEED_RECORDS,
                               .begin_engine = begin_engine,
                               .piece = take_piece,
                               .end_engine = end_engine,
                               .free_state = free};
    tks_status status = tks_gpu_read(handle->trace, &visitor, error);
    if (reading.out_of_memory)
        *error = (tks_error){status = TKS_ERROR_MEMORY, "out of memory"};
    return status;
}
