#include "gpu/read/reader.h"

#include "gpu/read/decoded.h"
#include "gpu/read/raw.h"
#include "gpu/read/summary.h"
#include "os/parallel.h"

/* So that small files go on while one large file is decoded. Each waits with its results. */
enum { JOBS_AHEAD = 128 };

/* One engine, or a dispatch that has none. */
struct job {
    const struct att_capture *capture;
    const struct att_engine *engine;
    struct att_code *code;
    bool ends_dispatch;
    bool has_state;
    struct att_sink *sink;
};

struct read {
    struct att_reader *reader;
    const tks_gpu_visitor *visitor;
    bool names_only;
    ARRAY(struct job) jobs;
    struct progress progress;
    atomic_uint spare_threads;

    /* These belong to whichever thread is collecting. */
    struct att_summary summary;
    struct map warned; /* dispatches of one process share many warnings */
    bool anything_usable;
    tks_error why_unusable;
    tks_error failure;
};

static tks_gpu_engine describe_engine(const struct job *job)
{
    bool is_raw = job->capture->info.form == TKS_GPU_RAW;
    return (tks_gpu_engine){&job->capture->info, job->engine->number,
                            is_raw ? job->engine->files->input.name : job->capture->info.path};
}

static void read_engine(void *context, size_t index)
{
    struct read *read = context;
    const tks_gpu_visitor *visitor = read->visitor;
    struct job *job = &read->jobs.items[index];
    if (!job->engine)
        return;
    job->sink = calloc(1, sizeof *job->sink);
    if (!job->sink)
        return;
    struct att_sink *sink = job->sink;
    *sink = (struct att_sink){.visitor = visitor, .state = visitor->user, .progress = &read->progress};
    tks_gpu_engine engine = describe_engine(job);
    if (visitor->begin_engine) {
        job->has_state = visitor->begin_engine(visitor->user, &engine, &sink->state);
        if (!job->has_state) {
            fail_stopped(&sink->failure);
            return;
        }
    }
    struct att_raw_options options = {read->reader->options.rules, .stitches = !read->names_only, &read->spare_threads};
    if (job->capture->info.form == TKS_GPU_RAW)
        att_raw_read(job->engine->files, job->code, options, sink);
    else
        att_decoded_read(job->capture, job->engine, job->code, !read->names_only, sink);
    att_sink_finish(sink);
}

static bool announce_warnings(struct read *read)
{
    const tks_options *options = &read->reader->options;
    const struct warnings *warnings = &read->summary.warnings;
    for (size_t i = 0; i < warnings->list.count && options->on_warning && !read->names_only; i++) {
        const tks_warning *warning = warnings->list.items[i];
        struct map_entry *entry = map_put(&read->warned, warning->message, strlen(warning->message));
        if (!entry)
            return false;
        if (!entry->value)
            options->on_warning(options->user, warning);
        entry->value = read;
    }
    return !warnings->out_of_memory;
}

/* The error names the cause itself, since a program need not listen to warnings. */
static void explain_unusable(const tks_gpu_summary *summary, tks_error *error)
{
    const char *cause = summary->why_empty       ? summary->why_empty
                        : summary->warning_count ? summary->warnings[0]->message
                                                 : "it holds no wave and no listing";
    const char *path = summary->dispatch->path;
    bool names_path = strncmp(cause, path, strlen(path)) == 0;
    fail(error, TKS_ERROR_INPUT, "no usable trace%s%s: %s", names_path ? "" : " in ", names_path ? "" : path, cause);
}

static void end_dispatch(struct read *read, struct job *job)
{
    struct att_summary *summary = &read->summary;
    if (job->capture->info.form == TKS_GPU_TOTALS && (read->visitor->flags & TKS_GPU_NEED_RECORDS))
        warn(&summary->warnings, "NO_RECORDS",
             "%s holds only totals per instruction. Records are in the dispatch's .att files or wave files",
             job->capture->info.path);
    att_summary_finish(summary, job->code);
    read->anything_usable |= summary->info.usable;
    if (!summary->info.usable && !read->why_unusable.status)
        explain_unusable(&summary->info, &read->why_unusable);
    if (!announce_warnings(read))
        fail_memory(&read->failure);
    else if (read->visitor->end_dispatch && !read->visitor->end_dispatch(read->visitor->user, &summary->info))
        fail_stopped(&read->failure);
    att_summary_free(summary);
}

static void end_engine(struct read *read, struct job *job)
{
    const tks_gpu_visitor *visitor = read->visitor;
    tks_gpu_engine engine = describe_engine(job);
    if (!job->sink)
        fail_memory(&read->failure);
    else if (!att_sink_ok(job->sink))
        read->failure = job->sink->failure;
    else if (visitor->end_engine && !visitor->end_engine(visitor->user, &engine, job->sink->state))
        fail_stopped(&read->failure);
    else
        att_summary_add_engine(&read->summary, engine.number, job->sink);
}

static void release_code(struct job *job)
{
    if (job->ends_dispatch && job->code) {
        att_code_free(job->code);
        free(job->code);
        job->code = NULL;
    }
}

static bool collect(void *context, size_t index)
{
    struct read *read = context;
    struct job *job = &read->jobs.items[index];
    if (job->engine && !read->failure.status)
        end_engine(read, job);
    if (job->has_state && read->visitor->free_state)
        read->visitor->free_state(job->sink->state);
    if (job->sink)
        att_sink_free(job->sink);
    free(job->sink);
    if (job->ends_dispatch && !read->failure.status)
        end_dispatch(read, job);
    release_code(job);
    if (read->failure.status)
        progress_cancel(&read->progress);
    return !read->failure.status;
}

static bool add_jobs(struct read *read, const struct att_capture *capture)
{
    size_t count = MAX(capture->engines.count, 1);
    struct att_code *code = ARRAY_RESERVE(&read->jobs, read->jobs.count + count) ? calloc(1, sizeof *code) : NULL;
    if (!code)
        return false;
    code->search = (struct att_search){.library = &read->reader->library, .capture = capture};
    code->record = read->reader->records ? &read->reader->records[capture->info.index] : NULL;
    for (size_t i = 0; i < count; i++)
        read->jobs.items[read->jobs.count++] = (struct job){
            capture, capture->engines.count ? &capture->engines.items[i] : NULL, code, .ends_dispatch = i + 1 == count};
    read->progress.total += capture->info.bytes;
    return true;
}

bool att_reader_read(struct att_reader *reader, const tks_gpu_visitor *visitor, bool names_only, tks_error *error)
{
    struct read read = {
        .reader = reader,
        .visitor = visitor,
        .names_only = names_only,
        .progress = {.lock = PTHREAD_MUTEX_INITIALIZER,
                     .report = reader->options.on_progress,
                     .user = reader->options.user},
    };
    bool ok = true;
    for (size_t i = 0; ok && i < reader->inventory.captures.count; i++)
        if (!visitor->only || visitor->only->index == i)
            ok = add_jobs(&read, &reader->inventory.captures.items[i]);
    unsigned threads = visitor->flags & TKS_GPU_IN_ORDER ? 1 : reader->options.threads;
    struct parallel_jobs jobs = {
        .count = read.jobs.count,
        .threads = threads,
        .lead = (size_t)threads + (visitor->flags & TKS_GPU_HOLD_FEW ? 0 : JOBS_AHEAD),
        .context = &read,
        .work = read_engine,
        .collect = collect,
        .spare_threads = &read.spare_threads,
    };
    if (!ok || !parallel_run(&jobs))
        fail_memory(&read.failure);
    if (!read.failure.status && !read.anything_usable)
        read.failure = read.why_unusable;

    for (size_t i = 0; i < read.jobs.count; i++)
        release_code(&read.jobs.items[i]);
    free(read.jobs.items);
    att_summary_free(&read.summary);
    map_free(&read.warned);
    pthread_mutex_destroy(&read.progress.lock);
    return error_hand_over(&read.failure, error) == TKS_OK;
}

const struct att_listing *att_recorded_totals(const tks_gpu_summary *summary)
{
    return ((const struct att_summary *)summary)->recorded;
}

uint64_t att_gpu_node(const tks_gpu_summary *summary)
{
    return ((const struct att_summary *)summary)->gpu_node;
}
