/* tinygrad's profile: the pickle, its events, and hand-assembled kernels. */
#include "gpu/container.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_container("profile.pkl", data, size);
    return 0;
}
