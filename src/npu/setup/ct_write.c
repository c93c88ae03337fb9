#include "npu/setup/ct_write.h"

#include "base/text.h"
#include "npu/code/dtrace.h"
#include "text/json_write.h"

enum { TIMESTAMP_WORDS = 2, REGISTER_WORDS = 3, MAX_NAME_IN_COMMENT = 200, MAX_SUFFIX = 120 };

/* Some builds of XRT match a header with std::regex, which takes stack for each letter. */
enum { MAX_LINES_IN_HEADER = 256 };

#define ONLY_TIMES "begin\n{\n    ts_start = timestamp32()\n}\nend\n{\n    ts_end = timestamp32()\n}\n"

const char aie_empty_script[] = ONLY_TIMES;
const char aie_idle_script[] = AIE_IDLE_COMMENT "\n" ONLY_TIMES;

/* A uC with probes. */
struct unit {
    uint32_t uc, id; /* the id names its timestamp variable and its metadata */
    bool has_id;
    uint32_t first_column, end_column;
    const struct aie_place **places;
    size_t place_count, counter_count;
};

struct writer {
    const struct aie_code *code;
    const struct aie_setup *setup;
    bool is_pr35;
    ARRAY(const struct aie_place *) places; /* by uC, then in program order */
    ARRAY(struct unit) units;
    struct out *out;
    struct warnings *warnings;
};

/* Of two instructions with one file and line XRT knows only the later, so this goes backwards. */
static bool choose_places(struct writer *writer)
{
    struct map taken = {0};
    size_t count = writer->code->places.count, first_kept = count;
    const struct aie_place **places = writer->places.items = aie_code_by_uc(writer->code);
    bool ok = places != NULL;
    for (size_t i = count; ok && i-- > 0;) {
        const struct aie_place *place = places[i];
        const char *name = place->source->probe_name;
        if (!place->saves_timestamps)
            continue;
        if (name[strspn(name, AIE_FILE_LETTERS)]) {
            warn(writer->warnings, "NOT_PROBED",
                 "%s: the timestamps in %s are left out: a probe's file name may hold only letters, digits, _, . and /",
                 writer->code->name, name);
            continue;
        }
        uintptr_t key[] = {(uintptr_t)place->source, place->line};
        struct map_entry *entry = map_put(&taken, key, sizeof key);
        if (!entry) {
            ok = false;
        } else if (entry->value) {
            warn(writer->warnings, "NOT_PROBED", "%s: uC %u has line %u of %s more than once; XRT probes only the last",
                 writer->code->name, place->uc, place->line, name);
        } else {
            entry->value = (void *)place;
            places[--first_kept] = place;
        }
    }
    map_free(&taken);
    writer->places.count = count;
    if (ok)
        ARRAY_DROP_FRONT(&writer->places, first_kept);
    return ok;
}

static bool reads(const struct unit *unit, const struct aie_counter *counter)
{
    return counter->column >= unit->first_column && counter->column < unit->end_column;
}

/* Each uC reads from its own column to the next uC's. The first and the last also take the columns beyond them. */
static bool make_units(struct writer *writer)
{
    for (size_t i = 0, end; i < writer->places.count; i = end) {
        const struct aie_place **places = writer->places.items;
        for (end = i; end < writer->places.count && places[end]->uc == places[i]->uc;)
            end++;
        struct unit unit = {.uc = places[i]->uc,
                            .first_column = i == 0 ? 0 : places[i]->uc,
                            .end_column = end < writer->places.count ? places[end]->uc : UINT32_MAX,
                            .places = places + i,
                            .place_count = end - i};
        for (size_t k = 0; k < writer->setup->counters.count; k++)
            unit.counter_count += reads(&unit, &writer->setup->counters.items[k]);
        if (unit.counter_count > 0 && !ARRAY_PUSH(&writer->units, unit))
            return false;
    }
    return true;
}

static bool id_is_taken(const struct writer *writer, uint32_t id)
{
    for (size_t i = 0; i < writer->units.count; i++)
        if (writer->units.items[i].has_id && writer->units.items[i].id == id)
            return true;
    return false;
}

static void give_ids(struct writer *writer)
{
    for (size_t i = 0; i < writer->units.count; i++) {
        struct unit *unit = &writer->units.items[i];
        unit->has_id = aie_file_id(unit->places[0]->source->path, &unit->id) && !id_is_taken(writer, unit->id);
    }
    uint32_t spare = 0;
    for (size_t i = 0; i < writer->units.count; i++) {
        struct unit *unit = &writer->units.items[i];
        while (!unit->has_id && id_is_taken(writer, spare))
            spare++;
        unit->id = unit->has_id ? unit->id : spare;
        unit->has_id = true;
    }
}

static void check_size(const struct writer *writer, const struct unit *unit)
{
    size_t setup_words = TIMESTAMP_WORDS + (writer->is_pr35 ? 0 : REGISTER_WORDS * writer->setup->writes.count);
    size_t probe_words = AIE_JPROBE_WORDS + TIMESTAMP_WORDS + REGISTER_WORDS * unit->counter_count;
    size_t words = AIE_PAGE_HEADER_WORDS + probe_words * unit->place_count;
    words += unit->uc == 0 ? setup_words + TIMESTAMP_WORDS : 0;
    if (words > AIE_MAX_UC_WORDS)
        warn(writer->warnings, AIE_TOO_LARGE,
             "uC %u has %zu timestamps and %zu counters, which need %zu words; XRT 2.25 hangs on more than %d. Turn "
             "some of its columns off",
             unit->uc, unit->place_count, unit->counter_count, words, AIE_MAX_UC_WORDS);
    if (MAX(setup_words, probe_words) > AIE_PAGE_WORDS - AIE_PAGE_HEADER_WORDS)
        warn(writer->warnings, AIE_TOO_LARGE,
             "%zu counters make a probe too big for one page of the control buffer. Turn some columns off",
             writer->setup->counters.count);
}

static void write_optional(struct out *out, const char *key, const char *text)
{
    out_format(out, ", \"%s\": ", key);
    jw_string(&(struct json_writer){.out = out}, NULL, text);
}

static void write_counter_list(const struct writer *writer)
{
    struct out *out = writer->out;
    out_text(out, "#   \"counter_metadata\": [");
    for (size_t i = 0; i < writer->setup->counters.count; i++) {
        const struct aie_counter *counter = &writer->setup->counters.items[i];
        out_format(out,
                   "%s\n#     {\"column\": %u, \"row\": %u, \"counter\": %u, \"module\": \"%s\", \"address\": "
                   "\"0x%010x\"",
                   i ? "," : "", counter->column, counter->row, counter->number, aie_modules[counter->module].pr35_name,
                   counter->address);
        if (counter->metric_set && counter->metric_set[0])
            write_optional(out, "metric_set", counter->metric_set);
        if (counter->direction != AIE_NO_DIRECTION)
            write_optional(out, "port_direction", counter->direction == AIE_READ ? "input" : "output");
        out_char(out, '}');
    }
    out_text(out, "\n#   ],\n");
}

static void write_unit_metadata(const struct writer *writer, const struct unit *unit)
{
    static const char *const directions[] = {[AIE_READ] = "i", [AIE_WRITE] = "o", [AIE_NO_DIRECTION] = NULL};
    struct out *out = writer->out;
    out_format(out, "#   \"%u\": [", unit->id);
    for (size_t i = 0, written = 0; i < writer->setup->counters.count; i++) {
        const struct aie_counter *counter = &writer->setup->counters.items[i];
        if (!reads(unit, counter))
            continue;
        out_format(out, "%s\n#     {\"col\": %u, \"row\": %u, \"ctr\": %u", written++ ? "," : "", counter->column,
                   counter->row, counter->number);
        if (writer->is_pr35)
            write_optional(out, "module", aie_modules[counter->module].pr35_name);
        else
            out_format(out, ", \"ch\": %u, \"mod\": \"%s\"", counter->channel, aie_modules[counter->module].head_name);
        write_optional(out, "dir", directions[counter->direction]);
        if (!writer->is_pr35)
            write_optional(out, "event", aie_event_names[counter->event]);
        out_char(out, '}');
    }
    out_format(out, "\n#   ]%s\n", unit == ARRAY_LAST(&writer->units) ? "" : ",");
}

static void write_begin(const struct writer *writer)
{
    struct out *out = writer->out;
    out_text(out, "# Written by Tickscope: reads the performance counters at each SAVE_TIMESTAMPS.\n");
    if (writer->code->label[0])
        out_format(out, AIE_KERNEL_COMMENT "%s\n", writer->code->label);
    out_text(out, "\nbegin\n{\n    ts_start = timestamp32()\n");
    for (size_t i = 0; !writer->is_pr35 && i < writer->setup->writes.count; i++)
        out_format(out, "    write_reg(0x%010x, 0x%08x)\n", writer->setup->writes.items[i].address,
                   writer->setup->writes.items[i].value);
    out_text(out, "@blockopen\n# " AIE_METADATA_BEGIN "\n# {\n");
    if (writer->is_pr35)
        write_counter_list(writer);
    for (size_t i = 0; i < writer->units.count; i++)
        write_unit_metadata(writer, &writer->units.items[i]);
    out_text(out, "# }\n# " AIE_METADATA_END "\n@blockclose\n}\n");
}

static void write_probe(const struct writer *writer, const struct unit *unit, const struct aie_place **places,
                        size_t count)
{
    struct out *out = writer->out;
    out_char(out, '\n');
    for (size_t i = 0; i < count; i++) {
        const char *name = places[i]->name ? places[i]->name : "";
        size_t length = strnlen(name, MAX_NAME_IN_COMMENT);
        while (length > 0 && (name[length] & 0xc0) == 0x80)
            length--;
        if (places[i]->has_id)
            out_format(out, AIE_LAYER_COMMENT "%u %u%s%.*s\n", places[i]->line, places[i]->id, length ? " " : "",
                       (int)length, name);
    }
    out_format(out, "jprobe:%s:uc%u:line", places[0]->source->probe_name, unit->uc);
    for (size_t i = 0; i < count; i++) {
        out_text(out, i ? "," : "");
        out_u64(out, places[i]->line);
    }
    out_format(out, "\n{\n    ts_%u = timestamp32()\n", unit->id);
    for (size_t i = 0, written = 0; i < writer->setup->counters.count; i++) {
        if (!reads(unit, &writer->setup->counters.items[i]))
            continue;
        out_text(out, "    _");
        if (!writer->is_pr35)
            out_u64(out, written++);
        out_format(out, " = read_reg(0x%010x)\n", writer->setup->counters.items[i].address);
    }
    out_text(out, "}\n");
}

/* A new block wherever the file changes, so that script order stays program order. */
static void write_probes(const struct writer *writer, const struct unit *unit)
{
    for (size_t i = 0, end; i < unit->place_count && writer->out->text.count <= AIE_MAX_SCRIPT_BYTES; i = end) {
        for (end = i; end < MIN(unit->place_count, i + MAX_LINES_IN_HEADER) &&
                      unit->places[end]->source == unit->places[i]->source;)
            end++;
        write_probe(writer, unit, unit->places + i, end - i);
    }
}

bool aie_ct_require_places(const struct aie_code *code, tks_error *error)
{
    if (code->origin == AIE_FROM_WALK)
        return fail(error, TKS_ERROR_INPUT, "%s %s", code->name, aie_code_why_unmapped(code));
    return code->places.count > 0 ||
           fail(error, TKS_ERROR_INPUT, "%s has no SAVE_TIMESTAMPS%s%s, so there are no layers to measure", code->name,
                code->label[0] ? " in " : "", code->label);
}

static bool plan(struct writer *writer, tks_error *error)
{
    const struct aie_code *code = writer->code;
    if (code->is_aie4)
        return fail(error, TKS_ERROR_INPUT,
                    "%s is an ELF for AIE4; the counters and metric sets are VE2's, whose registers lie elsewhere",
                    code->name);
    if (!aie_ct_require_places(code, error))
        return false;
    if (!choose_places(writer) || !make_units(writer))
        return fail_memory(error);
    if (writer->units.count == 0)
        return fail(error, TKS_ERROR_INPUT, "%s has no SAVE_TIMESTAMPS that a probe can name", code->name);
    give_ids(writer);
    return true;
}

bool aie_ct_write(const struct aie_code *code, const struct aie_setup *setup, tks_aie_dialect dialect, struct out *out,
                  struct warnings *warnings, tks_error *error)
{
    struct writer writer = {
        .code = code, .setup = setup, .is_pr35 = dialect == TKS_AIE_DIALECT_PR35, .out = out, .warnings = warnings};
    bool ok = plan(&writer, error);
    if (ok) {
        write_begin(&writer);
        for (size_t i = 0; i < writer.units.count; i++) {
            check_size(&writer, &writer.units.items[i]);
            write_probes(&writer, &writer.units.items[i]);
        }
        out_text(out, "\nend\n{\n    ts_end = timestamp32()\n}\n");
        ok = (!out->failed || fail_memory(error)) &&
             (out->text.count <= AIE_MAX_SCRIPT_BYTES ||
              fail(error, TKS_ERROR_INPUT, "the script for %s would be larger than the limit of %d MiB", code->name,
                   AIE_MAX_SCRIPT_BYTES >> 20));
    }
    free(writer.places.items);
    free(writer.units.items);
    return ok;
}

char *aie_ct_name(struct arena *arena, tks_aie_dialect dialect, uint32_t slot, uint32_t uid, const char *suffix)
{
    char *name =
        arena_format(arena, "aie_%s_ctx_%u_run_%u%s%.*s.ct", dialect == TKS_AIE_DIALECT_PR35 ? "profile" : "dtrace",
                     slot, uid, suffix[0] ? "_" : "", MAX_SUFFIX, suffix);
    for (char *at = name; at && *at; at++)
        if (*at == '/' || !strchr(AIE_FILE_LETTERS, *at))
            *at = '-';
    return name;
}

char *aie_ct_inference_name(struct arena *arena, uint32_t slot, const char *kernel, uint32_t inference,
                            const char *suffix)
{
    char *safe = arena_format(arena, "%.*s", MAX_SUFFIX, kernel[0] ? kernel : "kernel");
    if (!safe)
        return NULL;
    for (char *at = safe; *at; at++)
        if (*at != '-' && (*at == '/' || *at == '.' || !strchr(AIE_FILE_LETTERS, *at)))
            *at = '_';
    return arena_format(arena, "aie_dtrace_ctx_%u_%s" AIE_INFERENCE_MARK "%u%s%s.ct", slot, safe, inference,
                        suffix[0] ? "_" : "", suffix);
}
