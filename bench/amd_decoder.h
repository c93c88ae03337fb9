/* Runs AMD's released decoder through its public API, from a library that the user names. */
#ifndef BENCH_AMD_DECODER_H
#define BENCH_AMD_DECODER_H

#include "base/map.h"
#include "tickscope/tickscope.h"

struct amd_pc {
    uint64_t address, code_object;
};

struct amd_decoder {
    int (*parse)(uint64_t (*give_data)(uint8_t **buffer, uint64_t *size, void *user),
                 int (*take_records)(int type, void *items, uint64_t count, void *user),
                 int (*give_instruction)(char *text, uint64_t *size, uint64_t *length, struct amd_pc pc, void *user),
                 void *user);
    struct map instructions; /* tks_gpu_instruction by code object and address */
    uint64_t start[2];       /* those of a wave's start, to place traces in which it finds no load address */
};

struct amd_counts {
    uint64_t records, placed_records;
};

bool amd_decoder_load(struct amd_decoder *decoder, const char *path);
bool amd_decoder_add_instruction(struct amd_decoder *decoder, const tks_gpu_instruction *instruction);
/* Decodes one stream. Only with `counts_placed` does the callback look at single records. */
bool amd_decoder_run(struct amd_decoder *decoder, uint8_t *bytes, size_t size, bool counts_placed,
                     struct amd_counts *counts);

#endif
