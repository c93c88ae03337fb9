/* A thread trace of RDNA or gfx1250, stitched to a listing. */
#include "gpu/stream.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_gpu_stream(data, size, false);
}
