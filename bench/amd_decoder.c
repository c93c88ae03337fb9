#include "amd_decoder.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

/* The parts of the decoder's binary interface that are used here. */
enum { SUCCESS = 0, NO_ROOM = 2, NO_INSTRUCTION = 3, WAVE_RECORD = 3 };

struct amd_record {
    uint64_t timing[2];
    struct amd_pc pc;
};

struct amd_wave {
    uint64_t identity_and_times[4];
    uint64_t state_count, record_count;
    const void *states;
    const struct amd_record *records;
};

struct run {
    struct amd_decoder *decoder;
    uint8_t *bytes;
    size_t size;
    uint64_t load_address;
    bool counts_placed;
    struct amd_counts *counts;
};

static uint64_t give_data(uint8_t **buffer, uint64_t *size, void *user)
{
    struct run *run = user;
    *buffer = run->bytes;
    *size = run->size;
    run->size = 0;
    return *size;
}

static int take_records(int type, void *items, uint64_t count, void *user)
{
    struct run *run = user;
    for (uint64_t i = 0; type == WAVE_RECORD && i < count; i++) {
        const struct amd_wave *wave = (struct amd_wave *)items + i;
        run->counts->records += wave->record_count;
        for (uint64_t k = 0; run->counts_placed && k < wave->record_count; k++)
            run->counts->placed_records += wave->records[k].pc.address != 0;
    }
    return SUCCESS;
}

static int give_instruction(char *text, uint64_t *size, uint64_t *length, struct amd_pc pc, void *user)
{
    struct run *run = user;
    uint64_t key[] = {pc.code_object, pc.address};
    if (pc.code_object == 0 && pc.address != 0) {
        run->load_address = run->load_address ? run->load_address : pc.address - run->decoder->start[1];
        key[0] = run->decoder->start[0];
        key[1] = pc.address - run->load_address;
    }
    const tks_gpu_instruction *instruction = map_get(&run->decoder->instructions, key, sizeof key);
    if (!instruction)
        return NO_INSTRUCTION;
    uint64_t room = *length;
    *length = strlen(instruction->text);
    *size = instruction->size;
    if (*length > room)
        return NO_ROOM;
    memcpy(text, instruction->text, *length);
    return SUCCESS;
}

bool amd_decoder_load(struct amd_decoder *decoder, const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void *parse = library ? dlsym(library, "rocprof_trace_decoder_parse_data") : NULL;
    if (!parse)
        fprintf(stderr, "error: %s\n", dlerror());
    memcpy(&decoder->parse, &parse, sizeof parse);
    return parse != NULL;
}

bool amd_decoder_add_instruction(struct amd_decoder *decoder, const tks_gpu_instruction *instruction)
{
    uint64_t key[] = {instruction->function->code_object, instruction->address};
    struct map_entry *entry = map_put(&decoder->instructions, key, sizeof key);
    if (entry)
        entry->value = (void *)instruction;
    return entry != NULL;
}

bool amd_decoder_run(struct amd_decoder *decoder, uint8_t *bytes, size_t size, bool counts_placed,
                     struct amd_counts *counts)
{
    struct run run = {
        .decoder = decoder, .bytes = bytes, .size = size, .counts_placed = counts_placed, .counts = counts};
    return decoder->parse(give_data, take_records, give_instruction, &run) == SUCCESS;
}
