/* What the parts of the loader share. */
#ifndef GPU_VIEW_LOAD_ENGINE_H
#define GPU_VIEW_LOAD_ENGINE_H

#include "gpu/analysis/explanation.h"
#include "gpu/view/load/load.h"
#include "os/relay.h"

/* The first styles are the categories. */
enum {
    STYLE_MATRIX = TKS_GPU_UNFINISHED + 1,
    STYLE_STALL,
    STYLE_STATES, /* plus a state, less TKS_GPU_IDLE */
    STYLE_WAVE = STYLE_STATES + 4,
    STYLE_COUNTER,
    STYLE_SHADER_DATA,
    STYLE_BARRIER,
    STYLE_CAUSES, /* plus a cause */
    STYLE_COUNT = STYLE_CAUSES + CAUSE_COUNT,
};

/* The groups of tracks, from the top. Within each come engines. */
enum section { SECTION_WAVES, SECTION_PIPES, SECTION_OCCUPANCY, SECTION_COUNTERS, SECTION_CUS };

/* A track's tag, for its tooltips. */
enum role { ROLE_NONE, ROLE_LANE, ROLE_CU, ROLE_SHADER_DATA, ROLE_OTHER_SIMD, ROLE_PHASES, ROLE_MATRIX_PIPE };

/* An instruction whose records of one category have a style of their own, as a matrix instruction has among VALU. */
struct own_style {
    uint8_t category, style;
};

struct loaded_function {
    const struct amdgpu_function *function;
    int64_t first_label;
    struct own_style own_styles[]; /* of each instruction */
};

/* What an engine has learnt of an instruction. */
struct instruction_look {
    uint32_t label; /* 0 until it is known */
    struct own_style own;
};

struct kernel_label {
    struct att_pc start;
    int64_t label, style;
};

struct loader {
    struct att_reader *reader;
    const struct att_capture *capture;
    struct model *model;
    enum amdgpu_isa isa;
    int64_t category_labels[TKS_GPU_UNFINISHED + 1], wave_label;
    atomic_uint_fast64_t records;
    bool emptiness_explained;
    const struct amdgpu_chip *chip; /* these two are for the code view */
    bool may_have_gaps;

    pthread_mutex_t lock; /* guards the rest */
    ARRAY(const struct loaded_function *) functions;
    struct map by_function;
    ARRAY(struct kernel_label) kernels;
    ARRAY(struct engine_load *) engines;
    struct arena arena;
};

struct lane {
    struct model_track *track;
    size_t count; /* instructions so far */
    bool in_wave;
    int64_t wave_begin, latest_end, spans_end;
    int64_t busy_until; /* by the instructions that are known, which is where idle time is counted from */
    size_t wave_first;
    int64_t stack_ends[4]; /* until when each sub-row is taken */
};

enum { CU_ROWS = 128, COUNTER_TRACKS = 16 * 16 };

/* The waves of one CU, each in the lowest row that is free. */
struct cu_load {
    struct model_track *track;
    bool row_taken[CU_ROWS];
    struct {
        int64_t start;
        struct kernel_label kernel;
        uint8_t row;
        bool running;
    } slots[TKS_GPU_LANES];
};

struct engine_load {
    struct loader *loader;
    unsigned number;
    struct relay *relay; /* while there is one, the members after the next are its thread's */
    size_t records_alone;
    ARRAY(struct model_track *) tracks;
    struct lane lanes[TKS_GPU_LANES];
    ARRAY(struct instruction_look) looks; /* by instruction */
    unsigned simds_with_pipes;
    bool has_lanes;
    uint8_t traced_cu, traced_simd;

    struct cu_load *cus[256];
    struct kernel_label kernel; /* likewise */
    struct model_track *occupancy, *shader_data, *other_simd, *counters[COUNTER_TRACKS];
    int64_t running, running_since;
    int64_t counter_times[COUNTER_TRACKS / 4], counter_interval;
    int64_t shader_data_label;

    /* For aligning its clock: */
    bool has_start;
    int64_t first_start;
    tks_gpu_realtime first_sample, last_sample; /* 0 ticks if there is none */
};

/* From tracks.c. Adds a track of this engine; `place` orders it within the section. NULL when memory runs out. */
struct model_track *load_add_track(struct engine_load *engine, enum section section, unsigned place,
                                   struct model_track_spec spec);
/* The pool of the tracks that feed a SIMD's pipe rows. RDNA traces one SIMD. */
unsigned load_pool(const struct engine_load *engine, unsigned simd);

/* From relay.c: these lead to load_piece() and load_events(), in order, perhaps on another thread. */
void load_relay_piece(struct engine_load *engine, const tks_gpu_piece *piece);
void load_relay_events(struct engine_load *engine, tks_gpu_event_kind kind, const void *events, size_t count);

/* From waves.c. */
void load_piece(struct engine_load *engine, const tks_gpu_piece *piece);
void load_close_waves(struct engine_load *engine);

/* From code.c. Learns the looks of the instruction's whole function; false when memory runs out. */
bool load_looks(struct engine_load *engine, uint32_t instruction);
/* Puts the instruction's function in the listing, unless it is there. NULL when memory runs out. */
const struct loaded_function *load_function_of(struct loader *loader, uint32_t instruction);

/* From code_view.c. The second gives the model its code view, once all functions are in the listing. */
void load_note_summary(struct loader *loader, const tks_gpu_summary *summary);
void load_code_view(struct loader *loader);

/* From events.c. */
void load_events(struct engine_load *engine, tks_gpu_event_kind kind, const void *events, size_t count);
void load_close_events(struct engine_load *engine);

/* From clocks.c: shifts the engines' tracks onto one clock. */
void load_align_clocks(struct loader *loader);

/* From describe.c; `context` is the model. */
void load_describe(void *context, const struct model_track *track, size_t level, const struct model_item *item,
                   struct model_details *details);

static inline uint64_t load_tag(enum role role, unsigned engine, unsigned cu, unsigned simd, unsigned slot)
{
    return (uint64_t)role << 48 | (uint64_t)engine << 24 | cu << 16 | simd << 8 | slot;
}

/* The detail of a matrix pipe's item is its instruction and what that waited for; of a phase, its loop's first
 * instruction and its SIMD and slot. 0 is none. */
static inline int64_t load_two_labels(int64_t first, int64_t second)
{
    return second << 32 | first;
}

static inline const char *load_cu_word(enum amdgpu_isa isa)
{
    return isa > AMDGPU_GFX9 ? "WGP" : "CU";
}

#endif
