/* Version, errors and warnings, and the conventions of the whole API.
 *
 * - The library never prints, exits or aborts.
 * - A struct that you fill begins with `size`: zero the struct and set `size` to its sizeof. Zero always means
 *   "the default", so a program keeps working when later releases add fields.
 * - A struct that the library hands out singly, by pointer, may gain fields at its end. One handed out in arrays
 *   never changes.
 * - Text taken from a trace is valid UTF-8 without control characters. Paths are the file system's own bytes. */
#ifndef TICKSCOPE_CORE_H
#define TICKSCOPE_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define TKS_API extern "C" __attribute__((visibility("default")))
#else
#define TKS_API extern __attribute__((visibility("default")))
#endif

typedef enum tks_status {
    TKS_OK = 0,
    TKS_ERROR_ARGUMENT, /* an option or argument makes no sense */
    TKS_ERROR_IO,       /* a file could not be read or written */
    TKS_ERROR_INPUT,    /* the input is not a trace, or nothing in it can be used */
    TKS_ERROR_MEMORY,
    TKS_ERROR_STOPPED, /* one of your callbacks returned false */
} tks_status;

/* Every function that takes one also takes NULL, and writes to it only on failure. */
typedef struct tks_error {
    tks_status status;
    char message[1020]; /* names the cause, for people */
} tks_error;

/* Something was lost or is in doubt, and the work went on. */
typedef struct tks_warning {
    const char *code;    /* for programs, such as "DATA_LOST"; docs/gpu-traces.md lists them */
    const char *message; /* for people: the file, the offset and what was lost */
} tks_warning;

/* Takes a piece of output. Returns false to stop. */
typedef bool tks_write_fn(void *user, const char *bytes, size_t length);

/* The library's version, as "major.minor.patch". */
TKS_API const char *tks_version(void);

#endif
