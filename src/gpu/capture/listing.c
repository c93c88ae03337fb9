#include "gpu/capture/listing.h"

#include "base/text.h"
#include "gpu/code/operands.h"
#include "gpu/code/source_text.h"

#include <inttypes.h>

enum { MAX_INLINED_FRAMES = 256, MAX_INSTRUCTION_BYTES = 24 };

static bool parse_source(struct amdgpu_program *program, char *source, const tks_source_frame **innermost)
{
    static const char arrow[] = SOURCE_TEXT_ARROW;
    char *frames[MAX_INLINED_FRAMES];
    size_t count = 0;
    for (char *next = source; next && *next && count < MAX_INLINED_FRAMES;) {
        frames[count++] = next;
        next = strstr(next, arrow);
        if (next) {
            *next = '\0';
            next += strlen(arrow);
        }
    }
    *innermost = NULL;
    while (count-- > 0) {
        char *colon = strrchr(frames[count], ':');
        uint64_t line = 0;
        bool has_line = colon && text_to_u64(colon + 1, &line) && line <= UINT32_MAX;
        if (has_line)
            *colon = '\0';
        *innermost = amdgpu_program_frame(program, frames[count], has_line ? (int64_t)line : -1, "", *innermost);
        if (!*innermost)
            return false;
    }
    return true;
}

/* Text that has been through a web page has no-break spaces, which would hide an instruction's class. */
static const char *with_plain_spaces(char *text)
{
    char *to = text;
    for (const char *from = text; *from; from++) {
        bool is_no_break = from[0] == '\xc2' && from[1] == '\xa0';
        from += is_no_break;
        *to++ = (char)(is_no_break ? ' ' : *from);
    }
    *to = '\0';
    return text_trim(text);
}

bool att_listing_add(struct att_listing *listing, struct amdgpu_program *program, struct att_listing_row row,
                     char *text, char *source, tks_error *error)
{
    listing->is_too_long = listing->rows.count == ATT_MAX_LISTING_ROWS;
    if (listing->is_too_long)
        return fail(error, TKS_ERROR_INPUT, "%s has more than the limit of %d rows", listing->input.name,
                    ATT_MAX_LISTING_ROWS);
    row.text = amdgpu_program_text(program, with_plain_spaces(text));
    row.instruction = TKS_NO_INSTRUCTION;
    if (!row.text)
        return fail_memory(error);
    if (!att_listing_is_label(&row) && !parse_source(program, source, &row.source))
        return fail_memory(error);
    return ARRAY_PUSH(&listing->rows, row) || fail_memory(error);
}

/* People sort these files in spreadsheets. */
static int by_address_labels_first(const void *left, const void *right)
{
    const struct att_listing_row *a = left, *b = right;
    int order = COMPARE(a->object, b->object);
    order = order ? order : COMPARE(a->address, b->address);
    order = order ? order : COMPARE(att_listing_is_label(b), att_listing_is_label(a));
    return order ? order : COMPARE(a->line, b->line);
}

static bool must_run_on(const char *text)
{
    return amdgpu_classify(text).class != AMDGPU_BRANCH &&
           !amdgpu_starts_with_any(text, "s_endpgm|s_setpc|s_set_pc|s_code_end");
}

static void note_gap(struct att_listing *listing, const struct att_listing_row *before)
{
    if (!listing->gap_address)
        listing->gap_address = before->address;
    if (!listing->hit_gap_address && before->totals.hits > 0)
        listing->hit_gap_address = before->address;
}

/* Makes a function of the rows from `*next` to the next label or code object. */
static bool take_function(struct att_listing *listing, struct amdgpu_program *program, size_t *next,
                          amdgpu_instructions *instructions)
{
    struct att_listing_row *rows = listing->rows.items;
    uint64_t object = rows[*next].object;
    const char *symbol = "";
    for (; *next < listing->rows.count && att_listing_is_label(&rows[*next]) && rows[*next].object == object; ++*next)
        symbol = rows[*next].text + strspn(rows[*next].text, "; ");
    size_t first = *next;
    instructions->count = 0;
    for (; *next < listing->rows.count && !att_listing_is_label(&rows[*next]) && rows[*next].object == object;
         ++*next) {
        struct att_listing_row *row = &rows[*next];
        uint64_t distance = instructions->count ? row->address - ARRAY_LAST(instructions)->address : 1;
        if (instructions->count && distance && distance <= MAX_INSTRUCTION_BYTES)
            ARRAY_LAST(instructions)->size = (uint32_t)distance;
        else if (distance > MAX_INSTRUCTION_BYTES && must_run_on(row[-1].text))
            note_gap(listing, row - 1);
        tks_gpu_instruction instruction = {
            .address = row->address, .text = row->text, .source = row->source, .size = 4};
        if (distance && !ARRAY_PUSH(instructions, instruction))
            return false;
        row->instruction = (uint32_t)instructions->count - 1;
    }
    if (instructions->count == 0)
        return true;
    const struct amdgpu_function *function = amdgpu_program_add(program, object, symbol, instructions);
    for (size_t i = first; function && i < *next; i++)
        rows[i].instruction += function->info.first_instruction;
    return function && ARRAY_PUSH(&listing->functions, function);
}

/* A CSV that adds up several processes can have their different kernels at one address. */
static bool check_addresses_differ(const struct att_listing *listing, tks_error *error)
{
    for (size_t i = 1; i < listing->rows.count; i++) {
        const struct att_listing_row *row = &listing->rows.items[i];
        if (row[-1].object == row->object && row[-1].address == row->address && !att_listing_is_label(row - 1) &&
            row[-1].text != row->text)
            return fail(error, TKS_ERROR_INPUT,
                        "%s has two different instructions at 0x%" PRIx64 " of code object %" PRIu64
                        "; a listing must be of one process",
                        listing->input.name, row->address, row->object);
    }
    return true;
}

bool att_listing_finish(struct att_listing *listing, struct amdgpu_program *program, tks_error *error)
{
    ARRAY_SORT(&listing->rows, by_address_labels_first);
    if (!check_addresses_differ(listing, error))
        return false;
    amdgpu_instructions instructions = {0};
    bool ok = true;
    for (size_t next = 0; ok && next < listing->rows.count;)
        ok = take_function(listing, program, &next, &instructions);
    free(instructions.items);
    return ok || fail_memory(error);
}

void att_listing_free(struct att_listing *listing)
{
    free(listing->rows.items);
    free(listing->functions.items);
    *listing = (struct att_listing){0};
}

static bool starts_by(const tks_gpu_function *function, uint64_t object, uint64_t address)
{
    return function->code_object != object ? function->code_object < object : function->address <= address;
}

const struct amdgpu_function *att_listing_function_at(const struct att_listing *listing, uint64_t object,
                                                      uint64_t address)
{
    size_t after;
    PARTITION_POINT(after, listing->functions.count, i, starts_by(&listing->functions.items[i]->info, object, address));
    const struct amdgpu_function *function = after ? listing->functions.items[after - 1] : NULL;
    return function && function->info.code_object == object && address < function->end ? function : NULL;
}
