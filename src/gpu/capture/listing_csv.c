#include "gpu/capture/listing_csv.h"

#include "base/text.h"
#include "os/text_input.h"
#include "text/csv_read.h"

#include <ctype.h>

enum { MAX_CSV_BYTES = 1 << 30, MAX_FIELDS = 64, MAX_LINES_BEFORE_HEADER = 100, MAX_HEADER_BYTES = 4096 };
enum column { OBJECT, ADDRESS, INSTRUCTION, HITS, LATENCY, STALL, IDLE, SOURCE, COLUMN_COUNT };
enum { REQUIRED_COLUMNS = INSTRUCTION + 1, ABSENT = MAX_FIELDS };

static const char *const column_names[COLUMN_COUNT] = {"CodeObj", "Vaddr", "Instruction", "Hitcount",
                                                       "Latency", "Stall", "Idle",        "Source"};

struct layout {
    char separator;
    size_t field_count; /* up to the last one that has a name */
    size_t places[COLUMN_COUNT];
};

static bool read_header(const char *line, char separator, struct layout *layout)
{
    char copy[MAX_HEADER_BYTES], *fields[MAX_FIELDS];
    size_t length = strlen(line);
    bool cut;
    if (length >= sizeof copy)
        return false;
    size_t count = csv_split(memcpy(copy, line, length + 1), separator, fields, MAX_FIELDS, &cut);
    *layout = (struct layout){.separator = separator};
    for (size_t column = 0; column < COLUMN_COUNT; column++) {
        layout->places[column] = ABSENT;
        for (size_t i = MIN(count, MAX_FIELDS); i-- > 0;) {
            if (csv_is_heading(fields[i], column_names[column]))
                layout->places[column] = i;
            if (fields[i][0])
                layout->field_count = MAX(layout->field_count, i + 1);
        }
        if (column < REQUIRED_COLUMNS && layout->places[column] == ABSENT)
            return false;
    }
    return true;
}

static bool find_header(const char *line, struct layout *layout)
{
    for (const char *separator = CSV_SEPARATORS; *separator; separator++)
        if (read_header(line, *separator, layout))
            return true;
    return false;
}

static bool read_row(struct att_listing *listing, struct amdgpu_program *program, const struct layout *layout,
                     char *line, size_t line_number, bool has_line_end, tks_error *error)
{
    char *fields[MAX_FIELDS], none[] = "";
    bool cut;
    size_t count = csv_split(line, layout->separator, fields, MAX_FIELDS, &cut);
    /* Some writers drop an empty last field. At the very end of the file, that is more likely a cut number. */
    bool may_lack_source = has_line_end && layout->places[SOURCE] + 1 == layout->field_count;
    if (cut || count + may_lack_source < layout->field_count)
        return fail(error, TKS_ERROR_INPUT, "%s, line %zu: the row is cut short", listing->input.name, line_number);
    uint64_t numbers[COLUMN_COUNT] = {0};
    char *texts[COLUMN_COUNT];
    for (size_t column = 0; column < COLUMN_COUNT; column++) {
        bool present = layout->places[column] < MIN(count, MAX_FIELDS);
        texts[column] = present ? fields[layout->places[column]] : none;
        if (present && column != INSTRUCTION && column != SOURCE && !csv_whole_number(texts[column], &numbers[column]))
            return fail(error, TKS_ERROR_INPUT, "%s, line %zu: %s is \"%.40s\", not a whole number in plain digits",
                        listing->input.name, line_number, column_names[column], texts[column]);
    }
    if (!texts[INSTRUCTION][0])
        return fail(error, TKS_ERROR_INPUT, "%s, line %zu: Instruction is empty", listing->input.name, line_number);
    struct att_listing_row row = {
        .object = numbers[OBJECT],
        .address = numbers[ADDRESS],
        .line = line_number,
        .totals = {numbers[HITS], (int64_t)numbers[LATENCY], (int64_t)numbers[STALL], (int64_t)numbers[IDLE]}};
    return att_listing_add(listing, program, row, csv_unguard(texts[INSTRUCTION]), csv_unguard(texts[SOURCE]), error);
}

/* A spreadsheet's errors, such as #REF!, also start with '#'. */
static bool is_comment(const char *line, const struct layout *layout)
{
    size_t separators = 0;
    for (const char *at = line; line[0] == '#' && *at; at++)
        separators += *at == layout->separator;
    return line[0] == '#' && (line[1] == ' ' || line[1] == layout->separator || separators + 2 < layout->field_count);
}

/* Moves `*text` past the header. Returns its line's number, or 0 if there is none. */
static size_t skip_to_rows(char **text, struct layout *layout)
{
    for (size_t line_number = 1; line_number <= MAX_LINES_BEFORE_HEADER; line_number++) {
        const char *line = csv_next_line(text);
        if (!line)
            break;
        if (find_header(line, layout))
            return line_number;
    }
    return 0;
}

/* Files that were joined repeat their header. */
static bool holds_no_row(const char *line, const struct layout *layout)
{
    bool is_blank = !line[strspn(line, CSV_SEPARATORS " \"\x1a")];
    if (is_blank || is_comment(line, layout))
        return true;
    struct layout repeated;
    return !isdigit((unsigned char)line[0]) && find_header(line, &repeated);
}

static bool read_lines(struct att_listing *listing, struct amdgpu_program *program, char *text,
                       struct warnings *warnings, tks_error *error)
{
    struct layout layout;
    size_t line_number = skip_to_rows(&text, &layout);
    if (line_number == 0)
        return fail(error, TKS_ERROR_INPUT,
                    "%s is not a listing: expected a code.json, or a stats CSV with the columns CodeObj, Vaddr and "
                    "Instruction",
                    listing->input.name);
    for (size_t column = IDLE; column >= HITS; column--)
        if (layout.places[column] == ABSENT)
            listing->missing_total = column_names[column];
    tks_error first = {0}, problem;
    size_t bad_rows = 0;
    for (char *line; (line = csv_next_line(&text));) {
        line_number++;
        bool has_line_end = text > line + strlen(line);
        if (holds_no_row(line, &layout) ||
            read_row(listing, program, &layout, line, line_number, has_line_end, &problem))
            continue;
        if (problem.status == TKS_ERROR_MEMORY || listing->is_too_long) {
            error_hand_over(&problem, error);
            return false;
        }
        if (bad_rows == 0)
            first = problem;
        bad_rows++;
    }
    if (bad_rows > listing->rows.count) {
        listing->rows.count = 0;
        error_hand_over(&first, error);
        return false;
    }
    listing->is_damaged = bad_rows > 0;
    if (bad_rows > 0)
        warn(warnings, "DAMAGED", "%s; %zu row%s left out", first.message, bad_rows, bad_rows == 1 ? " is" : "s are");
    return true;
}

bool att_listing_read_csv(struct att_listing *listing, struct amdgpu_program *program, struct warnings *warnings,
                          tks_error *error)
{
    size_t length;
    char *text = input_read_text(listing->input, MAX_CSV_BYTES, &length, error);
    if (!text)
        return false;
    size_t readable = strlen(text);
    bool ok = read_lines(listing, program, text, warnings, error);
    if (ok && readable < length)
        ok = fail(error, TKS_ERROR_INPUT, "%s has a zero byte at offset %zu", listing->input.name, readable);
    free(text);
    return ok;
}
