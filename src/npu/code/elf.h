/* A control-code ELF: its kind, its sections, and the kernel instances that own them.
 *
 * Not libelf: the XRT plugin may need no library, and gets some ELFs only as named sections. */
#ifndef NPU_CODE_ELF_H
#define NPU_CODE_ELF_H

#include "base/arena.h"
#include "os/input.h"

enum { AIE_SECTION_COMPRESSED = 0x800, AIE_MAX_INSTANCES = 1 << 14 };

struct aie_section {
    const char *name;
    uint32_t type, flags, offset, size, link, info;
    bool is_owned; /* by an instance */
};

struct aie_instance {
    const char *kernel, *name; /* both "" in an ELF that holds one program */
    const char *label;         /* "KERNEL:NAME", or "" */
    const uint32_t *sections;
    size_t section_count;
};

/* A new copy of a section, with a zero byte after it; NULL if there is none. */
typedef char *aie_fetch_fn(const void *source, const char *name, size_t *size);

struct aie_elf {
    const char *name;            /* for messages */
    struct input_reader *reader; /* NULL if `fetch` gives the sections */
    aie_fetch_fn *fetch;
    const void *source;
    uint8_t os_abi, abi_version;
    bool has_dwarf;
    unsigned columns; /* of the partition; 0 if the ELF does not say */
    ARRAY(struct aie_section) sections;
    ARRAY(struct aie_instance) instances;
    struct arena arena;
};

/* Call aie_elf_close() also after a failure. Sections are read in any order, so unpack a compressed member first. */
bool aie_elf_open(struct aie_elf *elf, struct input input, tks_error *error);
/* The same for any ELF of the AI Engine, such as a core's program. It has no instances. */
bool aie_elf_open_sections(struct aie_elf *elf, struct input input, tks_error *error);
/* For an ELF that only XRT holds. `os_abi` is 0 if unknown. */
bool aie_elf_adopt(struct aie_elf *elf, uint8_t os_abi, aie_fetch_fn *fetch, const void *source, tks_error *error);
void aie_elf_close(struct aie_elf *elf);

bool aie_elf_is_aie4(const struct aie_elf *elf);

/* The first section called `name`, or `name` and a dot and more, among those of `instance`, or all if that is NULL. */
const struct aie_section *aie_elf_find(const struct aie_elf *elf, const struct aie_instance *instance,
                                       const char *name);
/* A new copy of a section, unpacked, with a zero byte after it. */
char *aie_elf_read(const struct aie_elf *elf, const struct aie_section *section, size_t *size, tks_error *error);

/* `wanted` is "KERNEL", "KERNEL:INSTANCE", or NULL for any. An ELF with one nameless program fits every name. */
bool aie_instance_matches(const struct aie_instance *instance, const char *wanted);
/* Fails, naming the instances that there are, unless one matches. */
bool aie_elf_require_kernel(const struct aie_elf *elf, const char *wanted, tks_error *error);

#endif
