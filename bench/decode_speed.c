/* Times the statistics of one trace on one thread, in turns with AMD's decoder, and prints the best of each as JSON.
 * Both have their instructions disassembled already. We read the files and add up the statistics; AMD's decoder
 * has the files in memory, and callbacks that only count waves. */
#include "amd_decoder.h"
#include "base/window.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { MIN_ROUNDS = 3, MAX_ROUNDS = 3000 };
static const double ENOUGH_SECONDS = 1.5;

struct stream {
    uint8_t *bytes;
    uint64_t size;
};

struct bench {
    tks_trace *trace;
    struct amd_decoder amd;
    ARRAY(struct stream) streams;
    uint64_t bytes;
    struct amd_counts ours;
};

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static bool load_stream(void *user, const tks_gpu_engine *engine, void *state)
{
    (void)state;
    struct bench *bench = user;
    struct stream stream = {0};
    int descriptor = file_open_regular(engine->path, &stream.size, NULL);
    if (descriptor < 0)
        return false;
    stream.bytes = malloc(stream.size);
    bool ok = stream.bytes && file_read_at(descriptor, stream.bytes, stream.size, 0) == stream.size &&
              ARRAY_PUSH(&bench->streams, stream);
    close(descriptor);
    if (!ok)
        free(stream.bytes);
    bench->bytes += stream.size;
    return ok;
}

static bool note_start(void *state, tks_gpu_event_kind kind, const void *events, size_t count)
{
    struct bench *bench = state;
    if (kind == TKS_GPU_OCCUPANCY && count > 0) {
        bench->amd.start[0] = ((const tks_gpu_occupancy *)events)->code_object;
        bench->amd.start[1] = ((const tks_gpu_occupancy *)events)->address;
    }
    return true;
}

static bool count_records(void *user, const tks_gpu_summary *summary)
{
    struct bench *bench = user;
    bench->ours.records += summary->records;
    bench->ours.placed_records += summary->placed_records;
    return true;
}

static bool prepare(struct bench *bench, tks_error *error)
{
    tks_gpu_visitor visitor = {.size = sizeof visitor,
                               .user = bench,
                               .events = note_start,
                               .end_engine = load_stream,
                               .end_dispatch = count_records};
    if (tks_gpu_read(bench->trace, &visitor, error) != TKS_OK)
        return false;
    const tks_gpu_instruction *instruction;
    for (uint32_t i = 0; (instruction = tks_gpu_instruction_at(bench->trace, i)); i++)
        if (!amd_decoder_add_instruction(&bench->amd, instruction))
            return fail_memory(error);
    return true;
}

static bool run_amd(struct bench *bench, bool checks, tks_error *error)
{
    struct amd_counts counts = {0};
    for (size_t i = 0; i < bench->streams.count; i++)
        if (!amd_decoder_run(&bench->amd, bench->streams.items[i].bytes, bench->streams.items[i].size, checks, &counts))
            return fail(error, TKS_ERROR_INPUT, "AMD's decoder failed");
    return !checks || (counts.records == bench->ours.records && counts.placed_records == bench->ours.placed_records) ||
           fail(error, TKS_ERROR_INPUT,
                "the decoders did different work: %" PRIu64 " of %" PRIu64 " records placed, against %" PRIu64
                " of %" PRIu64,
                bench->ours.placed_records, bench->ours.records, counts.placed_records, counts.records);
}

static bool ignore_table(void *user, const tks_gpu_stats_table *table)
{
    (void)user;
    (void)table;
    return true;
}

static bool measure(struct bench *bench, tks_error *error)
{
    tks_gpu_stats_request request = {.size = sizeof request, .on_table = ignore_table};
    if (bench->amd.parse && !run_amd(bench, true, error))
        return false;
    double ours = 1e9, theirs = 1e9, began = seconds_now();
    for (int round = 0; round < MIN_ROUNDS || (round < MAX_ROUNDS && seconds_now() - began < ENOUGH_SECONDS); round++) {
        double start = seconds_now();
        if (tks_gpu_stats(bench->trace, &request, error) != TKS_OK)
            return false;
        double middle = seconds_now();
        if (bench->amd.parse && !run_amd(bench, false, error))
            return false;
        double end = seconds_now();
        ours = MIN(ours, middle - start);
        theirs = MIN(theirs, end - middle);
    }
    printf("{\"bytes\": %" PRIu64 ", \"records\": %" PRIu64 ", \"ours\": %g, \"amd\": %g}\n", bench->bytes,
           bench->ours.records, ours, bench->amd.parse ? theirs : 0);
    return true;
}

int main(int count, char **words)
{
    if (count < 2 || count > 3) {
        fputs("usage: decode_speed TRACE [LIBROCPROF_TRACE_DECODER]\n", stderr);
        return 2;
    }
    static struct bench bench;
    if (count == 3 && !amd_decoder_load(&bench.amd, words[2]))
        return 1;
    tks_error error;
    tks_options options = {.size = sizeof options, .threads = 1};
    bench.trace = tks_open(words[1], &options, &error);
    if (bench.trace && prepare(&bench, &error) && measure(&bench, &error))
        return 0;
    fprintf(stderr, "error: %s\n", error.message);
    return 1;
}
