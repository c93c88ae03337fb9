/* Two designs in any form, a core's ELF and XDP's timestamps, beside a fixed event trace. */
#include "support/fuzz.h"

#include "npu/events/capture.h"
#include "npu/opening/trace.h"
#include "tickscope/dump.h"

/* Names of events and ports go into CSV without quotes. */
static void check_slots(const struct event_unit *unit)
{
    for (const struct event_slot *slot = unit->slots; slot < unit->slots + EVENT_SLOTS; slot++) {
        FUZZ_REQUIRE(slot->event[0] && !strpbrk(slot->event, ",\"\n"));
        FUZZ_REQUIRE(!slot->port || !strpbrk(slot->port, ",\"\n"));
        fuzz_check_text(slot->event);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FUZZ_SAVE_PARTS(data, size, "a.mlir", "core_0_2.elf", "aie_event_timestamps.bin", "insts.bin");
    tks_options options = {.size = sizeof options, .on_warning = fuzz_warning};
    tks_trace *trace = tks_open("trace.bin", &options, NULL);
    FUZZ_REQUIRE(trace);
    /* A file that was only found never keeps the trace from being read. */
    tks_error error = {0};
    struct event_capture *capture = event_capture_read(npu_events_of(trace), false, &error);
    FUZZ_REQUIRE(capture);
    for (size_t i = 0; i < capture->units.count; i++)
        check_slots(&capture->units.items[i]);
    if (capture->programs.count > 0)
        FUZZ_REQUIRE(tks_dump(trace, "pcs", fuzz_write, NULL, NULL) == TKS_OK);
    event_capture_free(capture);
    tks_close(trace);
    return 0;
}
