#include "npu/report/events/addresses.h"

#include <inttypes.h>

static const char *slots_text(struct page *page, const struct address_row *row)
{
    const char *text = "";
    for (size_t slot = 0; slot < EVENT_SLOTS; slot++)
        if (row->slot_cycles[slot] > 0)
            text = page_format(page, "%s%s%s %s", text, text[0] ? ", " : "", row->unit->slots[slot].event,
                               page_number(page, row->slot_cycles[slot]));
    return text;
}

static void add_core(struct page *page, const struct address_row *rows, size_t count, size_t top)
{
    int64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += rows[i].cycles;
    page_add(page, PAGE_HEADING, "Where %s was while a slot held", event_place_name(rows->unit->place).text);
    page_table(page, "rrlll", "Cycles\tShare\tAddress\tFunction\tCycles by slot");
    for (const struct address_row *row = rows; row < rows + MIN(count, top); row++) {
        struct page_block *block =
            page_add(page, PAGE_ROW, "%s\t%s\t0x%04" PRIx32 "\t%s\t%s", page_number(page, row->cycles),
                     page_part(page, row->cycles, total), row->address, row->function ? row->function->name : "-",
                     slots_text(page, row));
        block->bar = (double)row->cycles;
        block->tab = "Addresses";
    }
    page_rest(page, MIN(count, top), count);
}

void page_addresses(struct page *page, const struct event_capture *capture, const address_rows *rows, size_t top)
{
    for (size_t first = 0, end = 1; first < rows->count; first = end++) {
        while (end < rows->count && rows->items[end].unit == rows->items[first].unit)
            end++;
        add_core(page, rows->items + first, end - first, top);
    }
    if (rows->count > 0)
        page_add(page, PAGE_TEXT, "Event-PC mode records no time, and no cycle in which no slot holds.%s",
                 capture->programs.count > 0 ? "" : " Give the core's ELF with --elf FILE to see functions.");
}

void write_addresses(struct json_writer *json, const char *key, const address_rows *rows)
{
    jw_array(json, key);
    for (size_t i = 0; i < rows->count; i++) {
        const struct address_row *row = &rows->items[i];
        for (unsigned slot = 0; slot < EVENT_SLOTS; slot++) {
            if (row->slot_cycles[slot] == 0)
                continue;
            jw_object(json, NULL);
            write_place(json, row->unit->place);
            jw_u64(json, "address", row->address);
            jw_string(json, "function", row->function ? row->function->name : NULL);
            jw_u64(json, "slot", slot);
            jw_string(json, "event", row->unit->slots[slot].event);
            jw_i64(json, "cycles", row->slot_cycles[slot]);
            jw_end_object(json);
        }
    }
    jw_end_array(json);
}

void write_addresses_csv(struct out *out, const address_rows *rows)
{
    out_text(out, "tile_type,column,row,address,function,slot,event,cycles\n");
    for (size_t i = 0; i < rows->count; i++) {
        const struct address_row *row = &rows->items[i];
        struct event_place place = row->unit->place;
        for (unsigned slot = 0; slot < EVENT_SLOTS; slot++) {
            if (row->slot_cycles[slot] == 0)
                continue;
            out_format(out, "%s,%u,%u,0x%04" PRIx32 ",", event_module_key(place.module), place.column, place.row,
                       row->address);
            if (row->function)
                out_csv_text(out, row->function->name);
            out_format(out, ",%u,%s,%" PRId64 "\n", slot, row->unit->slots[slot].event, row->slot_cycles[slot]);
        }
    }
}
