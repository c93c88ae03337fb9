/* Times the statistics of one trace, in turns with its floors and with AMD's decoder, and prints the best of each as
 * JSON. Both have their instructions disassembled already. We read the files and add up the statistics; AMD's decoder
 * has the files in memory, and callbacks that only count waves. */
#include "amd_decoder.h"
#include "cli/allocator.h"
#include "gpu_floors.h"
#include "os/window.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { MIN_ROUNDS = 3, MAX_ROUNDS = 3000 };
static const double ENOUGH_SECONDS = 1.5;

struct stream {
    const char *path;
    uint8_t *bytes;
    uint64_t size;
};

struct bench {
    tks_trace *trace, *on_two_threads;
    struct amd_decoder amd;
    ARRAY(struct stream) streams;
    uint64_t bytes;
    struct amd_counts ours;
};

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static bool load_stream(void *user, const tks_gpu_engine *engine, void *state)
{
    (void)state;
    struct bench *bench = user;
    struct stream stream = {.path = engine->path};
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

static bool run_stats(tks_trace *trace, tks_error *error)
{
    tks_gpu_stats_request request = {.size = sizeof request, .on_table = ignore_table};
    return tks_gpu_stats(trace, &request, error) == TKS_OK;
}

enum job { READ, TOKENS, OURS, TWO_THREADS, AMD, JOB_COUNT };

static bool run(struct bench *bench, enum job job, tks_error *error)
{
    if (job == OURS || job == TWO_THREADS)
        return run_stats(job == OURS ? bench->trace : bench->on_two_threads, error);
    if (job == AMD)
        return run_amd(bench, false, error);
    for (size_t i = 0; i < bench->streams.count; i++)
        if (!(job == READ ? gpu_only_read : gpu_only_tokenize)(bench->streams.items[i].path, error))
            return false;
    return true;
}

static bool measure(struct bench *bench, tks_error *error)
{
    if ((bench->amd.parse && !run_amd(bench, true, error)) || !run(bench, TWO_THREADS, error))
        return false;
    double best[JOB_COUNT] = {0}, began = seconds_on(CLOCK_MONOTONIC);
    for (int round = 0;
         round < MIN_ROUNDS || (round < MAX_ROUNDS && seconds_on(CLOCK_MONOTONIC) - began < ENOUGH_SECONDS); round++) {
        for (enum job job = 0; job < (bench->amd.parse ? JOB_COUNT : AMD); job++) {
            clockid_t clock = job == TWO_THREADS ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID;
            double start = seconds_on(clock);
            if (!run(bench, job, error))
                return false;
            double seconds = seconds_on(clock) - start;
            best[job] = round == 0 ? seconds : MIN(best[job], seconds);
        }
    }
    printf("{\"bytes\": %" PRIu64 ", \"records\": %" PRIu64
           ", \"read\": %g, \"tokens\": %g, \"ours\": %g, \"two_threads\": %g, \"amd\": %g}\n",
           bench->bytes, bench->ours.records, best[READ], best[TOKENS], best[OURS], best[TWO_THREADS], best[AMD]);
    return true;
}

static tks_trace *open_trace(const char *path, unsigned threads, tks_error *error)
{
    return tks_open(path, &(tks_options){.size = sizeof(tks_options), .threads = threads}, error);
}

int main(int count, char **words)
{
    if (count < 2 || count > 3) {
        fputs("usage: decode_speed TRACE [LIBROCPROF_TRACE_DECODER]\n", stderr);
        return 2;
    }
    keep_buffers_between_files();
    static struct bench bench;
    if (count == 3 && !amd_decoder_load(&bench.amd, words[2]))
        return 1;
    tks_error error;
    bench.trace = open_trace(words[1], 1, &error);
    bench.on_two_threads = bench.trace ? open_trace(words[1], 2, &error) : NULL;
    if (bench.on_two_threads && prepare(&bench, &error) && measure(&bench, &error))
        return 0;
    fprintf(stderr, "error: %s\n", error.message);
    return 1;
}
