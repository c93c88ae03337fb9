/* A thread trace of MI200 to MI350, stitched to a listing. */
#include "gpu/stream.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_gpu_stream(data, size, true);
}
