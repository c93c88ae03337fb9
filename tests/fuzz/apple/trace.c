/* An Apple trace of any format, with a codes file: containers, records, events, logs and the viewer's loader. */
#include "support/copies.h"
#include "support/exports.h"

#include "tickscope/dump.h"
#include "tickscope/kdebug_report.h"

#include <string.h>
#include <unistd.h>

enum { PIECE_BYTES = 1000 };

struct stream {
    const uint8_t *at;
    size_t left;
};

static ptrdiff_t read_piece(void *user, void *bytes, size_t capacity)
{
    struct stream *stream = user;
    size_t size = stream->left < PIECE_BYTES ? stream->left : PIECE_BYTES;
    size = size < capacity ? size : capacity;
    memcpy(bytes, stream->at, size);
    stream->at += size;
    stream->left -= size;
    return (ptrdiff_t)size;
}

static void print(tks_kdebug *pass, tks_kdebug_report_kind kind, size_t choice)
{
    tks_kdebug_report_options options = {.size = sizeof options,
                                         .kind = kind,
                                         .format = choice & 1 ? TKS_KDEBUG_JSON : TKS_KDEBUG_TEXT,
                                         .time = (tks_kdebug_time_form)(choice % 5),
                                         .show_tid = choice & 2,
                                         .show_cpu = choice & 2,
                                         .matches = &(tks_kdebug_match){TKS_KDEBUG_LACKS, true, "DEMO"},
                                         .match_count = choice % 7 == 3};
    if (pass)
        tks_kdebug_report(pass, &options, fuzz_write, NULL, NULL);
    tks_kdebug_close(pass);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FUZZ_SAVE_PARTS(data, size, "trace", "codes");
    tks_options options = {.size = sizeof options, .on_warning = fuzz_warning};
    options.codes = access("codes", F_OK) == 0 ? "codes" : NULL;
    tks_trace *trace = tks_open("trace", &options, NULL);
    if (trace && tks_kind(trace) == TKS_TRACE_KDEBUG) {
        /* The input's size picks among the options, so that one run stays short. */
        size_t choice = size % 61;
        tks_kdebug_options filters = {.size = sizeof filters, .all = true, .on_warning = fuzz_warning};
        print(tks_kdebug_open_trace(trace, &filters, NULL), TKS_KDEBUG_TRACES, choice);
        filters.all = choice & 4;
        filters.process = choice % 7 == 0 ? "demo" : NULL;
        filters.from = choice % 11 == 0 ? "1us" : NULL;
        filters.has_tid = choice % 13 == 1;
        filters.tid = 700;
        filters.classes = (const uint64_t[]){4, 0x25};
        filters.class_count = choice % 5 == 2 ? 2 : 0;
        filters.groups = (const char *const[]){"disk", "fs"};
        filters.group_count = choice == 17 ? 2 : 0;
        tks_kdebug_report_kind kind = (tks_kdebug_report_kind)(choice % TKS_KDEBUG_CPU_TRACE);
        print(choice & 8 ? tks_kdebug_open_stream(read_piece, &(struct stream){data, size}, &filters, NULL)
                         : tks_kdebug_open_trace(trace, &filters, NULL),
              kind, choice / TKS_KDEBUG_CPU_TRACE);
        static const char *const tables[] = {"events", "timeline", "chunks", "calls"};
        tks_dump(trace, tables[choice % 4], fuzz_write, NULL, NULL);
        if (choice < 8)
            fuzz_export(trace, choice, "1us", "2ms");
        else if (choice % 4 == 0)
            fuzz_copy(trace);
        else
            fuzz_load(trace);
    }
    tks_close(trace);
    return 0;
}
