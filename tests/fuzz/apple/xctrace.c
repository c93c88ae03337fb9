/* The XML of `xctrace export`. */
#include "apple/reports.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_save("a.xml", data, size);
    fuzz_recording("a.xml", size);
    return 0;
}
