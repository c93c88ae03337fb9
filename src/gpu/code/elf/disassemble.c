#include "gpu/code/disassemble.h"

#include "base/bytes.h"
#include "base/text.h"
#include "gpu/code/elf/fault_guard.h"
#include "gpu/code/elf/llvm_library.h"
#include "gpu/code/elf/objdump.h"
#include "gpu/code/elf/source_lines.h"
#include "os/folder.h"

#include <stdarg.h>
#include <stdio.h>

enum { MAX_OBJDUMP_RUNS = 256 };
/* The LLVM that our own disassembler is made from, and the newest that Debian packages. */
enum { PACKAGED_LLVM = 22 };

/* What serves one chip. */
struct amdgpu_backend {
    const struct amdgpu_chip *chip;
    struct llvm_library *library;
    char objdump[4096]; /* the program that has worked, if there is no library */
    tks_error no_library;
};

/* The disassembly of one function. */
struct job {
    const char *setting;
    struct amdgpu_backend *backend;
    const struct amdgpu_object *object;
    const struct amdgpu_symbol *symbol;
    struct objdump_output output;
    unsigned objdump_runs;
};

static bool names_objdump(const char *setting)
{
    return setting && strstr(path_name(setting), "objdump");
}

static struct amdgpu_backend *backend_for(struct amdgpu_disassembler *disassembler, const struct amdgpu_chip *chip)
{
    for (size_t i = 0; i < disassembler->backends.count; i++)
        if (disassembler->backends.items[i].chip == chip)
            return &disassembler->backends.items[i];
    if (!ARRAY_PUSH(&disassembler->backends, (struct amdgpu_backend){.chip = chip}))
        return NULL;
    struct amdgpu_backend *backend = ARRAY_LAST(&disassembler->backends);
    if (disassembler->llvm && text_equal(disassembler->llvm, "none"))
        fail(&backend->no_library, TKS_ERROR_INPUT, "LLVM is switched off");
    else if (!chip)
        fail(&backend->no_library, TKS_ERROR_INPUT, "no llvm-objdump here reads it");
    else if (!names_objdump(disassembler->llvm))
        backend->library = llvm_library_open(disassembler->llvm, chip, &backend->no_library);
    return backend;
}

static bool run_objdump(struct job *job, uint64_t from, tks_error *error)
{
    job->objdump_runs++;
    return objdump_run(job->backend->objdump, job->object, job->backend->chip, from,
                       job->symbol->address + job->symbol->size, &job->output, error);
}

/* Runs the program of this name, which the backend then keeps. */
PRINTF_LIKE(2) static bool try_objdump(struct job *job, const char *name_format, ...)
{
    va_list arguments;
    va_start(arguments, name_format);
    vsnprintf(job->backend->objdump, sizeof job->backend->objdump, name_format, arguments);
    va_end(arguments);
    return run_objdump(job, job->symbol->address, NULL);
}

/* Runs the first llvm-objdump that can read the object. */
static bool search_for_objdump(struct job *job)
{
    if (try_objdump(job, "%s/llvm/bin/llvm-objdump", rocm_folder()))
        return true;
    if (try_objdump(job, "llvm-objdump"))
        return true;
    int oldest = job->backend->chip ? job->backend->chip->first_llvm : LLVM_OLDEST;
    for (int version = LLVM_NEWEST; version >= oldest; version--)
        if (try_objdump(job, "llvm-objdump-%d", version))
            return true;
    job->backend->objdump[0] = '\0';
    return false;
}

static bool start_objdump(struct job *job, tks_error *error)
{
    struct amdgpu_backend *backend = job->backend;
    if (names_objdump(job->setting))
        snprintf(backend->objdump, sizeof backend->objdump, "%s", job->setting);
    if (backend->objdump[0])
        return run_objdump(job, job->symbol->address, error);
    if (!job->setting && search_for_objdump(job))
        return true;
    error_hand_over(&backend->no_library, error);
    return false;
}

/* Adds to the reason why no LLVM reads the object what would help. */
static void add_advice(const struct job *job, tks_error *error)
{
    const struct amdgpu_chip *chip = job->backend->chip;
    tks_error reason = *error;
    if (!chip)
        fail(error, reason.status,
             "its chip is unknown (ELF machine 0x%02x), and %s. Name the known chip that is most like it with "
             "--chip, name an llvm-objdump that knows it with --llvm",
             job->object->elf_machine, reason.message);
    else if (chip->first_llvm > PACKAGED_LLVM)
        fail(error, reason.status,
             "%s. Name such a libLLVM or llvm-objdump with --llvm, read it as an older chip of its generation with "
             "--chip (new instructions then come out unknown or wrong)",
             reason.message);
    else if (job->setting)
        fail(error, reason.status,
             "%s. Leave out --llvm and $TICKSCOPE_LLVM so that Tickscope chooses the disassembler, name another "
             "libLLVM or llvm-objdump there",
             reason.message);
    else
        fail(error, reason.status,
             "%s, and Tickscope's own " LLVM_OWN_LIBRARY " is missing or does not load. Install one of Tickscope's "
             "packages, which all hold it, name a libLLVM or llvm-objdump with --llvm",
             reason.message);
}

static size_t decode_with_objdump(struct job *job, const uint8_t *bytes, uint64_t address, char text[AMDGPU_MAX_TEXT])
{
    const struct objdump_line *line = objdump_line_at(&job->output, address);
    /* After a word that it refuses, it can be out of step. */
    if (!line && job->objdump_runs < MAX_OBJDUMP_RUNS && run_objdump(job, address, NULL))
        line = objdump_line_at(&job->output, address);
    if (!line)
        return 0;
    /* It shows a branch's label where there is one; the library and AMD's listings show the distance. */
    const char *space = strrchr(line->text, ' ');
    bool is_relative = amdgpu_classify(line->text).class == AMDGPU_BRANCH || text_starts(line->text, "s_call");
    if (space && is_relative && bits(load32(bytes), 28, 31) == 0xb)
        snprintf(text, AMDGPU_MAX_TEXT, "%.*s %u", (int)(space - line->text), line->text, load16(bytes));
    else
        snprintf(text, AMDGPU_MAX_TEXT, "%s", line->text);
    return line->size;
}

static bool decode_all(struct job *job, struct amdgpu_program *program, amdgpu_instructions *instructions)
{
    const struct amdgpu_backend *backend = job->backend;
    const struct amdgpu_symbol *symbol = job->symbol;
    for (size_t offset = 0, size; offset + 4 <= symbol->size; offset += size) {
        const uint8_t *bytes = symbol->bytes + offset;
        uint64_t address = symbol->address + offset;
        size_t available = symbol->size - offset;
        char text[AMDGPU_MAX_TEXT];
        size = backend->library ? llvm_library_decode(backend->library, bytes, available, address, text)
                                : decode_with_objdump(job, bytes, address, text);
        if (size == 0)
            size = amdgpu_describe_encoding(backend->chip ? backend->chip->isa : AMDGPU_ISA_UNKNOWN, bytes, available,
                                            text);
        tks_gpu_instruction instruction = {
            .address = address, .text = amdgpu_program_text(program, text_trim(text)), .size = (uint32_t)size};
        if (!instruction.text || !ARRAY_PUSH(instructions, instruction))
            return false;
    }
    return true;
}

/* Only the library needs this: llvm-objdump faults in a process of its own. */
static bool decode_all_guarded(struct job *job, struct amdgpu_program *program, amdgpu_instructions *instructions)
{
    fault_guard_begin();
    bool decoded = decode_all(job, program, instructions);
    fault_guard_end();
    return decoded;
}

const struct amdgpu_function *amdgpu_disassemble(struct amdgpu_disassembler *disassembler,
                                                 const struct amdgpu_object *object, uint64_t object_id,
                                                 const struct amdgpu_symbol *symbol, struct amdgpu_program *program,
                                                 tks_error *error)
{
    if (symbol->size < 4) {
        fail(error, TKS_ERROR_INPUT, "the function is shorter than an instruction");
        return NULL;
    }
    struct job job = {.setting = disassembler->llvm,
                      .backend = backend_for(disassembler, disassembler->chip ? disassembler->chip : object->chip),
                      .object = object,
                      .symbol = symbol};
    amdgpu_instructions instructions = {0};
    const struct amdgpu_function *function = NULL;
    if (!job.backend) {
        fail_memory(error);
    } else if (job.backend->library || start_objdump(&job, error)) {
        bool decoded = job.backend->library ? decode_all_guarded(&job, program, &instructions)
                                            : decode_all(&job, program, &instructions);
        if (decoded && amdgpu_find_source_lines(object, program, &instructions))
            function = amdgpu_program_add(program, object_id, symbol->name, &instructions);
        if (!function)
            fail_memory(error);
    } else if (error) {
        add_advice(&job, error);
    }
    free(instructions.items);
    objdump_output_free(&job.output);
    return function;
}

void amdgpu_disassembler_free(struct amdgpu_disassembler *disassembler)
{
    for (size_t i = 0; i < disassembler->backends.count; i++)
        llvm_library_close(disassembler->backends.items[i].library);
    free(disassembler->backends.items);
}
