/* An Instruments bundle with three stores, as a folder; or, if the input has only one part, as a zip. */
#include "apple/reports.h"

#include <unistd.h>

#define CORE "a.trace/corespace/run1/core/"
#define STORE(number)                                                                                                  \
    CORE "stores/indexed-store-" #number "/schema.xml", CORE "stores/indexed-store-" #number "/bulkstore",             \
        CORE "stores/indexed-store-" #number "/bulkstore_descriptor"
#define UNIQUER(name) CORE "uniquing/" name "/integeruniquer.index", CORE "uniquing/" name "/integeruniquer.data"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* bundle.py makes the folders, and has the same order. */
    FUZZ_SAVE_PARTS(data, size, "a.trace/form.template", CORE "uniquing/strings",
                    CORE "uniquing/EngineeringTypes.etypes", UNIQUER("arrayUniquer"), UNIQUER("typedArrayUniquer"),
                    STORE(0), STORE(1), STORE(2));
    bool has_parts = access(CORE "uniquing/strings", F_OK) == 0;
    fuzz_recording(has_parts ? "a.trace" : "a.trace/form.template", size);
    return 0;
}
