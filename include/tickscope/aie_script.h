/* Before an AMD NPU run: finding a program's layer boundaries, and writing, checking and compiling CT scripts.
 * docs/npu-tracing.md explains the terms. All of these may run on many threads at once. */
#ifndef TICKSCOPE_AIE_SCRIPT_H
#define TICKSCOPE_AIE_SCRIPT_H

#include "tickscope/core.h"

/* The name that the CSV of lines has by convention, and the widest partition. */
#define TKS_AIE_USUAL_CSV "aie_profile_timestamps.csv"
#define TKS_AIE_MAX_COLUMNS 128

/* The control code that a call works on, and where its warnings go. */
typedef struct tks_aie_source {
    size_t size;
    const char *elf;
    const char *kernel; /* "KERNEL" or "KERNEL:INSTANCE"; NULL is all. An ELF with one nameless program ignores it */
    const char *csv;    /* for tks_aie_write_ct(): lines to probe, if there is no ELF or it has none */
    const char *map;    /* for checking and compiling, in place of `elf`: a file with the text of its .dump */
    void *user;         /* for every callback of the call */
    void (*on_warning)(void *user, const tks_warning *warning);
} tks_aie_source;

/* A SAVE_TIMESTAMPS instruction. Its texts last until the callback returns. */
typedef struct tks_aie_location {
    const char *kernel, *instance;  /* "" in an ELF with one nameless program */
    const char *file;               /* NULL, with line 0, if the ELF has no .dump */
    const char *name, *description; /* of its annotation, or NULL */
    uint32_t uc, line;
    uint32_t page, offset; /* bytes within the page */
    int64_t id;            /* its operand; -1 if that is not a number */
} tks_aie_location;

/* Visits the locations by instance, then by uC, then in program order; `visit` returns false to stop.
 * TKS_ERROR_INPUT: the file is not control code, is damaged, or lacks the kernel. */
TKS_API tks_status tks_aie_locations(const tks_aie_source *source,
                                     bool (*visit)(void *user, const tks_aie_location *location), tks_error *error);

typedef enum tks_aie_dialect {
    TKS_AIE_DIALECT_HEAD = 0, /* sets its counters up itself */
    TKS_AIE_DIALECT_PR35,     /* only reads, and calls every counter `_`, so JSON results keep one of them */
} tks_aie_dialect;

typedef struct tks_aie_ct_options {
    size_t size;
    const char *folder;   /* made if need be; NULL is the working folder */
    const char *ini;      /* an xrt.ini; NULL is the default metric set */
    const char *counters; /* JSON with `counters` and `tile_metric_sets` that something else sets up; wins over `ini` */
    uint32_t slot, uid;   /* for the file's name */
    unsigned columns;     /* of the partition; 0 takes them from the ELF */
    tks_aie_dialect dialect;
    void (*on_file)(void *user, const char *path); /* after each file is written */
} tks_aie_ct_options;

/* Writes one CT file for each instance, each whole or not at all; several have the instance in their names. With
 * `profile_runs` or `start_inference`, an instance gets a file for each inference that they name.
 * TKS_ERROR_INPUT: an input cannot be used, or there is nothing that XRT could probe. No file is written then. */
TKS_API tks_status tks_aie_write_ct(const tks_aie_source *source, const tks_aie_ct_options *options, tks_error *error);

typedef enum tks_aie_severity {
    TKS_AIE_DOUBTFUL = 1, /* it works, with a catch */
    TKS_AIE_WRONG,        /* XRT accepts it, and does something other than it says */
    TKS_AIE_FATAL,        /* XRT rejects it, hangs, or makes a broken buffer */
} tks_aie_severity;

/* Its texts last until the callback returns. */
typedef struct tks_aie_finding {
    tks_aie_severity severity;
    uint32_t line;
    const char *code; /* for programs, such as "XRT_HANGS"; docs/npu-tracing.md lists them */
    const char *message, *remedy;
} tks_aie_finding;

/* Gives each fault of a script to `visit`, by line. Faults are no failure of the call. Where `source` leaves several
 * instances, the one that fits the script best is used. */
TKS_API tks_status tks_aie_check(const char *script, const tks_aie_source *source,
                                 void (*visit)(void *user, const tks_aie_finding *finding), tks_error *error);

/* Writes the control buffer that XRT would put at the device address `address` to the file `output`, whole or not at
 * all. A fatal finding is TKS_ERROR_INPUT; the others are warnings. */
TKS_API tks_status tks_aie_compile(const char *script, const tks_aie_source *source, uint64_t address,
                                   const char *output, tks_error *error);

#endif
