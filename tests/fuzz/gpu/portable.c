/* The index of a portable copy, beside sound streams and wave files. A copy of it in turn must be possible. */
#include "support/exports.h"

#include "family/family.h"
#include "family/file_sink.h"
#include "gpu/capture/portable.h"
#include "tickscope/dump.h"
#include "tickscope/gpu_explain.h"
#include "tickscope/gpu_stats.h"

static bool take_file(void *user, const char *path, struct input content, tks_error *error)
{
    (void)user, (void)content, (void)error;
    FUZZ_REQUIRE(strncmp(path, "./", 2) == 0 && !strstr(path, ".."));
    return true;
}

static bool take_text(void *user, const char *text, tks_error *error)
{
    (void)user, (void)error;
    fuzz_check_text(text);
    return true;
}

static bool take_need(void *user, uint64_t bytes, const char *what, tks_error *error)
{
    (void)bytes;
    return take_text(user, what, error);
}

static void use(tks_trace *trace, size_t choice)
{
    static const struct file_sink sink = {.add_file = take_file,
                                          .add_source = take_text,
                                          .add_note = take_text,
                                          .need_memory = take_need,
                                          .wants_sources = true};
    tks_error error;
    if (choice == 0)
        fuzz_load(trace);
    else if (choice == 1)
        tks_dump(trace, "records", fuzz_write, NULL, NULL);
    else if (choice == 2)
        tks_gpu_explain(trace, NULL, fuzz_write, NULL, NULL);
    else if (choice == 3)
        tks_gpu_kernels(trace, NULL, fuzz_write, NULL, NULL);
    else if (choice == 4)
        tks_gpu_stats_json(trace, TKS_GPU_BY_LINE, fuzz_write, NULL, NULL);
    else if (choice == 5)
        trace->family->walk_files(trace, &sink, &error);
    else
        fuzz_export(trace, choice - 6, NULL, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_save(ATT_PORTABLE_INDEX, data, size);
    tks_options options = {.size = sizeof options, .threads = 1, .on_warning = fuzz_warning};
    tks_error error = {0};
    tks_trace *trace = tks_open(".", &options, &error);
    FUZZ_REQUIRE(trace || error.message[0]);
    fuzz_check_text(error.message);
    /* The input's size picks among the uses, so that one run stays short. */
    if (trace)
        use(trace, size % 10);
    tks_close(trace);
    return 0;
}
