/* Facts of XRT's dynamic tracing that the writer of scripts and their readers share. */
#ifndef NPU_CODE_DTRACE_H
#define NPU_CODE_DTRACE_H

/* What a result slot holds until the firmware writes it. */
#define AIE_UNFILLED 0xfbadcafeu

/* The letters that a probe's file name may have. */
#define AIE_FILE_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./"

#define AIE_METADATA_BEGIN "COUNTER_METADATA_BEGIN"
#define AIE_METADATA_END "COUNTER_METADATA_END"

/* Comments of our own, which let a report do without the ELF. A layer's has "LINE ID NAME", and comes before the
 * probe of that line. */
#define AIE_KERNEL_COMMENT "# kernel: "
#define AIE_LAYER_COMMENT "# layer: "
#define AIE_IDLE_COMMENT "# not profiled" /* the script only times an inference that the settings leave out */
#define AIE_SYNTHETIC_COMMENT "# SYNTHETIC"

/* In the name of a script, before the number of the inference that it is for. */
#define AIE_INFERENCE_MARK "_inference_"

enum { AIE_MAX_SCRIPT_BYTES = 64 << 20, AIE_MAX_COUNTERS = 16384 };

/* Sizes in a control buffer, in words. */
enum {
    AIE_PAGE_WORDS = 1024,
    AIE_PAGE_HEADER_WORDS = 4,
    AIE_JPROBE_WORDS = 3,
    AIE_TRACEPOINT_WORDS = 2,
    /* XRT 2.25 first links all of a uC's probes by 16-bit offsets, and past these it follows them for ever. */
    AIE_MAX_UC_WORDS = 65535,
};

#endif
