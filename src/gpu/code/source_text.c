#include "gpu/code/source_text.h"

const char *source_text(struct out *scratch, const tks_source_frame *source, bool with_callers)
{
    scratch->text.count = 0;
    for (const tks_source_frame *frame = source; frame; frame = with_callers ? frame->caller : NULL) {
        out_text(scratch, frame == source ? "" : SOURCE_TEXT_ARROW);
        out_text(scratch, frame->file);
        if (frame->line >= 0) {
            out_char(scratch, ':');
            out_i64(scratch, frame->line);
        }
    }
    return out_string(scratch);
}
