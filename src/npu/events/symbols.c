#include "npu/events/symbols.h"

#include "base/bytes.h"
#include "base/text.h"
#include "npu/code/elf.h"
#include "text/demangle.h"
#include "text/time_text.h"

#include <errno.h>

enum { SECTION_SYMBOLS = 2, SYMBOL_BYTES = 16, SYMBOL_FUNCTION = 2, MAX_NAME = 1024 };
/* A frame has 14 bits for an address. */
enum { PROGRAM_BYTES = 1 << 14, MAX_COORDINATE = 127 };

bool program_name_has_place(const char *name, unsigned *column, unsigned *row)
{
    const char *at = strstr(name, "core_");
    if (!at)
        return false;
    at += strlen("core");
    int64_t numbers[2];
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (!text_take_number(&at, '_', 0, MAX_COORDINATE, &numbers[i]))
            return false;
    *column = (unsigned)numbers[0];
    *row = (unsigned)numbers[1];
    return text_equal(at, ".elf");
}

static const char *readable_name(const char *symbol, struct arena *arena)
{
    errno = 0;
    char *demangled = demangle(symbol);
    if (!demangled && errno == ENOMEM)
        return NULL;
    const char *text = demangled ? demangled : symbol;
    char *name = arena_text(arena, text, strnlen(text, MAX_NAME));
    free(demangled);
    if (name)
        text_clean(name, strlen(name));
    return name;
}

static int by_address(const void *a, const void *b)
{
    return COMPARE(((const struct core_function *)a)->address, ((const struct core_function *)b)->address);
}

static bool add_functions(struct core_program *program, const uint8_t *symbols, size_t size, const char *names,
                          size_t names_size, struct arena *arena)
{
    bool is_taken[PROGRAM_BYTES] = {0};
    for (const uint8_t *symbol = symbols; symbol + SYMBOL_BYTES <= symbols + size; symbol += SYMBOL_BYTES) {
        struct core_function function = {.address = load32(symbol + 4), .size = load32(symbol + 8)};
        bool is_defined_function = (symbol[12] & 0xf) == SYMBOL_FUNCTION && load16(symbol + 14) != 0;
        if (!is_defined_function || function.address >= PROGRAM_BYTES || is_taken[function.address])
            continue;
        is_taken[function.address] = true;
        function.name = readable_name(names + MIN(load32(symbol), names_size), arena);
        if (!function.name || !ARRAY_PUSH(&program->functions, function))
            return false;
    }
    ARRAY_SORT(&program->functions, by_address);
    return true;
}

static bool read_symbols(struct core_program *program, const struct aie_elf *elf, struct arena *arena, tks_error *error)
{
    const struct aie_section *sections = elf->sections.items, *table = NULL;
    for (size_t i = 0; i < elf->sections.count; i++)
        if (sections[i].type == SECTION_SYMBOLS && sections[i].link < elf->sections.count)
            table = &sections[i];
    if (!table)
        return true;
    size_t size, names_size;
    char *symbols = aie_elf_read(elf, table, &size, error);
    char *names = symbols ? aie_elf_read(elf, &sections[table->link], &names_size, error) : NULL;
    bool ok = names != NULL;
    if (ok && !add_functions(program, (const uint8_t *)symbols, size, names, names_size, arena))
        ok = fail_memory(error);
    free(symbols);
    free(names);
    return ok;
}

bool program_read_functions(struct core_program *program, struct input input, struct arena *arena, tks_error *error)
{
    struct aie_elf elf;
    bool ok = aie_elf_open_sections(&elf, input, error) && read_symbols(program, &elf, arena, error);
    aie_elf_close(&elf);
    if (ok && program->functions.count == 0)
        return fail(error, TKS_ERROR_INPUT, "%s has no symbols of functions in a core's program memory", input.name);
    return ok;
}

const struct core_function *program_function_at(const struct core_program *program, uint32_t address)
{
    size_t after;
    PARTITION_POINT(after, program->functions.count, i, program->functions.items[i].address <= address);
    if (after == 0)
        return NULL;
    /* A function that was written in assembly may have no size. */
    const struct core_function *function = &program->functions.items[after - 1];
    return function->size == 0 || address - function->address < function->size ? function : NULL;
}
