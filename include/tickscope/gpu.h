/* Streaming the records of AMD GPU thread traces.
 *
 * A trace holds dispatches, and a dispatch has one stream per shader engine. Times are shader clock cycles from the
 * engine's own origin. Memory use does not grow with the length of a stream. */
#ifndef TICKSCOPE_GPU_H
#define TICKSCOPE_GPU_H

#include "tickscope/gpu_code.h"

typedef enum tks_gpu_form {
    TKS_GPU_RAW,     /* .att files */
    TKS_GPU_DECODED, /* a ui_output folder */
    TKS_GPU_TOTALS,  /* a stats CSV or code.json alone: totals per instruction, and no records */
} tks_gpu_form;

typedef struct tks_gpu_dispatch {
    size_t index;        /* its place in the trace */
    uint64_t number;     /* from the file names; 0 if they have none */
    uint64_t agent;      /* likewise */
    const char *process; /* the file names' prefix, by default a process id; "" if there is none */
    const char *path;    /* the folder that holds its .att files, its ui_output folder, or its totals file */
    tks_gpu_form form;
    size_t engine_count;
    uint64_t bytes;
    bool synthetic; /* its file names say that no GPU recorded it */
    /* A rank is one agent of one process. They count from 0 over the whole trace, whatever the options pick. */
    size_t rank;
    const char *rank_name; /* "process host/1234 agent 5678"; "" if the trace has only one rank */
} tks_gpu_dispatch;

/* Dispatches are sorted by number, then path and process. */
TKS_API size_t tks_gpu_dispatch_count(const tks_trace *trace);
/* NULL past the end. Valid until tks_close(). */
TKS_API const tks_gpu_dispatch *tks_gpu_dispatch_at(const tks_trace *trace, size_t index);

/* The numbers up to BVH are those of AMD's tools. */
typedef enum tks_gpu_category {
    TKS_GPU_NONE,
    TKS_GPU_SMEM,
    TKS_GPU_SALU,
    TKS_GPU_VMEM,
    TKS_GPU_FLAT,
    TKS_GPU_LDS,
    TKS_GPU_VALU,
    TKS_GPU_JUMP,  /* a branch taken */
    TKS_GPU_NEXT,  /* a branch not taken */
    TKS_GPU_IMMED, /* waits, barriers and no-ops */
    TKS_GPU_CONTEXT,
    TKS_GPU_MESSAGE,
    TKS_GPU_BVH,
    TKS_GPU_UNFINISHED, /* issued, but the stream never said what it was */
} tks_gpu_category;

/* "SMEM" and so on; "NONE" for a number that is no category. */
TKS_API const char *tks_gpu_category_name(unsigned category);

/* One executed instruction. The wave first tried it at `time` and issued it at `time + stall`. */
typedef struct tks_gpu_record {
    int64_t time;
    int64_t duration; /* the stall, plus issue time (gfx9) or execution time (RDNA) */
    int64_t stall;
    uint32_t instruction; /* for tks_gpu_instruction_at(), or TKS_NO_INSTRUCTION */
    uint8_t category;     /* tks_gpu_category */
    uint8_t reserved[3];  /* the decoder's own; any value */
} tks_gpu_record;

typedef enum tks_gpu_state {
    TKS_GPU_EMPTY,
    TKS_GPU_IDLE,
    TKS_GPU_EXEC,
    TKS_GPU_WAIT,
    TKS_GPU_STALL,
} tks_gpu_state;

/* A wave's spans follow each other from its begin. Neighbours may have the same state. */
typedef struct tks_gpu_span {
    int64_t cycles;
    uint8_t state; /* tks_gpu_state */
} tks_gpu_span;

/* What a raw stream says of how a wave was launched. Zeroed is nothing. */
typedef struct tks_gpu_launch {
    uint16_t workgroup_size; /* in work-items; 0 if not known */
    uint16_t lds_blocks;     /* of its workgroup, with what the launch adds. The size of a block depends on the chip */
    bool has_lds;
    uint8_t vgpr_blocks; /* its vector registers, likewise; 0 if not known */
    bool has_workgroup;  /* only on gfx9, and only for workgroups of several waves */
    uint8_t workgroup;   /* its place on the CU, which a later workgroup uses again */
} tks_gpu_launch;

#define TKS_GPU_LANES 128

/* The next part of one wave. A wave's pieces come in order, mixed with those of other waves. */
typedef struct tks_gpu_piece {
    uint8_t cu; /* on RDNA, 128 * shader array + WGP */
    uint8_t simd;
    uint8_t slot;
    uint8_t lane; /* below TKS_GPU_LANES. No other wave has it until this wave's last piece is through */
    bool first;
    bool last;
    int64_t begin;
    /* Set in the last piece only: */
    int64_t end;
    bool complete;    /* the stream holds the wave's end; otherwise `end` is an estimate */
    uint8_t contexts; /* context switches */

    const tks_gpu_record *records;
    size_t record_count;
    const tks_gpu_span *spans; /* with TKS_GPU_WANT_SPANS; they need not cover the same time as `records` */
    size_t span_count;
    tks_gpu_launch launch;
} tks_gpu_piece;

/* A wave starts or ends, on any CU. */
typedef struct tks_gpu_occupancy {
    int64_t time;
    uint64_t code_object; /* where the wave started. 0: not known, and `address` is the GPU's own or 0 */
    uint64_t address;
    uint8_t cu, simd, slot;
    uint8_t start; /* 1 or 0 */
} tks_gpu_occupancy;

/* Four performance counters (gfx9). */
typedef struct tks_gpu_counters {
    int64_t time;
    uint16_t counts[4];
    uint8_t cu, bank;
} tks_gpu_counters;

/* A value written by s_ttracedata. */
typedef struct tks_gpu_shader_data {
    int64_t time;
    uint64_t value;
    uint8_t cu, simd, slot;
    uint8_t flags; /* 1: the 8-bit immediate form. 2: sent by the trap handler */
} tks_gpu_shader_data;

/* A reading of the reference clock that all engines share. */
typedef struct tks_gpu_realtime {
    int64_t time;
    uint64_t ticks;
} tks_gpu_realtime;

/* A memory instruction of the SIMD that shares pipes with the traced one (RDNA3 on). */
typedef struct tks_gpu_other_simd {
    int64_t time;
    uint16_t cycles;
    uint8_t cu, category;
} tks_gpu_other_simd;

typedef enum tks_gpu_event_kind {
    TKS_GPU_OCCUPANCY,   /* tks_gpu_occupancy */
    TKS_GPU_COUNTERS,    /* tks_gpu_counters */
    TKS_GPU_SHADER_DATA, /* tks_gpu_shader_data */
    TKS_GPU_REALTIME,    /* tks_gpu_realtime */
    TKS_GPU_OTHER_SIMD,  /* tks_gpu_other_simd */
} tks_gpu_event_kind;

typedef struct tks_gpu_engine {
    const tks_gpu_dispatch *dispatch;
    unsigned number;
    const char *path;
} tks_gpu_engine;

/* What reading one dispatch found. */
typedef struct tks_gpu_summary {
    const tks_gpu_dispatch *dispatch;
    bool usable;                /* at least one of its files was a trace */
    const char *chip;           /* "gfx950"; "" if nothing names it */
    const char *family;         /* from the stream: "gfx9", "RDNA2", "RDNA3", "RDNA4", "gfx1250" or "" */
    const char *const *kernels; /* demangled, most waves first; an address where no name is known */
    size_t kernel_count;
    const char *const *code_files; /* the code objects and listings that gave records their addresses */
    size_t code_file_count;
    bool load_address_guessed; /* the trace names no code object, so the only kernel at hand was assumed */
    size_t engines_with_waves;
    uint64_t waves; /* traced ones; `occupancy_events` covers every CU */
    uint64_t records;
    uint64_t placed_records; /* those with an instruction */
    uint64_t occupancy_events, counter_events, shader_data_events, realtime_events, other_simd_events;
    uint64_t realtime_hz;             /* 0 if not known */
    const char *const *counter_names; /* four to a bank; only decoded folders have them */
    size_t counter_name_count;
    const char *why_empty; /* with no records: the reason, and what to try. Otherwise NULL */
    const tks_warning *const *warnings;
    size_t warning_count;
} tks_gpu_summary;

enum {
    TKS_GPU_WANT_SPANS = 1,
    TKS_GPU_HOLD_FEW = 2,     /* your engine states are large: keep at most one per thread waiting for end_engine */
    TKS_GPU_NEED_RECORDS = 4, /* totals are of no use to you: warn of a dispatch that has nothing else */
    TKS_GPU_IN_ORDER = 8,     /* all callbacks come on the calling thread, one engine after the other */
};

/* Any callback may be NULL. One that returns false stops the read. What it is passed is valid only during the call. */
typedef struct tks_gpu_visitor {
    size_t size;
    void *user;
    unsigned flags;

    /* Engines are decoded in parallel, each on one thread. begin_engine sets `*state`, which starts as `user`.
     * Events of one kind come in batches, nearly but not always in order of time. */
    bool (*begin_engine)(void *user, const tks_gpu_engine *engine, void **state);
    bool (*piece)(void *state, const tks_gpu_piece *piece);
    bool (*events)(void *state, tks_gpu_event_kind kind, const void *events, size_t count);

    /* These come one at a time, in order of dispatch and engine. */
    bool (*end_engine)(void *user, const tks_gpu_engine *engine, void *state);
    bool (*end_dispatch)(void *user, const tks_gpu_summary *summary);

    /* Called once for each begin_engine that returned true, also when the read stops early. */
    void (*free_state)(void *state);

    /* Read only this dispatch of the trace. NULL: all. */
    const tks_gpu_dispatch *only;
} tks_gpu_visitor;

/* Decodes the trace into `visitor`. Damage gives warnings, and all that can be saved.
 * Fails with TKS_ERROR_INPUT, after the last callback, if not one file could be used. */
TKS_API tks_status tks_gpu_read(tks_trace *trace, const tks_gpu_visitor *visitor, tks_error *error);

/* Writes every dispatch's summary as `tickscope info --format json` does; docs/commands.md lists the members.
 * Fails as tks_gpu_read() does, but not for unusable files whose summaries say why they are empty. */
TKS_API tks_status tks_gpu_info_json(tks_trace *trace, tks_write_fn *write, void *user, tks_error *error);

#endif
