/* What one instruction moves and computes, from its text. */
#ifndef GPU_CODE_WORK_H
#define GPU_CODE_WORK_H

#include <stdbool.h>
#include <stdint.h>

enum amdgpu_access {
    ACCESS_NONE,
    ACCESS_LOAD, /* these two go to vector memory */
    ACCESS_STORE,
    ACCESS_LDS_READ,
    ACCESS_LDS_WRITE,
    ACCESS_OTHER, /* an atomic, a shuffle of lanes, or an access whose name gives no width */
};

/* Counts are for one lane. */
struct amdgpu_work {
    uint8_t access;
    uint8_t bytes;
    bool has_two_addresses; /* as ds_read2 has; `bytes` covers both */
    bool is_into_lds;
    bool is_streaming; /* marked non-temporal: its author expects no cache to hold the data */
    bool is_transcendental;
    uint8_t flops; /* of a vector instruction that is no matrix instruction. A multiply-add is 2 */
};

struct amdgpu_work amdgpu_work_of(const char *text);
/* The bytes of one access, up to 16, as its mnemonic gives them; 0 if it does not. */
uint8_t amdgpu_named_width(const char *text);

/* A bit for each operand that makes up an access's address, as amdgpu_writes() counts them. */
unsigned amdgpu_address_operands(const char *text, struct amdgpu_work work);

/* Whether an ALU instruction works on integers or moves bits, as one that computes an address does. */
bool amdgpu_is_integer_work(const char *text);

#endif
