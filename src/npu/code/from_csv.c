/* Reads aie_profile_timestamps.csv, which lists the SAVE_TIMESTAMPS lines of each source file. */
#include "npu/code/code.h"

#include "base/text.h"
#include "os/folder.h"
#include "os/text_input.h"
#include "text/csv_read.h"

#define WRONG_FIELDS "it does not have the fields filepath, filename and line_numbers"

enum { MAX_CSV_BYTES = 64 << 20, MAX_HEADING = 1023, MAX_FIELDS = 32, COLUMNS_PER_FILE = 4 };

struct table {
    char separator;
    size_t width, name_field, lines_field;
};

/* Fields up to the last that holds something. */
static size_t split_row(char *line, char separator, char **fields, bool *cut)
{
    size_t count = csv_split(line, separator, fields, MAX_FIELDS, cut);
    while (count > 0 && count <= MAX_FIELDS && !fields[count - 1][0])
        count--;
    return count;
}

static bool read_heading(const char *line, struct table *table)
{
    size_t length = strnlen(line, MAX_HEADING);
    for (const char *separator = CSV_SEPARATORS; *separator && length > strlen("linenumbers"); separator++) {
        char copy[MAX_HEADING + 1], *fields[MAX_FIELDS];
        bool cut;
        memcpy(copy, line, length);
        copy[length] = '\0';
        struct table found = {*separator, split_row(copy, *separator, fields, &cut), MAX_FIELDS, MAX_FIELDS};
        for (size_t i = 0; i < MIN(found.width, MAX_FIELDS); i++) {
            found.name_field = csv_is_heading(fields[i], "filename") ? i : found.name_field;
            found.lines_field = csv_is_heading(fields[i], "linenumbers") ? i : found.lines_field;
        }
        if (found.name_field < MAX_FIELDS && found.lines_field < MAX_FIELDS) {
            *table = found;
            return true;
        }
    }
    return false;
}

/* Returns why the row cannot be used, or NULL. */
static const char *add_row(struct aie_code *code, const char *name, char *lines, tks_error *failure)
{
    uint32_t id;
    if (!aie_file_id(name, &id) || id >= AIE_MAX_COLUMNS / COLUMNS_PER_FILE)
        return "only a name like aie_runtime_control<N>.asm tells the uC";
    struct aie_place place = {.uc = id * COLUMNS_PER_FILE, .saves_timestamps = true};
    place.source = aie_code_add_source(code, place.uc, path_name(name));
    bool ok = place.source || fail_memory(failure);
    size_t before = code->places.count;
    char *rest;
    for (char *word = strtok_r(lines, ",; ", &rest); word && ok; word = strtok_r(NULL, ",; ", &rest)) {
        uint64_t line;
        if (!text_to_u64(word, &line) || line > INT32_MAX) {
            code->places.count = before;
            return "its line numbers are not all whole numbers";
        }
        place.line = (uint32_t)line;
        ok = aie_code_add_place(code, place, failure);
    }
    return ok && code->places.count == before ? "it lists no line" : NULL;
}

/* As add_row(), for the `count` fields of a line. */
static const char *add_fields(struct aie_code *code, const struct table *table, char **fields, size_t count,
                              tks_error *failure)
{
    if (count <= MAX(table->name_field, table->lines_field) || count > table->width)
        return WRONG_FIELDS;
    char *name = fields[table->name_field];
    text_clean(name, strlen(name));
    return add_row(code, name, fields[table->lines_field], failure);
}

static void read_rows(struct aie_code *code, char *text, struct warnings *warnings, tks_error *failure)
{
    struct table table = {',', 3, 1, 2};
    bool at_top = true;
    for (size_t number = 1; failure->status == TKS_OK; number++) {
        char *line = csv_next_line(&text);
        if (!line)
            return;
        if (read_heading(line, &table)) {
            at_top = false;
            continue;
        }
        char *fields[MAX_FIELDS];
        bool cut;
        size_t count = split_row(line, table.separator, fields, &cut);
        if (count == 0)
            continue;
        const char *problem = cut ? WRONG_FIELDS : add_fields(code, &table, fields, count, failure);
        /* The first line may be a heading in any words. */
        if (problem && !at_top)
            warn(warnings, "ROW_SKIPPED", "%s:%zu: the row is skipped: %s", code->name, number, problem);
        at_top = false;
    }
}

bool aie_code_from_csv(struct aie_code *code, struct input input, struct warnings *warnings, tks_error *error)
{
    if (!aie_code_begin(code, input.name, "", error))
        return false;
    char *text = input_read_lines(input, MAX_CSV_BYTES, NULL, error);
    if (!text)
        return false;
    code->origin = AIE_FROM_CSV;
    tks_error failure = {0};
    read_rows(code, text, warnings, &failure);
    free(text);
    if (error_hand_over(&failure, error) != TKS_OK)
        return false;
    if (code->places.count == 0)
        return fail(error, TKS_ERROR_INPUT,
                    "%s has no usable row. Expected the columns filepath, filename and line_numbers, as in "
                    "x/aie_runtime_control0.asm,aie_runtime_control0.asm,\"4,8\"",
                    input.name);
    return true;
}
