#include "apple/instruments/store.h"

#include "apple/instruments/keyed.h"
#include "base/text.h"
#include "text/xml_read.h"

/* A row begins with its "topology": the time, perhaps a duration, and one or two columns that it is indexed by. */
enum topology_part { PART_TIME, PART_DURATION, PART_FIRST_CATEGORY, PART_SECOND_CATEGORY, PART_COUNT };

static const char *const part_names[PART_COUNT] = {"XRTraceRelativeTimestampFieldID", "XRDurationFieldID",
                                                   "XRCategory1FieldID", "XRCategory2FieldID"};

static const struct topology {
    const char *name;
    uint8_t bits[PART_COUNT];
} topologies[] = {
    {"XRT50_C22_TypeID", {50, 0, 22, 0}},       {"XRTD50_CC22_R_TypeID", {50, 50, 22, 22}},
    {"XRTD50_CC22_TypeID", {50, 50, 22, 22}},   {"XRT64_CC32_R_TypeID", {64, 0, 32, 32}},
    {"XRTD64_CC32_R_TypeID", {64, 64, 32, 32}},
};

/* The types of a descriptor's fields, but for the topology's. */
enum { TYPE_OF_32_BITS = 1, TYPE_OF_64_BITS = 2 };

struct schema_column {
    const char *name;
    size_t column;
    enum topology_part part; /* PART_COUNT if it is a field of its own */
};

/* A store while its files are read. */
struct layout {
    struct recording *recording;
    const char *folder;
    struct recorded_table *table;
    const struct topology *topology;
    struct schema_column columns[MAX_COLUMNS];
    size_t column_count;
    struct store_field fields[MAX_COLUMNS];
    size_t field_count;
    uint64_t row_bits;
    const char *obstacle; /* why it cannot be used */
};

static bool begin_schema(struct layout *layout, const char **attributes)
{
    const char *name = xml_attribute(attributes, "name"), *topology = xml_attribute(attributes, "topology");
    for (size_t i = 0; topology && i < COUNT_OF(topologies); i++)
        if (text_equal(topologies[i].name, topology))
            layout->topology = &topologies[i];
    if (name)
        layout->table = recording_add_table(layout->recording, layout->recording->run, name);
    return layout->table != NULL;
}

static bool add_column(struct layout *layout, const char **attributes)
{
    const char *name = xml_attribute(attributes, "mnemonic"), *type = xml_attribute(attributes, "engineeringType");
    const char *part_name = xml_attribute(attributes, "topologyField");
    struct recorded_table *table = layout->table;
    size_t column = recording_add_column(layout->recording, table, name ? name : "", type ? type : "");
    if (column == NO_COLUMN || layout->column_count == MAX_COLUMNS) {
        layout->obstacle = "it has too many columns";
        return false;
    }
    enum topology_part part = 0;
    while (part < PART_COUNT && !(part_name && text_equal(part_name, part_names[part])))
        part++;
    if (part == PART_TIME)
        table->time = column;
    if (part == PART_DURATION)
        table->duration = column;
    layout->columns[layout->column_count++] = (struct schema_column){table->columns.items[column].name, column, part};
    return true;
}

static bool take_element(void *user, const char *name, const char **attributes, unsigned depth)
{
    if (depth == 0)
        return text_equal(name, "schema") && begin_schema(user, attributes);
    return depth > 1 || !text_equal(name, "column") || add_column(user, attributes);
}

static bool read_schema(struct layout *layout, const struct bundle_file *file)
{
    struct kdebug_source *source = &layout->recording->source;
    content_bytes bytes = {0};
    struct window window;
    tks_error problem = {0};
    bool is_whole = content_read_all(source, file, &bytes);
    if (is_whole && window_open(&window, input_of_memory(file->input.name, bytes.items, bytes.count), &problem)) {
        xml_read(&window, &(struct xml_visitor){.begin = take_element}, layout, &problem);
        window_close(&window);
    }
    free(bytes.items);
    if (problem.status != TKS_OK)
        content_report(source, file, &problem);
    return is_whole && problem.status == TKS_OK && layout->table;
}

static void add_field(struct layout *layout, size_t column, uint32_t bit_count)
{
    if (column != NO_COLUMN && layout->field_count < MAX_COLUMNS && bit_count > 0)
        layout->fields[layout->field_count++] = (struct store_field){column, (uint32_t)layout->row_bits, bit_count};
    layout->row_bits += bit_count;
}

static void add_topology(struct layout *layout)
{
    for (enum topology_part part = 0; part < PART_COUNT; part++) {
        size_t column = NO_COLUMN;
        for (size_t i = 0; i < layout->column_count; i++)
            if (layout->columns[i].part == part)
                column = layout->columns[i].column;
        add_field(layout, column, layout->topology->bits[part]);
    }
}

/* Xcode 8 has no descriptors. The size of a row then tells whether the types have the sizes that they usually have. */
static void add_fields_by_type(struct layout *layout)
{
    for (size_t i = 0; i < layout->column_count; i++) {
        size_t column = layout->columns[i].column;
        if (layout->columns[i].part == PART_COUNT)
            add_field(layout, column, layout->table->columns.items[column].type.is_wide ? 64 : 32);
    }
}

static void add_described_field(struct layout *layout, struct keyed *keyed, const struct kdebug_value *field)
{
    const char *name = keyed_text(keyed, keyed_member(keyed, field, "_name"));
    uint64_t type = kdebug_number(keyed_member(keyed, field, "_type"), 0);
    uint64_t repeats = kdebug_number(keyed_member(keyed, field, "_multi"), 1);
    if (name && text_equal(name, "topology"))
        return;
    if (!name || (type != TYPE_OF_32_BITS && type != TYPE_OF_64_BITS) || repeats - 1 >= MAX_ROW_BYTES) {
        layout->obstacle = "its descriptor has a kind of field that is not known";
        return;
    }
    size_t column = NO_COLUMN;
    for (size_t i = 0; i < layout->column_count; i++)
        if (text_equal(layout->columns[i].name, name))
            column = layout->columns[i].column;
    uint32_t bit_count = type == TYPE_OF_64_BITS ? 64 : 32;
    add_field(layout, column, bit_count);
    /* Of several values in one field only the first is read, so the column does not count as decoded. */
    layout->row_bits += (repeats - 1) * bit_count;
    if (repeats > 1 && column != NO_COLUMN)
        layout->table->columns.items[column].type = (struct engineering_type){TYPE_UNKNOWN, .is_wide = true};
}

/* False if there is none that can be used. */
static bool read_descriptor(struct layout *layout, uint64_t *row_count)
{
    struct recording *recording = layout->recording;
    const struct bundle_file *file = bundle_file_at(recording->bundle, layout->folder, "bulkstore_descriptor");
    struct keyed keyed = {0};
    const struct kdebug_value *count = NULL, *root = NULL;
    if (file && keyed_read(&keyed, &recording->source, file)) {
        root = keyed_member(&keyed, keyed_member(&keyed, keyed.top, "root"), "$0");
        count = keyed_member(&keyed, keyed_member(&keyed, root, "_props"), "next_event_id");
    }
    bool has_count = count && count->kind == VALUE_UNSIGNED;
    *row_count = has_count ? count->number : 0;
    struct keyed_item field = keyed_items(&keyed, has_count ? keyed_member(&keyed, root, "_fields") : NULL);
    while (keyed_next(&keyed, &field))
        add_described_field(layout, &keyed, keyed_member(&keyed, field.value, "$0"));
    keyed_free(&keyed);
    return has_count;
}

static void keep_store(struct layout *layout, const struct store *store)
{
    struct recording *recording = layout->recording;
    size_t fields_size = layout->field_count * sizeof layout->fields[0];
    struct store *kept = arena_alloc(&recording->arena, sizeof *store + fields_size);
    if (!kept || !ARRAY_PUSH(&layout->table->stores, kept)) {
        kdebug_fail_memory(&recording->source);
        return;
    }
    *kept = *store;
    kept->field_count = layout->field_count;
    memcpy(kept->fields, layout->fields, fields_size);
}

void store_add(struct recording *recording, const char *folder)
{
    struct layout layout = {recording, folder, .table = NULL};
    const struct bundle_file *schema = bundle_file_at(recording->bundle, folder, "schema.xml");
    if (!schema || !read_schema(&layout, schema)) {
        if (kdebug_ok(&recording->source))
            kdebug_warn(&recording->source, "MISSING_FILE", "%s has no schema that can be read, and is left out",
                        folder);
        return;
    }
    if (layout.topology)
        add_topology(&layout);
    else
        layout.obstacle = "the way in which its rows keep their times is not known";
    struct store store = {.rows = bundle_file_at(recording->bundle, folder, "bulkstore")};
    store.has_row_count = read_descriptor(&layout, &store.row_count);
    if (store.has_row_count && store.row_count == 0)
        return;
    if (!store.has_row_count)
        add_fields_by_type(&layout);
    if (layout.row_bits > (uint64_t)MAX_ROW_BYTES * 8)
        layout.obstacle = "its rows are longer than the limit";
    store.row_bytes = (uint32_t)(layout.row_bits / 8);
    if (!store.rows)
        kdebug_warn(&recording->source, "MISSING_FILE", "%s lacks its bulkstore, so rows of %s are missing", folder,
                    layout.table->name);
    else if (layout.obstacle)
        kdebug_warn(&recording->source, "UNKNOWN_RECORDS", "%s, with rows of %s, is left out: %s", folder,
                    layout.table->name, layout.obstacle);
    else
        keep_store(&layout, &store);
}
