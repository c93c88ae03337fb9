#include "family/reply.h"

void write_slice_place(struct json_writer *json, const struct model_track *track, size_t level, size_t index,
                       const struct model_item *item)
{
    jw_u64(json, "track", track->id);
    jw_u64(json, "level", level);
    jw_u64(json, "index", index);
    jw_i64(json, "start", item->start + track->shift);
    jw_i64(json, "duration", item->duration);
    jw_i64(json, "stall", item->stall);
    jw_i64(json, "subRow", item->stack);
    jw_i64(json, "label", item->label);
    jw_i64(json, "style", item->style);
}

static void write_if_set(struct json_writer *json, const char *key, const char *text)
{
    if (text)
        jw_string(json, key, text);
}

void write_page_blocks(struct json_writer *json, const struct page *page, write_link_fn *write_link, const void *user)
{
    static const char *const kinds[] = {"title", "heading", "finding", "text", "code", "table", "row", "verbatim"};
    static const char *const charts[] = {[PAGE_SHARES] = "shares", [PAGE_BARS] = "bars"};
    for (size_t i = 0; i < page->blocks.count; i++) {
        const struct page_block *block = &page->blocks.items[i];
        jw_object(json, NULL);
        jw_string(json, "kind", kinds[block->kind]);
        jw_string(json, "text", block->text);
        jw_string(json, "sides", block->sides ? block->sides : "");
        jw_string(json, "tone", block->tone ? block->tone : "");
        jw_u64(json, "indent", block->indent);
        jw_double(json, "bar", block->bar);
        jw_double(json, "low", block->low);
        jw_double(json, "high", block->high);
        write_if_set(json, "chart", charts[block->chart]);
        write_if_set(json, "style", block->style);
        write_if_set(json, "section", block->section);
        write_if_set(json, "tab", block->tab);
        if (block->version > 0)
            jw_u64(json, "version", block->version);
        if (block->is_rest)
            jw_bool(json, "isRest", true);
        if (write_link && block->link.subject)
            write_link(json, user, &block->link);
        jw_end_object(json);
    }
}
