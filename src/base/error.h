/* Errors and warnings. Their messages are cleaned, so they may quote a trace. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "base/array.h"
#include "tickscope/core.h"

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* These fill `error` unless it is NULL, and return false for the caller to pass on. */
PRINTF_LIKE(3) bool fail(tks_error *error, tks_status status, const char *format, ...);
bool fail_stopped(tks_error *error);
/* "cannot <action> <path>: <errno's text>" */
bool fail_errno(tks_error *error, const char *action, const char *path);

/* Inline, so that static analysis sees that it returns false. */
static inline bool fail_memory(tks_error *error)
{
    fail(error, TKS_ERROR_MEMORY, "out of memory");
    return false;
}

/* Hands `failure` to a caller of the public API, whose `error` may be NULL. */
tks_status error_hand_over(const tks_error *failure, tks_error *error);

/* Copies a public struct that begins with its own size, which may be older or newer than ours. NULL is all zero. */
bool copy_sized(void *ours, size_t our_size, const void *theirs, tks_error *error);

/* Zeroed is empty. */
struct warnings {
    ARRAY(tks_warning *) list;
    bool out_of_memory;
};

/* `code` must be a literal. A warning that is already there is not added again. */
PRINTF_LIKE(3) void warn(struct warnings *warnings, const char *code, const char *format, ...);
void warnings_copy(struct warnings *to, const struct warnings *from);
/* Orders by message, for warnings that threads raised. */
void warnings_sort(struct warnings *warnings);
void warnings_free(struct warnings *warnings);
/* Hands them to `on_warning`, which may be NULL, and frees them. False if memory ran out for one. */
bool warnings_deliver(struct warnings *warnings, void (*on_warning)(void *user, const tks_warning *warning),
                      void *user);

#endif
