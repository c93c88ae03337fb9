#include "gpu/capture/header.h"

#include "base/bytes.h"

enum { HEADER_TOKEN = 0x11 };

bool att_header_parse(uint64_t word, struct att_header *header)
{
    /* Bits 13-15 should tell MI200, MI300 and MI350 apart, but real traces of all three say 4. */
    if ((bits(word, 0, 12) == 0 || bits(word, 0, 12) == HEADER_TOKEN) && bits(word, 13, 15) - 4 < 3) {
        *header = (struct att_header){
            .isa = AMDGPU_GFX9, .target_cu = (uint8_t)bits(word, 20, 24), .simd_mask = (uint8_t)bits(word, 16, 19)};
        return true;
    }
    unsigned version = bits(word, 7, 12);
    if (bits(word, 0, 6) != HEADER_TOKEN || version < 1 || version > 5)
        return false;
    static const uint8_t isas[] = {[1] = AMDGPU_GFX10, AMDGPU_GFX10, AMDGPU_GFX11, AMDGPU_GFX12, AMDGPU_GFX1250};
    unsigned rate = bits(word, 28, version < 3 ? 31 : 30);
    *header = (struct att_header){
        .isa = isas[version],
        .target_cu = att_rdna_cu(bits(word, 19, 19), bits(word, 15, version == 5 ? 18 : 17)),
        .simd_mask = (uint8_t)(1u << bits(word, 13, 14)),
        .double_rate = rate ? 1u << (rate - 1) : 1,
        .double_derate = 1u << bits(word, 33, 35),
        .transcendental_cycles = version == 5 && bits(word, 60, 60) ? 2 : 4,
        .silent_barrier_waits = version == 4 && bits(word, 59, 59),
    };
    return true;
}
