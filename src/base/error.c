#include "base/error.h"

#include "base/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MAX_WARNINGS = 1000 };

bool fail(tks_error *error, tks_status status, const char *format, ...)
{
    if (!error)
        return false;
    va_list arguments;
    va_start(arguments, format);
    text_format_clean(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
    return false;
}

bool fail_stopped(tks_error *error)
{
    return fail(error, TKS_ERROR_STOPPED, "stopped by the caller");
}

bool fail_errno(tks_error *error, const char *action, const char *path)
{
    int number = errno;
    char reason[128];
    if (strerror_r(number, reason, sizeof reason) != 0)
        snprintf(reason, sizeof reason, "error %d", number);
    return fail(error, number == ENOMEM ? TKS_ERROR_MEMORY : TKS_ERROR_IO, "cannot %s %s: %s", action, path, reason);
}

tks_status error_hand_over(const tks_error *failure, tks_error *error)
{
    if (error && failure->status != TKS_OK)
        *error = *failure;
    return failure->status;
}

bool copy_sized(void *ours, size_t our_size, const void *theirs, tks_error *error)
{
    memset(ours, 0, our_size);
    if (!theirs)
        return true;
    size_t their_size;
    memcpy(&their_size, theirs, sizeof their_size);
    if (their_size < sizeof their_size)
        return fail(error, TKS_ERROR_ARGUMENT, "set the struct's `size` field to its sizeof");
    for (size_t i = our_size; i < their_size; i++)
        if (((const char *)theirs)[i] != 0)
            return fail(error, TKS_ERROR_ARGUMENT, "an option is set that this release of libtickscope does not know");
    memcpy(ours, theirs, MIN(our_size, their_size));
    return true;
}

void warn(struct warnings *warnings, const char *code, const char *format, ...)
{
    if (warnings->list.count > MAX_WARNINGS)
        return;
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    text_format_clean(message, sizeof message, format, arguments);
    va_end(arguments);
    if (warnings->list.count >= MAX_WARNINGS) {
        code = "TOO_MANY";
        snprintf(message, sizeof message, "more than %d warnings; the rest are left out", MAX_WARNINGS);
    }
    size_t length = strlen(message);

    for (size_t i = warnings->list.count; i-- > 0;)
        if (strcmp(warnings->list.items[i]->message, message) == 0)
            return;

    tks_warning *warning = malloc(sizeof *warning + length + 1);
    if (!warning || !ARRAY_PUSH(&warnings->list, warning)) {
        free(warning);
        warnings->out_of_memory = true;
        return;
    }
    *warning = (tks_warning){.code = code, .message = memcpy(warning + 1, message, length + 1)};
}

void warnings_copy(struct warnings *to, const struct warnings *from)
{
    for (size_t i = 0; i < from->list.count; i++)
        warn(to, from->list.items[i]->code, "%s", from->list.items[i]->message);
    to->out_of_memory |= from->out_of_memory;
}

static int by_message(const void *a, const void *b)
{
    return strcmp((*(tks_warning *const *)a)->message, (*(tks_warning *const *)b)->message);
}

void warnings_sort(struct warnings *warnings)
{
    ARRAY_SORT(&warnings->list, by_message);
}

void warnings_free(struct warnings *warnings)
{
    for (size_t i = 0; i < warnings->list.count; i++)
        free(warnings->list.items[i]);
    free(warnings->list.items);
    *warnings = (struct warnings){0};
}

bool warnings_deliver(struct warnings *warnings, void (*on_warning)(void *user, const tks_warning *warning), void *user)
{
    bool is_whole = !warnings->out_of_memory;
    for (size_t i = 0; on_warning && i < warnings->list.count; i++)
        on_warning(user, warnings->list.items[i]);
    warnings_free(warnings);
    return is_whole;
}
