/* A code object: its symbols, descriptors, instructions and source lines. */
#include "support/fuzz.h"

#include "gpu/code/disassemble.h"
#include "gpu/code/resources.h"

/* Enough to reach the code, and few enough to keep a run short. */
enum { MOST_SYMBOLS = 8 };

static void check_function(const struct amdgpu_function *function, const struct amdgpu_symbol *symbol)
{
    fuzz_check_text(function->info.name);
    amdgpu_count_vgprs(function->instructions, function->info.instruction_count);
    uint64_t address = symbol->address;
    for (uint32_t i = 0; i < function->info.instruction_count; i++) {
        const tks_gpu_instruction *instruction = &function->instructions[i];
        FUZZ_REQUIRE(instruction->address == address && instruction->size > 0);
        address += instruction->size;
        fuzz_check_text(instruction->text);
        for (const tks_source_frame *frame = instruction->source; frame; frame = frame->caller) {
            fuzz_check_text(frame->file);
            fuzz_check_text(frame->function);
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* It stays, since loading LLVM takes longer than a run. */
    static struct amdgpu_disassembler disassembler;
    fuzz_save("kernel.out", data, size);
    struct amdgpu_object *object = amdgpu_object_open(input_of_file("kernel.out"), NULL);
    struct amdgpu_program program = {0};
    for (size_t i = 0; object && i < MIN(object->symbols.count, MOST_SYMBOLS); i++) {
        const struct amdgpu_symbol *symbol = &object->symbols.items[i];
        FUZZ_REQUIRE(symbol->size > 0 && symbol->size <= size);
        struct amdgpu_resources resources;
        amdgpu_read_resources(object, symbol->address, &resources);
        /* An unknown chip would start llvm-objdump, which is slow and not ours. */
        disassembler.chip = object->chip ? NULL : amdgpu_chip_by_name("gfx950");
        const struct amdgpu_function *function = amdgpu_disassemble(&disassembler, object, 1, symbol, &program, NULL);
        if (function)
            check_function(function, symbol);
    }
    amdgpu_program_free(&program);
    amdgpu_object_close(object);
    return 0;
}
