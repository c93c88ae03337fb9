#include "xrt/programs.h"

#include "xrt/shim.h"

#include <string.h>

#define DIGEST_SECTION ".note.xrt.UID"

enum { KEPT_PROGRAMS = 256 };

static struct plugin_program kept[KEPT_PROGRAMS];
static size_t made_count;

static bool hash_section(const void *elf, const char *name, uint64_t *hash)
{
    size_t size = 0;
    char *bytes = shim_elf_section(elf, name, &size);
    bool found = bytes != NULL;
    if (found)
        *hash = hash_bytes(*hash, bytes, size);
    free(bytes);
    return found;
}

uint64_t plugin_identify(const void *elf)
{
    uint64_t hash = hash_bytes(0, &elf, sizeof elf);
    if (!elf)
        return hash;
    char *path = shim_elf_path(elf);
    bool has_path = path && path[0];
    if (has_path)
        hash = hash_bytes(hash, path, strlen(path));
    free(path);
    if (!hash_section(elf, DIGEST_SECTION, &hash) && !has_path && !hash_section(elf, ".dump", &hash))
        hash_section(elf, ".dump.0", &hash);
    return hash;
}

/* The file may have been replaced since XRT loaded it, or its path may be relative to another folder. */
static bool is_what_xrt_loaded(const struct aie_elf *file, const void *elf)
{
    const struct aie_section *section = aie_elf_find(file, NULL, DIGEST_SECTION);
    size_t our_size = 0, their_size = 0;
    char *theirs = shim_elf_section(elf, DIGEST_SECTION, &their_size);
    char *ours = section ? aie_elf_read(file, section, &our_size, NULL) : NULL;
    bool same = !theirs || (ours && our_size == their_size && memcmp(ours, theirs, our_size) == 0);
    free(ours);
    free(theirs);
    return same;
}

static void free_program(struct plugin_program *program)
{
    for (size_t i = 0; i < program->codes.count; i++)
        aie_code_free(&program->codes.items[i]);
    free(program->codes.items);
    program->codes.items = NULL;
    program->codes.count = program->codes.capacity = 0;
}

static void parse(struct plugin_program *program, const void *source)
{
    struct aie_elf elf = {0};
    tks_error *error = &program->failure;
    unsigned failures = shim_memory_failures();
    char *path = shim_elf_path(source);
    bool ok = path && path[0] && aie_elf_open(&elf, input_of_file(path), error) && is_what_xrt_loaded(&elf, source);
    /* XRT runs what it loaded, whatever the file holds now; but a wrong kind of ELF is best named from its header. */
    if (!ok && (error->status != TKS_ERROR_INPUT || !elf.os_abi)) {
        aie_elf_close(&elf);
        tks_error of_file = *error, of_copy;
        ok = aie_elf_adopt(&elf, shim_elf_os_abi(source), shim_elf_section, source, &of_copy);
        if (!ok)
            fail(error, of_copy.status, "%s%s%s", of_file.message, of_file.status ? "; and " : "", of_copy.message);
    }
    program->columns = elf.columns;
    for (size_t i = 0; ok && i < elf.instances.count; i++) {
        ok = (ARRAY_PUSH(&program->codes, (struct aie_code){0}) || fail_memory(error)) &&
             aie_code_from_elf(ARRAY_LAST(&program->codes), &elf, &elf.instances.items[i], AIE_KEEP_TIMESTAMPS, error);
    }
    if (shim_memory_failures() != failures)
        ok = fail_memory(error);
    if (!ok)
        free_program(program);
    aie_elf_close(&elf);
    free(path);
}

const struct plugin_program *plugin_program(const void *elf, uint64_t identity)
{
    for (size_t i = 0; i < MIN(made_count, KEPT_PROGRAMS); i++)
        if (kept[i].identity == identity)
            return &kept[i];
    struct plugin_program *program = &kept[made_count++ % KEPT_PROGRAMS];
    free_program(program);
    *program = (struct plugin_program){.identity = identity};
    if (elf)
        parse(program, elf);
    else
        fail(&program->failure, TKS_ERROR_INPUT, "the kernel has no ELF");
    return program;
}
