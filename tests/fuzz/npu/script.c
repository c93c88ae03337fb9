/* A CT script and the map of its control code: checking and compiling. */
#include "support/fuzz.h"

#include "tickscope/aie_script.h"

static void check_finding(void *user, const tks_aie_finding *finding)
{
    fuzz_check_text(finding->message);
    fuzz_check_text(finding->remedy);
    *(bool *)user |= finding->severity == TKS_AIE_FATAL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FUZZ_SAVE_PARTS(data, size, "map.json", "script.ct");
    bool is_fatal = false;
    tks_aie_source source = {.size = sizeof source, .map = "map.json", .user = &is_fatal, .on_warning = fuzz_warning};
    if (tks_aie_check("script.ct", &source, check_finding, NULL) == TKS_OK) {
        tks_status status = tks_aie_compile("script.ct", &source, 1u << 20, "buffer.bin", NULL);
        FUZZ_REQUIRE(status != TKS_OK || !is_fatal);
    }
    return 0;
}
