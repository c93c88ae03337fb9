#include "gpu/capture/portable_rows.h"

#include "base/text.h"
#include "text/json_read.h"

static void write_paths(struct att_row_writer *writer, const char *text)
{
    writer->scratch.text.count = 0;
    att_portable_hide_root(&writer->scratch, text, writer->root);
    jw_string(writer->json, NULL, out_string(&writer->scratch));
    writer->json->out->failed |= writer->scratch.failed;
}

void att_write_row(struct att_row_writer *writer, enum att_row_kind kind, const struct att_cell *cells)
{
    const struct att_row_layout *layout = &att_row_layouts[kind];
    jw_array(writer->json, NULL);
    jw_string(writer->json, NULL, layout->name);
    for (size_t i = 0; layout->cells[i]; i++) {
        if (layout->cells[i] == 'n')
            jw_u64(writer->json, NULL, cells[i].number);
        else if (layout->cells[i] == 't')
            jw_string(writer->json, NULL, cells[i].text);
        else
            write_paths(writer, cells[i].text);
    }
    jw_end_array(writer->json);
}

struct row_reader {
    const char *name;
    att_row_fn *take;
    void *user;
    enum att_row_kind kind; /* ATT_ROW_KINDS until the row has told */
    size_t cell_count;
    struct att_cell cells[ATT_PORTABLE_MAX_CELLS];
    struct out texts[ATT_PORTABLE_MAX_CELLS];
};

static bool take_kind(struct row_reader *reader, const struct json_item *item)
{
    for (size_t kind = 0; item->kind == JSON_IS_STRING && kind < ATT_ROW_KINDS; kind++) {
        if (text_equal(item->text, att_row_layouts[kind].name)) {
            reader->kind = (enum att_row_kind)kind;
            return true;
        }
    }
    return false;
}

static bool take_cell(struct row_reader *reader, const struct json_item *item, tks_error *error)
{
    char type = att_row_layouts[reader->kind].cells[reader->cell_count];
    if (!type || item->kind != (type == 'n' ? JSON_IS_INTEGER : JSON_IS_STRING))
        return false;
    struct att_cell *cell = &reader->cells[reader->cell_count];
    struct out *text = &reader->texts[reader->cell_count];
    reader->cell_count++;
    if (type == 'n') {
        cell->number = (uint64_t)item->integer;
        return true;
    }
    text->text.count = 0;
    out_text(text, item->text);
    cell->text = out_string(text);
    return cell->text || fail_memory(error);
}

static bool take_item(struct row_reader *reader, const struct json_item *item, tks_error *error)
{
    if (item->depth == 2)
        return reader->kind == ATT_ROW_KINDS ? take_kind(reader, item) : take_cell(reader, item, error);
    if (item->kind == JSON_IS_ARRAY) {
        reader->kind = ATT_ROW_KINDS;
        reader->cell_count = 0;
        return true;
    }
    if (item->kind != JSON_IS_END)
        return false;
    if (item->depth == 0)
        return true;
    bool is_whole = reader->kind != ATT_ROW_KINDS && !att_row_layouts[reader->kind].cells[reader->cell_count];
    return is_whole && reader->take(reader->user, reader->kind, reader->cells, error);
}

static enum json_verdict visit(void *user, const struct json_item *item, tks_error *error)
{
    struct row_reader *reader = user;
    tks_error problem;
    problem.status = TKS_OK;
    if (take_item(reader, item, &problem))
        return JSON_GO_ON;
    if (problem.status != TKS_OK)
        error_hand_over(&problem, error);
    else
        fail(error, TKS_ERROR_INPUT, "%s is damaged, or from another version of Tickscope: row %zu makes no sense",
             reader->name, item->depth > 0 ? item->path[0].index : 0);
    return JSON_FAILED;
}

bool att_read_rows(struct input index, att_row_fn *take, void *user, tks_error *error)
{
    struct row_reader reader = {.name = index.name, .take = take, .user = user};
    bool ok = json_read(index, 0, visit, &reader, error);
    for (size_t i = 0; i < COUNT_OF(reader.texts); i++)
        out_free(&reader.texts[i]);
    return ok;
}
