/* After AMD NPU runs: time, bandwidth and stalls for each layer. docs/npu-tracing.md gives the formulas.
 *
 * A number that was not measured is NaN, never zero. A share is from 0 to 1. */
#ifndef TICKSCOPE_AIE_H
#define TICKSCOPE_AIE_H

#include "tickscope/trace.h"

/* As tks_open(), for the NPU results at several paths together. */
TKS_API tks_trace *tks_aie_open(const char *const *paths, size_t count, const tks_options *options, tks_error *error);

/* The XRT plugin records how a run ended. Without its log that is unknown. */
typedef enum tks_aie_outcome {
    TKS_AIE_OUTCOME_UNKNOWN = 0,
    TKS_AIE_COMPLETED,
    TKS_AIE_FAILED,
    TKS_AIE_UNFINISHED, /* it was started, and no wait for it ended */
} tks_aie_outcome;

/* One start of an xrt::run. */
typedef struct tks_aie_run {
    const char *name;    /* XRT's name for its result, without the extension */
    const char *path;    /* of its result; NULL if it left none */
    const char *script;  /* the path of its CT file, or NULL */
    const char *kernel;  /* "" if unknown */
    const char *started; /* local time, as "2026-12-25 02:41:40.613826", or NULL */
    const char *problem; /* why its result cannot be used, or NULL */
    int64_t slot, uid;   /* -1 if unknown */
    tks_aie_outcome outcome;
    int ert_state;                /* XRT's, after a wait; else 0 */
    double seconds;               /* from the begin probe to the end probe */
    double host_seconds;          /* from start to the end of the wait */
    size_t probes, silent_probes; /* its timestamps at layer boundaries, and those of them that did not fire */
    const char *device;           /* "VE2", "AIE4" or "unknown", by its counters' addresses; NULL if they do not tell */
} tks_aie_run;

/* DMA between DDR and the array, in one direction, over all columns. Shares are of the layer's time, and are means
 * over the ports that counted anything in it. */
typedef struct tks_aie_traffic {
    double bytes, gb_per_second;
    double utilisation; /* running / (running + stalled), which leaves out idle time */
    double running, stalled, lock, starvation, backpressure;
    double busiest; /* the running share of the busiest port */
} tks_aie_traffic;

/* Shares of the layer's time, on the one core that is watched. */
typedef struct tks_aie_core {
    double compute; /* running less the four stalls below */
    double memory_stall, stream_stall, cascade_stall, lock_stall;
    double active, any_stall;             /* it runs its program; it is stalled in any of the four ways */
    double lock_input[2], lock_output[2]; /* the lock stalls for lack of input, or of room for output, by channel */
} tks_aie_core;

/* The increase of a counter that is neither of a DDR channel nor of the core: that of a memory tile, of a port of the
 * programmable logic, or of a kind that is not known. No total and no verdict includes it. */
typedef struct tks_aie_count {
    const char *name;           /* for people, such as "memtile(1,1) input 2 running" */
    const char *module, *event; /* NULL if the script does not tell */
    const char *direction;      /* "input", "output" or NULL */
    int column, row, channel;   /* -1 if unknown */
    uint32_t address;
    double increase;
    double share;                /* the increase over the ticks, which is a share only if it counts cycles */
    double bytes, gb_per_second; /* of the running cycles of a port */
} tks_aie_count;

typedef enum tks_aie_verdict {
    TKS_AIE_NO_VERDICT = 0,
    TKS_AIE_COMPUTE_BOUND,
    TKS_AIE_DDR_BOUND,
    TKS_AIE_ON_CHIP_BOUND,
    TKS_AIE_INPUT_BOUND,  /* the core waits for input, and the DDR ports do not show why */
    TKS_AIE_OUTPUT_BOUND, /* likewise, for room for its output */
} tks_aie_verdict;

enum { TKS_AIE_BOTH_CHANNELS = 2 };

/* From one SAVE_TIMESTAMPS to the next. Each number is the median over the runs that measured it. */
typedef struct tks_aie_layer {
    const char *name;
    int64_t id;  /* of the SAVE_TIMESTAMPS that starts it; -1 if unknown */
    size_t runs; /* in which all of its probes fired */
    double seconds, min_seconds, max_seconds;
    double deviation_seconds; /* the median absolute deviation */
    /* Channel 0, channel 1, and the total of those two that were captured. NULL where nothing was. */
    const tks_aie_traffic *read[3], *write[3];
    const tks_aie_core *core; /* NULL if it was not captured */
    tks_aie_verdict verdict;
    const char *reason;     /* for people, also where there is no verdict */
    const size_t *outliers; /* the runs, by their place in the report, whose time is far from the median */
    size_t outlier_count;
    const tks_aie_count *const *counts;
    size_t count_count;
} tks_aie_layer;

/* The runs of one kernel that probed the same places, whichever counters they read. */
typedef struct tks_aie_program {
    const char *kernel;
    const size_t *runs; /* by their place in the report */
    size_t run_count;
    const tks_aie_layer *const *layers;
    size_t layer_count;
    const char *device; /* these four as in the report, for this program's runs */
    double clock_mhz;
    unsigned stream_bits;
    bool clock_is_unknown;
} tks_aie_program;

typedef struct tks_aie_report {
    double clock_mhz;               /* these two are assumed: no file records them */
    unsigned stream_bits;           /* 0 if it was not given and the device is no VE2; bytes are then NaN */
    bool synthetic;                 /* a script says that its results are made up */
    bool guessed;                   /* a script does not say what its counters count, so that is a guess */
    const tks_aie_run *const *runs; /* in the order of their starts */
    size_t run_count;
    const tks_aie_program *const *programs;
    size_t program_count;
    const char *device; /* of the first usable run, which also gives the clock and the width */
    /* The device is no VE2 and no clock was given. `clock_mhz` then only makes a tick a nanosecond, and GB/s are NaN.
     */
    bool clock_is_unknown;
} tks_aie_report;

typedef enum tks_aie_grouping {
    TKS_AIE_ACROSS_RUNS = 0,
    TKS_AIE_PER_RUN,   /* each run is a program of its own */
    TKS_AIE_RUNS_ONLY, /* no programs, so memory does not grow with the layers */
} tks_aie_grouping;

typedef struct tks_aie_report_options {
    size_t size;
    unsigned stream_bits; /* 0: 64 on a VE2, and unknown elsewhere */
    tks_aie_grouping grouping;
} tks_aie_report_options;

/* Whether the trace is an AI Engine event trace, and not the results of CT scripts. report.h, dump.h and export.h read
 * both; the functions below read only results. */
TKS_API bool tks_aie_is_event_trace(const tks_trace *trace);

/* Reads all results. One that is damaged or lacks its CT gets a `problem` and a warning; if that leaves none, this
 * fails with TKS_ERROR_INPUT. `options` may be NULL. Free the report before you close the trace. */
TKS_API tks_aie_report *tks_aie_report_read(tks_trace *trace, const tks_aie_report_options *options, tks_error *error);
/* Takes NULL. */
TKS_API void tks_aie_report_free(tks_aie_report *report);

typedef enum tks_aie_format {
    TKS_AIE_JSON = 0,
    TKS_AIE_JSON_RUNS, /* without the programs, as `tickscope info` prints it */
    TKS_AIE_CSV,       /* a row for each layer */
} tks_aie_format;

/* Writes what `tickscope aie report` prints in that format. Fails with TKS_ERROR_ARGUMENT or TKS_ERROR_STOPPED. */
TKS_API tks_status tks_aie_report_write(const tks_aie_report *results, tks_aie_format format, tks_write_fn *write,
                                        void *user, tks_error *error);

/* "compute", "DDR", "on-chip memory", "input", "output", or "unknown". */
TKS_API const char *tks_aie_verdict_name(tks_aie_verdict verdict);
/* "completed", "failed", "unfinished", or "unknown". */
TKS_API const char *tks_aie_outcome_name(tks_aie_outcome outcome);

#endif
