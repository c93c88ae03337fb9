#include "npu/events/design/readers.h"

#include "os/text_input.h"

#include <string.h>

enum { MAX_DESIGN_MIB = 256, MAX_FOREIGN_LINES = 8 };

static bool read_text(struct event_design *design, struct input input, tks_error *error)
{
    size_t length;
    char *text = input_read_text(input, (size_t)MAX_DESIGN_MIB << 20, &length, error);
    if (!text)
        return false;
    bool is_json = text[strspn(text, " \t\r\n")] == '{';
    bool ok = is_json ? design_read_xdp(design, input.name, text, error) : design_read_mlir(design, text, error);
    free(text);
    return ok;
}

static bool read_by_content(struct event_design *design, struct input input, tks_error *error)
{
    struct word_reader reader;
    if (!words_open(&reader, input, error))
        return false;
    reader.foreign_limit = MAX_FOREIGN_LINES;
    bool ok;
    if (words_fill(&reader, 1) > 0 && is_instruction_file(reader.words[0]))
        ok = design_read_instructions(design, &reader, error);
    else if (reader.is_text)
        ok = read_text(design, input, error);
    else
        ok = fail(error, TKS_ERROR_INPUT, "%s is neither a .mlir, an instruction file nor XDP's JSON", input.name);
    words_close(&reader);
    return ok;
}

bool design_read(struct event_design *design, struct input input, tks_error *error)
{
    if (!read_by_content(design, input, error))
        return false;
    if (design->arena.failed)
        return fail_memory(error);
    if (design_count_traced(design) > 0)
        return true;
    if (design->has_unplaced_unit)
        return fail(error, TKS_ERROR_INPUT,
                    "%s does not say where its traced tiles lie. The lowered input_with_addresses.mlir and the "
                    "instruction file do",
                    input.name);
    return fail(error, TKS_ERROR_INPUT,
                "%s sets up no trace unit, so it is not the .mlir, instruction file or XDP JSON of a traced design",
                input.name);
}
