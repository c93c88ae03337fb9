/* A control-code ELF, and the xrt.ini, CSV, counter and PLIO files that go with it into a CT script. */
#include "support/fuzz.h"

#include "tickscope/aie_script.h"

#include <unistd.h>

static bool check_location(void *user, const tks_aie_location *location)
{
    (void)user;
    const char *texts[] = {location->kernel, location->instance, location->file, location->name, location->description};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        fuzz_check_text(texts[i]);
    return true;
}

static void remove_script(void *user, const char *path)
{
    (void)user;
    fuzz_check_text(path);
    FUZZ_REQUIRE(unlink(path) == 0);
}

static const char *if_present(const char *name)
{
    return access(name, F_OK) == 0 ? name : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FUZZ_SAVE_PARTS(data, size, "code.elf", "xrt.ini", "lines.csv", "counters.json", "plip_info.json");
    tks_aie_source source = {
        .size = sizeof source, .elf = "code.elf", .csv = if_present("lines.csv"), .on_warning = fuzz_warning};
    if (tks_aie_locations(&source, check_location, NULL) != TKS_OK)
        source.elf = NULL;
    tks_aie_ct_options options = {.size = sizeof options,
                                  .ini = if_present("xrt.ini"),
                                  .counters = if_present("counters.json"),
                                  .columns = source.elf && size & 2 ? 0 : 4,
                                  .dialect = size & 1 ? TKS_AIE_DIALECT_PR35 : TKS_AIE_DIALECT_HEAD,
                                  .on_file = remove_script};
    tks_aie_write_ct(&source, &options, NULL);
    return 0;
}
