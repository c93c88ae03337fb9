#include "gpu/capture/sniff.h"

#include "base/bytes.h"
#include "base/text.h"
#include "gpu/capture/header.h"
#include "os/text_input.h"

struct start {
    uint8_t bytes[16];
    uint64_t stored_size;
};

static bool read_start(struct input input, struct start *start, tks_error *error)
{
    struct window window;
    if (!window_open_unpacked(&window, input, error))
        return false;
    memcpy(start->bytes, window.at, sizeof start->bytes);
    start->stored_size = window_stored_size(&window);
    window_close(&window);
    return true;
}

static enum att_content content_as_text(struct input input)
{
    struct window window;
    char start[4096] = "";
    if (!window_open_text(&window, input, NULL))
        return ATT_CONTENT_FOREIGN;
    memcpy(start, window.at, MIN((size_t)(window.end - window.at), sizeof start - 1));
    window_close(&window);
    if (text_holds_any_case(start, "Sample_Timestamp") && text_holds_any_case(start, "Exec_Mask"))
        return ATT_CONTENT_PC_SAMPLES;
    bool is_listing = text_holds_any_case(start, "vaddr") || text_holds_any_case(start, "\"code\"");
    return is_listing ? ATT_CONTENT_LISTING : ATT_CONTENT_FOREIGN;
}

bool att_sniff(struct input input, uint64_t *size, enum att_content *content, tks_error *error)
{
    struct start start;
    struct att_header header;
    if (!read_start(input, &start, error))
        return false;
    *size = start.stored_size;
    *content = att_header_parse(load64(start.bytes), &header)    ? ATT_CONTENT_STREAM
               : memcmp(start.bytes, "\177ELF", 4) == 0          ? ATT_CONTENT_CODE_OBJECT
               : memcmp(start.bytes, "SQLite format 3", 15) == 0 ? ATT_CONTENT_DATABASE
                                                                 : content_as_text(input);
    return true;
}

/* Two bytes make a gfx9 header, and many a dump of numbers starts with them. */
bool att_is_surely_stream(struct input input, tks_error *error)
{
    struct start start;
    struct att_header header;
    if (!read_start(input, &start, error))
        return false;
    uint64_t word = load64(start.bytes);
    if (!att_header_parse(word, &header))
        return false;
    return header.isa != AMDGPU_GFX9 || (header.simd_mask && bits(word, 33, 63) == 0);
}
