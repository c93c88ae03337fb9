/* Has a family make the copy that an HTML page would carry. */
#ifndef TESTS_FUZZ_COPIES_H
#define TESTS_FUZZ_COPIES_H

#include "support/fuzz.h"

#include "family/family.h"
#include "family/file_sink.h"

static inline bool fuzz_take_file(void *user, const char *path, struct input content, tks_error *error)
{
    (void)user;
    (void)error;
    FUZZ_REQUIRE(path[0] && (content.path || content.packed || content.memory));
    return true;
}

static inline bool fuzz_count_bytes(void *user, const char *bytes, size_t length)
{
    (void)bytes;
    *(uint64_t *)user += length;
    return *(uint64_t *)user < 16 << 20;
}

/* The page states a file's size before it makes the file again. */
static inline bool fuzz_take_made_file(void *user, const char *path, struct file_maker maker, tks_error *error)
{
    (void)user;
    (void)path;
    uint64_t sizes[2] = {0};
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct out out = {.write = fuzz_count_bytes, .user = &sizes[i]};
        ok = maker.make(maker.context, &out, error);
        out_flush(&out);
        out_free(&out);
    }
    FUZZ_REQUIRE(sizes[0] == sizes[1]);
    return ok;
}

static inline bool fuzz_take_text(void *user, const char *text, tks_error *error)
{
    (void)user;
    (void)error;
    FUZZ_REQUIRE(text != NULL);
    return true;
}

static inline bool fuzz_take_flag(void *user, const char *flag, const char *path, tks_error *error)
{
    return fuzz_take_text(user, flag, error) && fuzz_take_text(user, path, error);
}

static inline void fuzz_take_view(void *user, size_t view)
{
    (void)user;
    (void)view;
}

static inline bool fuzz_take_need(void *user, uint64_t bytes, const char *what, tks_error *error)
{
    (void)user;
    return bytes < 1 << 30 || fail(error, TKS_ERROR_INPUT, "%s", what);
}

static inline void fuzz_copy(tks_trace *trace)
{
    static const struct file_sink sink = {.add_file = fuzz_take_file,
                                          .add_path_flag = fuzz_take_flag,
                                          .add_source = fuzz_take_text,
                                          .add_note = fuzz_take_text,
                                          .add_made_file = fuzz_take_made_file,
                                          .open_at = fuzz_take_text,
                                          .keep_only_view = fuzz_take_view,
                                          .need_memory = fuzz_take_need,
                                          .wants_sources = true};
    tks_error error = {0};
    bool ok = trace->family->walk_files(trace, &sink, &error);
    FUZZ_REQUIRE(ok || error.status == TKS_ERROR_INPUT || error.status == TKS_ERROR_ARGUMENT);
}

#endif
