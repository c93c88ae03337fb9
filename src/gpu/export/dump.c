#include "base/text.h"
#include "gpu/export/dump_table.h"
#include "gpu/export/export.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>

static const struct dump_table *const tables[] = {&dump_records,  &dump_waves,      &dump_occupancy,  &dump_perf,
                                                  &dump_realtime, &dump_other_simd, &dump_shaderdata, &dump_waits};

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
    if (!dump->has_header)
        out_format(dump->out, "dispatch,se,%s\n", dump->table->header);
    dump->has_header = true;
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

static const struct dump_table *find_table(const char *name, tks_error *error)
{
    char known[256] = "";
    for (size_t i = 0, length = 0; i < COUNT_OF(tables); i++) {
        if (text_equal(tables[i]->name, name))
            return tables[i];
        length += (size_t)snprintf(known + length, sizeof known - length, "%s%s", i ? ", " : "", tables[i]->name);
    }
    fail(error, TKS_ERROR_ARGUMENT, "a thread trace has no table \"%s\". Its tables are: %s", name, known);
    return NULL;
}

bool gpu_dump(tks_trace *trace, const char *table, struct out *out, tks_error *error)
{
    struct dump dump = {.trace = trace, .table = find_table(table, error), .out = out};
    if (!dump.table)
        return false;
    tks_gpu_visitor visitor = {.size = sizeof visitor,
                               .user = &dump,
                               .flags = dump.table->visitor_flags | (dump.table->take_events ? TKS_GPU_HOLD_FEW : 0),
                               .begin_engine = begin_engine,
                               .piece = dump.table->take_piece ? take_piece : NULL,
                               .events = dump.table->take_events ? take_events : NULL,
                               .end_engine = end_engine,
                               .free_state = free_rows};
    if (tks_gpu_read(trace, &visitor, error) != TKS_OK)
        return dump.out_of_memory && fail_memory(error);
    write_header(&dump);
    return true;
}
