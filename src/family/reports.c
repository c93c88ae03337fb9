#include "family/reports.h"

bool report_give_page(struct report_sink *sink, struct page *page, tks_error *error)
{
    bool is_whole = page_finish(page);
    bool was_taken = is_whole && sink->take_page(sink->user, page);
    page_free(page);
    if (!is_whole)
        return fail_memory(error);
    return was_taken || fail_stopped(error);
}

void report_note(struct report_sink *sink, const char *message)
{
    if (sink->take_note)
        sink->take_note(message);
}

bool report_write(void *user, const char *bytes, size_t length)
{
    struct report_sink *sink = user;
    out_bytes(sink->out, bytes, length);
    return out_flush(sink->out);
}
