/* A thread trace of MI200 to MI350, stitched to a listing. */
#include "support/gpu_stream.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_gpu_stream(data, size, true);
}
