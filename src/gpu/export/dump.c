#include "base/text.h"
#include "gpu/export/dump_table.h"
#include "gpu/export/export.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>

struct dump {
    tks_trace *trace;
    const struct dump_table *table;
    struct out *out;
    bool has_header;
    atomic_bool out_of_memory;
};

static bool check_memory(struct dump *dump, bool ok)
{
    if (!ok)
        dump->out_of_memory = true;
    return ok;
}

static bool begin_engine(void *user, const tks_gpu_engine *engine, void **state)
{
    struct dump *dump = user;
    struct dump_rows *rows = *state = calloc(1, sizeof *rows);
    if (!rows)
        return check_memory(dump, false);
    *rows = (struct dump_rows){
        .dump = dump, .table = dump->table, .trace = dump->trace, .dispatch = engine->dispatch->index};
    snprintf(rows->start, sizeof rows->start, "%" PRIu64 ",%u,", engine->dispatch->number, engine->number);
    return true;
}

static bool take_piece(void *state, const tks_gpu_piece *piece)
{
    struct dump_rows *rows = state;
    return check_memory(rows->dump, rows->table->take_piece(rows, piece));
}

static bool take_events(void *state, tks_gpu_event_kind kind, const void *events, size_t count)
{
    struct dump_rows *rows = state;
    return check_memory(rows->dump, rows->table->take_events(rows, kind, events, count));
}

/* The header waits for the first row, so that unusable input gives no output. */
static void write_header(struct dump *dump)
{
    if (dump->has_header)
        return;
    dump->has_header = true;
    out_text(dump->out, "dispatch,se,");
    if (dump->table->header)
        out_format(dump->out, "%s\n", dump->table->header);
    else
        dump_event_columns(dump->table->event_kind, dump->out);
}

static bool end_engine(void *user, const tks_gpu_engine *engine, void *state)
{
    (void)engine;
    struct dump *dump = user;
    struct dump_rows *rows = state;
    if (rows->events.count > 0 || rows->waves.count > 0)
        write_header(dump);
    return check_memory(dump, dump->table->write(rows, dump->out)) && !dump->out->failed;
}

static void free_rows(void *state)
{
    struct dump_rows *rows = state;
    dump_free_waves(rows);
    dump_free_waits(rows->waits);
    free(rows->events.items);
    free(rows);
}

static bool find_table(const char *name, struct dump_table *found, tks_error *error)
{
    const struct dump_table tables[] = {
        dump_records,
        dump_waves,
        dump_events(TKS_GPU_OCCUPANCY),
        dump_events(TKS_GPU_COUNTERS),
        dump_events(TKS_GPU_REALTIME),
        dump_events(TKS_GPU_OTHER_SIMD),
        dump_events(TKS_GPU_SHADER_DATA),
        dump_waits,
    };
    char known[256] = "";
    for (size_t i = 0, length = 0; i < COUNT_OF(tables); i++) {
        if (text_equal(tables[i].name, name)) {
            *found = tables[i];
            return true;
        }
        length += (size_t)snprintf(known + length, sizeof known - length, "%s%s", i ? ", " : "", tables[i].name);
    }
    fail(error, TKS_ERROR_ARGUMENT, "a thread trace has no table \"%s\". Its tables are: %s", name, known);
    return false;
}

bool gpu_dump(tks_trace *trace, const char *name, struct out *out, tks_error *error)
{
    struct dump_table table;
    if (!find_table(name, &table, error))
        return false;
    struct dump dump = {.trace = trace, .table = &table, .out = out};
    tks_gpu_visitor visitor = {.size = sizeof visitor,
                               .user = &dump,
                               .flags = table.visitor_flags,
                               .begin_engine = begin_engine,
                               .piece = table.take_piece ? take_piece : NULL,
                               .events = table.take_events ? take_events : NULL,
                               .end_engine = end_engine,
                               .free_state = free_rows};
    if (tks_gpu_read(trace, &visitor, error) != TKS_OK) {
        if (dump.out_of_memory)
            fail_memory(error);
        return false;
    }
    write_header(&dump);
    return true;
}
