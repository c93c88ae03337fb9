/* A Mach-O file, a dSYM or an archive of Instruments, in which addresses are looked up and their names made readable.
 */
#include "support/fuzz.h"

#include "apple/symbols/macho.h"
#include "apple/symbols/namer.h"

#include <string.h>

/* Where symbols.py puts functions, and where a linker does. */
enum { WRITTEN_CODE = 0x4000, WRITTEN_STEP = 0x208, LINKED_CODE = 0x280, LINKED_STEP = 4, LOOK_UPS = 48 };

static void look_up(struct apple_namer *namer, const uint8_t uuid[16], uint64_t offset)
{
    const struct apple_mapping mapping = {.uuid = uuid, .segment = "__TEXT"};
    const struct apple_frame *frame = namer_frame_at(namer, &mapping, offset, ADDRESS_EXACT);
    for (; frame; frame = frame->inlined_in) {
        FUZZ_REQUIRE(frame->address == offset);
        fuzz_check_text(frame->function->name);
        fuzz_check_text(frame->file);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_save("symbols", data, size);
    struct kdebug_source source = {.name = "trace", .on_warning = fuzz_warning, .memory_budget = KDEBUG_FREE_BUDGET};
    macho_images images = {0};
    macho_find_images(input_of_file("symbols"), &images, &(tks_error){0});
    uint8_t uuid[16] = {0};
    struct apple_namer namer = {0};
    namer_start(&namer, &source, (const char *const[]){"symbols"}, images.count > 0);
    if (images.count > 0)
        memcpy(uuid, ARRAY_LAST(&images)->uuid, sizeof uuid);
    else
        symbol_library_add_archive(&namer.library, uuid, input_of_file("symbols"));
    for (uint64_t i = 0; i < LOOK_UPS; i++) {
        look_up(&namer, uuid, WRITTEN_CODE + i * WRITTEN_STEP);
        look_up(&namer, uuid, LINKED_CODE + i * LINKED_STEP);
    }
    namer_free(&namer);
    free(images.items);
    return 0;
}
