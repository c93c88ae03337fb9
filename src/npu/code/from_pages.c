/* Finds SAVE_TIMESTAMPS by stepping through the instructions of each page. Its opcode also occurs in operands and
 * data, so searching for it would not do. */
#include "npu/code/code.h"

#include "base/bytes.h"
#include "base/text.h"

enum { PAGE_HEADER_BYTES = 16, OP_LOAD_PDI = 0x1a, OP_SAVE_TIMESTAMPS = 0x1c, OP_EOF = 0xff };

static const uint8_t instruction_bytes[256] = {
    [0x00] = 8,  /* START_JOB */
    [0x01] = 8,  /* UC_DMA_WRITE_DES */
    [0x02] = 4,  /* WAIT_UC_DMA */
    [0x03] = 16, /* MASK_WRITE_32 */
    [0x04] = 12, /* LOAD_CORES */
    [0x05] = 12, /* WRITE_32 */
    [0x06] = 8,  /* WAIT_TCTS */
    [0x07] = 4,  /* END_JOB */
    [0x08] = 4,  /* YIELD */
    [0x09] = 4,  /* UC_DMA_WRITE_DES_SYNC */
    [0x0b] = 12, /* WRITE_32_D */
    [0x0c] = 8,  /* READ_32 */
    [0x0d] = 4,  /* READ_32_D */
    [0x0e] = 8,  /* APPLY_OFFSET_57 */
    [0x0f] = 8,  /* ADD */
    [0x10] = 8,  /* MOV */
    [0x11] = 4,  /* LOCAL_BARRIER */
    [0x12] = 8,  /* REMOTE_BARRIER */
    [0x13] = 12, /* POLL_32 */
    [0x14] = 16, /* MASK_POLL_32 */
    [0x15] = 4,  /* TRACE */
    [0x16] = 4,  /* NOP */
    [0x17] = 8,  /* START_JOB_DEFERRED */
    [0x18] = 4,  /* LAUNCH_JOB */
    [0x19] = 8,  /* PREEMPT */
    [0x1a] = 12, /* LOAD_PDI */
    [0x1b] = 4,  /* LOAD_LAST_PDI */
    [0x1c] = 8,  /* SAVE_TIMESTAMPS */
    [0x1d] = 8,  /* SLEEP */
    [0x1e] = 12, /* SAVE_REGISTER */
    [0x1f] = 8,  /* START_COND_JOB_PREEMPT */
    [0x20] = 8,  /* LOAD_CORES_CP */
    [0x21] = 12, /* REL_ACQ_SYNC */
    [0xff] = 4,  /* EOF */
};

struct walk {
    struct aie_code *code;
    const char *section;
    uint32_t uc;
    bool short_load_pdi; /* the oldest kind of ELF has one of 8 bytes */
};

static bool walk_page(const struct walk *walk, const uint8_t *page, size_t size, tks_error *error)
{
    const char *name = walk->code->name;
    if (size < PAGE_HEADER_BYTES || load16(page) != 0xffff)
        return fail(error, TKS_ERROR_INPUT, "%s: a page of %s has no page header", name, walk->section);
    uint32_t number = load16(page + 2);
    for (uint32_t at = PAGE_HEADER_BYTES, step; at < size; at += step) {
        uint8_t opcode = page[at];
        step = opcode == OP_LOAD_PDI && walk->short_load_pdi ? 8 : instruction_bytes[opcode];
        if (opcode == OP_EOF)
            return true;
        if (step == 0)
            return fail(error, TKS_ERROR_INPUT, "%s: unknown opcode 0x%02x in %s, page %u, offset %u", name, opcode,
                        walk->section, number, at);
        if (opcode != OP_SAVE_TIMESTAMPS || at + step > size)
            continue;
        struct aie_place place = {.uc = walk->uc, .page = number, .offset = at, .id = load32(page + at + 4)};
        place.saves_timestamps = place.has_id = true;
        if (!aie_code_add_place(walk->code, place, error))
            return false;
    }
    return fail(error, TKS_ERROR_INPUT, "%s: page %u of %s ends without EOF", name, number, walk->section);
}

static int by_position(const void *left, const void *right)
{
    const struct aie_place *a = left, *b = right;
    return a->uc != b->uc       ? COMPARE(a->uc, b->uc)
           : a->page != b->page ? COMPARE(a->page, b->page)
                                : COMPARE(a->offset, b->offset);
}

bool aie_code_walk(struct aie_code *code, const struct aie_elf *elf, const struct aie_instance *instance,
                   tks_error *error)
{
    static const char prefix[] = ".ctrltext.";
    struct walk walk = {.code = code, .short_load_pdi = elf->os_abi == 0x40 && elf->abi_version == 2};
    bool ok = true;
    for (size_t i = 0; ok && i < instance->section_count; i++) {
        const struct aie_section *section = &elf->sections.items[instance->sections[i]];
        if (!text_starts(section->name, prefix))
            continue;
        walk.section = section->name;
        walk.uc = (uint16_t)strtoul(section->name + strlen(prefix), NULL, 10);
        size_t size;
        uint8_t *pages = (uint8_t *)aie_elf_read(elf, section, &size, error);
        ok = pages != NULL;
        for (size_t at = 0; ok && at < size; at += AIE_PAGE_BYTES)
            ok = walk_page(&walk, pages + at, MIN(size - at, AIE_PAGE_BYTES), error);
        free(pages);
    }
    ARRAY_SORT(&code->places, by_position);
    return ok && (walk.section || fail(error, TKS_ERROR_INPUT, "%s holds no control code (.ctrltext)", code->name));
}
