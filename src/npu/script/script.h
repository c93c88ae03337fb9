/* A CT script: its blocks as written, the probes that they expand to, and what is wrong with it. */
#ifndef NPU_SCRIPT_SCRIPT_H
#define NPU_SCRIPT_SCRIPT_H

#include "base/out.h"
#include "npu/code/code.h"
#include "npu/code/dtrace.h"
#include "npu/setup/counters.h"
#include "tickscope/aie_script.h"

#define AIE_NONE UINT32_MAX

/* The values are the control buffer's. */
enum aie_probe_type { AIE_BEGIN, AIE_END, AIE_JPROBE, AIE_TRACEPOINT, AIE_PROFILE };

/* The values are the control buffer's, up to AIE_DO_POLL. */
enum aie_action {
    AIE_DO_READ_REG = 0,
    AIE_DO_WRITE_REG = 1,
    AIE_DO_TIMESTAMP = 2,
    AIE_DO_TIMESTAMP32 = 6,
    AIE_DO_READ_MEM = 7,
    AIE_DO_WRITE_MEM = 8,
    AIE_DO_BREAK = 9,
    AIE_DO_TIMESTAMPS = 10,
    AIE_DO_TIMESTAMPS32 = 11,
    AIE_DO_MASK_WRITE = 12,
    AIE_DO_READ_HANDSHAKE = 13,
    AIE_DO_WRITE_HANDSHAKE = 14,
    AIE_DO_HOST_TIMESTAMP = 15,
    AIE_DO_SLEEP = 16,
    AIE_DO_COUNT = 17,
    AIE_DO_HOST_TIMESTAMPS = 18,
    AIE_DO_POLL = 19,
    AIE_DO_DECLARE, /* a host buffer */
    AIE_DO_PRINT,
    AIE_DO_PYTHON, /* copied into Python results */
    AIE_DO_SAMPLE, /* opcode() and printa() of a profile probe */
};

enum aie_half { AIE_NO_HALF, AIE_HIGH, AIE_LOW };

struct aie_buffer {
    uint32_t length;
    const uint32_t *words; /* NULL if it starts unfilled */
    uint32_t offset;       /* in bytes among the host buffers of its uC, once compiled */
};

struct aie_statement {
    enum aie_action action;
    uint32_t line;
    const char *text;
    const char *variable; /* that gets its result, or NULL */
    uint32_t operands[3], operand_count;
    uint32_t slots;  /* result words after the operands */
    uint32_t words;  /* in the control buffer */
    uint32_t scalar; /* its place among the block's results that are one number, or AIE_NONE */
    struct aie_buffer *buffer;
    const struct aie_counter *counter; /* what a read_reg at a layer boundary counts; set by aie_script_check() */
    enum aie_half half;                /* of the buffer's address, for AIE_DO_MASK_WRITE */
};

struct aie_block {
    enum aie_probe_type type;
    uint32_t line;
    const char *file; /* of a jprobe */
    bool by_annotation;
    size_t first_statement, statement_count, first_probe, probe_count;
    uint64_t words; /* of its actions */
    uint32_t scalar_count;
    bool repeats_variable; /* set by aie_script_check() */
};

struct aie_probe {
    uint32_t block, uc;
    uint32_t number; /* line, annotation, tracepoint id or frequency */
    uint32_t range;  /* the same for all probes of one "A-B" and uC; 0 for a number on its own */
    uint32_t page, offset;
    bool dropped; /* the code has no such place */
    bool has_id;
    uint32_t id;      /* of its SAVE_TIMESTAMPS */
    const char *name; /* of the layer that starts here, or NULL */
};

/* As the addresses of a script's counters tell it. */
enum aie_device { AIE_DEVICE_UNTOLD, AIE_DEVICE_VE2, AIE_DEVICE_AIE4, AIE_DEVICE_OTHER };

/* Zeroed is empty. Call aie_script_free() also after a failure. */
struct aie_script {
    const char *name;   /* of its input, for messages */
    const char *kernel; /* that it was written for, or "" */
    bool synthetic;
    bool is_idle;           /* it is for an inference that is not profiled */
    enum aie_device device; /* set by aie_script_check() */
    ARRAY(struct aie_statement) statements;
    ARRAY(struct aie_block) blocks;
    ARRAY(struct aie_probe) probes; /* in script order */
    ARRAY(tks_aie_finding) findings;
    const char *metadata; /* the JSON between the COUNTER_METADATA marks, or NULL */
    uint32_t metadata_line;
    struct map buffers;         /* by name */
    uint64_t name_bytes, steps; /* summed over all probes: their file names, and their statements */
    bool is_cut_off;            /* a fatal finding has made the rest not worth reading */
    struct arena arena;
    bool out_of_memory;
};

/* Faults in the text become findings; these fail only if it cannot be read at all. `text` is overwritten. */
bool aie_script_read(struct aie_script *script, struct input input, tks_error *error);
bool aie_script_parse(struct aie_script *script, const char *name, char *text, tks_error *error);
void aie_script_free(struct aie_script *script);

/* Finds each jprobe in the code, and drops those that are not there. */
bool aie_script_bind(struct aie_script *script, const struct aie_code *code, tks_error *error);
/* The same with the instance, of those that match `kernel`, that fits the script best. */
bool aie_script_bind_elf(struct aie_script *script, const struct aie_elf *elf, const char *kernel,
                         struct warnings *warnings, tks_error *error);
/* Adds the findings that concern the whole script, and sorts all by line. */
bool aie_script_check(struct aie_script *script, tks_error *error);
/* Fails with the first fatal finding, if there is one. */
bool aie_script_require_sound(const struct aie_script *script, tks_error *error);

static inline const struct aie_block *aie_block_of(const struct aie_script *script, const struct aie_probe *probe)
{
    return &script->blocks.items[probe->block];
}

static inline const struct aie_statement *aie_statement_at(const struct aie_script *script,
                                                           const struct aie_block *block, size_t index)
{
    return &script->statements.items[block->first_statement + index];
}

/* Its first statement that takes a timestamp, or NULL. */
const struct aie_statement *aie_block_timestamp(const struct aie_script *script, const struct aie_block *block);
/* In the control buffer, with its header; 0 if it is left out. */
uint64_t aie_probe_words(const struct aie_script *script, const struct aie_probe *probe);
/* Sets `name` to the probe's, such as "jprobe:a.asm:uc0:line5". NULL when memory runs out. */
const char *aie_probe_name(const struct aie_script *script, const struct aie_probe *probe, struct out *name);
/* New indices of all probes: by uC, then in script order. NULL when memory runs out. */
uint32_t *aie_probes_by_uc(const struct aie_script *script);

/* A copy that lasts as long as the script. If that gives NULL, the script is marked as out of memory. */
static inline const char *aie_script_keep(struct aie_script *script, const char *text)
{
    const char *copy = arena_string(&script->arena, text);
    script->out_of_memory |= !copy;
    return copy;
}

/* For the parts of the parser and the checker. `code` and `remedy` must outlive the script. */
PRINTF_LIKE(6)
void aie_find(struct aie_script *script, tks_aie_severity severity, uint32_t line, const char *code, const char *remedy,
              const char *format, ...);
/* These add to the last block. */
void aie_add_statement(struct aie_script *script, struct aie_statement statement);
void aie_parse_statement(struct aie_script *script, uint32_t line, char *text);
void aie_parse_declaration(struct aie_script *script, uint32_t line, char *text);
/* Starts a block if the text is meant as a probe's header, even a wrong one. */
bool aie_parse_header(struct aie_script *script, uint32_t line, char *text);

#endif
