/* An .rgp capture: its chunks, and the code objects that its load events name. */
#include "gpu/container.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_container("capture.rgp", data, size);
    return 0;
}
