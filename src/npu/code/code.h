/* The places in one program's control code that a probe can name, from any of the sources that list them. */
#ifndef NPU_CODE_CODE_H
#define NPU_CODE_CODE_H

#include "base/map.h"
#include "npu/code/elf.h"
#include "tickscope/aie_script.h"

enum { AIE_PAGE_BYTES = 8192, AIE_MAX_COLUMNS = TKS_AIE_MAX_COLUMNS, AIE_MAX_PLACES = 1 << 22 };

/* A source file, as one uC uses it. */
struct aie_source {
    const char *path;
    const char *probe_name; /* the base name, or the path if another file of the uC shares the base name */
    uint32_t uc;
};

struct aie_place {
    const struct aie_source *source; /* NULL if the code was walked */
    const char *annotation_id;       /* these three are NULL without an annotation */
    const char *name, *description;
    uint32_t uc, line, page, offset; /* the offset is within the page */
    uint32_t id;                     /* the operand of SAVE_TIMESTAMPS */
    bool saves_timestamps, has_id;
};

enum aie_origin { AIE_FROM_DUMP, AIE_FROM_WALK, AIE_FROM_CSV };
enum aie_keep { AIE_KEEP_TIMESTAMPS, AIE_KEEP_ALL };

/* Zeroed is empty. Call aie_code_free() also after a failure. */
struct aie_code {
    const char *name;  /* of its input, for messages */
    const char *label; /* of its instance, or "" */
    enum aie_origin origin;
    bool has_dwarf, is_aie4;
    ARRAY(struct aie_place) places; /* each uC's are in program order */
    struct map sources;             /* by uC and path */
    struct map base_names;          /* by uC and base name: the first source that has it */
    struct arena arena;
};

/* From the instance's .dump, or else by walking its pages, which finds only the SAVE_TIMESTAMPS. */
bool aie_code_from_elf(struct aie_code *code, const struct aie_elf *elf, const struct aie_instance *instance,
                       enum aie_keep keep, tks_error *error);
/* From the text of a .dump. */
bool aie_code_from_map(struct aie_code *code, struct input input, tks_error *error);
/* From rows of filepath, filename and line_numbers. */
bool aie_code_from_csv(struct aie_code *code, struct input input, struct warnings *warnings, tks_error *error);
void aie_code_free(struct aie_code *code);

/* Ends a sentence that starts with the ELF's name and says why XRT cannot probe walked code. */
const char *aie_code_why_unmapped(const struct aie_code *code);

/* The source that a probe of `uc` means by `name`, or NULL. */
const struct aie_source *aie_code_find_source(const struct aie_code *code, uint32_t uc, const char *name);
/* A source of `uc` with the base name of `name`, or NULL. */
const struct aie_source *aie_code_similar_source(const struct aie_code *code, uint32_t uc, const char *name);

/* A new list of all places: by uC, then in program order. NULL when memory runs out. */
const struct aie_place **aie_code_by_uc(const struct aie_code *code);

/* Whether the name holds "aie_runtime_control<N>.asm"; N defaults to 0. */
bool aie_file_id(const char *name, uint32_t *id);

/* For the readers above. */
bool aie_code_begin(struct aie_code *code, const char *name, const char *label, tks_error *error);
const struct aie_source *aie_code_add_source(struct aie_code *code, uint32_t uc, const char *path);
bool aie_code_add_place(struct aie_code *code, struct aie_place place, tks_error *error);
bool aie_code_read_dump(struct aie_code *code, const struct aie_elf *elf, const struct aie_section *dump,
                        enum aie_keep keep, tks_error *error);
bool aie_code_walk(struct aie_code *code, const struct aie_elf *elf, const struct aie_instance *instance,
                   tks_error *error);

#endif
