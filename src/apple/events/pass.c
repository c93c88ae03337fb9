#include "apple/events/pass.h"

#include "os/text_input.h"

#include <inttypes.h>

enum { ORIGIN_CANDIDATES = 64, NAME_COST_PER_BYTE = 8 };

struct kdebug_value *kdebug_chunk_document(tks_kdebug *pass, struct arena *arena, enum kdebug_need need)
{
    return kdebug_container_document(&pass->container, arena, need);
}

static void learn_codes(struct kdebug_codes *codes, struct kdebug_container *container)
{
    const struct kdebug_chunk *chunk = &container->chunk;
    bool ok = true;
    if (kdebug_chunk_is(chunk, TAG_CODES)) {
        const char *text = (const char *)kdebug_container_payload(container);
        struct kdebug_codes_read read;
        ok = !text || (kdebug_remember(container->source, chunk->length * NAME_COST_PER_BYTE, "event names") &&
                       kdebug_codes_add_names(codes, text, (size_t)chunk->length, NAME_FROM_TRACE, &read));
    } else if (kdebug_chunk_is(chunk, TAG_MACH_CALLS)) {
        struct arena arena = {0};
        ok = kdebug_codes_add_prototypes(codes, kdebug_container_document(container, &arena, KDEBUG_OPTIONAL));
        arena_free(&arena);
    }
    if (!ok)
        kdebug_fail_memory(container->source);
}

/* Names, prototypes and the thread map may follow the records. The pass itself reports any damage. */
static void look_ahead(tks_kdebug *pass)
{
    pass->has_looked_ahead = true;
    if (!pass->source.input || pass->container.version < 3 || pass->container.skips_records)
        return;
    struct kdebug_source source = {.name = pass->source.name, .input = pass->source.input};
    struct kdebug_container container = {.source = &source,
                                         .threads = &pass->threads,
                                         .clock = &pass->clock,
                                         .skips_records = true,
                                         .keeps_known_threads = true};
    if (kdebug_source_start(&source) && kdebug_container_start(&container))
        while (kdebug_container_next(&container) == KDEBUG_CHUNK)
            learn_codes(&pass->codes, &container);
    if (!kdebug_can_report(&source))
        error_hand_over(&source.error, &pass->source.error);
    kdebug_container_free(&container);
    kdebug_source_free(&source);
}

static bool read_codes(tks_kdebug *pass, struct input input)
{
    tks_error *error = &pass->source.error;
    size_t size;
    char *text = input_read_text(input, KDEBUG_MAX_CODES_FILE, &size, error);
    if (!text)
        return false;
    struct kdebug_codes_read read;
    bool ok = kdebug_codes_add_names(&pass->codes, text, size, NAME_FROM_USER, &read);
    free(text);
    if (!ok)
        return fail_memory(error);
    if (read.names == 0)
        return fail(error, TKS_ERROR_INPUT, "%s names no event. Expected lines such as \"0x1400000 MACH_SCHED\"",
                    input.name);
    if (read.bad_lines > 0)
        kdebug_warn(&pass->source, "BAD_CODES", "%zu lines of %s are not an id and a name, first line %zu",
                    read.bad_lines, input.name, read.first_bad_line);
    return true;
}

static bool read_given_codes(tks_kdebug *pass, struct kdebug_location location, const tks_kdebug_options *options)
{
    if (options->codes)
        return read_codes(pass, input_of_file(options->codes));
    return !location.codes || read_codes(pass, *location.codes);
}

static const char *name_of(struct kdebug_location location)
{
    if (location.path)
        return location.path;
    if (location.input)
        return location.input->name;
    return location.name ? location.name : "input";
}

static bool open_location(tks_kdebug *pass, struct kdebug_location location)
{
    struct kdebug_source *source = &pass->source;
    if (location.path)
        return kdebug_locate(source, &pass->opened, source->name, &pass->arena);
    if (location.input)
        return kdebug_open_input(source, &pass->opened, *location.input);
    source->read = location.read;
    source->read_user = location.read_user;
    return true;
}

static bool set_clock(struct kdebug_clock *clock, const tks_kdebug_options *options, tks_error *error)
{
    *clock = KDEBUG_UNKNOWN_CLOCK;
    kdebug_clock_offer_timebase(clock, options->timebase_numerator, options->timebase_denominator);
    if (!options->start_time)
        return true;
    struct kdebug_moment start;
    if (!kdebug_moment_parse(options->start_time, &start) || start.kind != MOMENT_DATE)
        return fail(error, TKS_ERROR_ARGUMENT, "\"%s\" is not a date such as 2025-07-24 09:40:00.25",
                    options->start_time);
    clock->has_wall_time = clock->wall_time_is_origin = true;
    clock->wall_microseconds = start.amount;
    return true;
}

static bool start(tks_kdebug *pass, struct kdebug_location location, const tks_kdebug_options *options)
{
    struct kdebug_source *source = &pass->source;
    if (!source->name || !kdebug_codes_init(&pass->codes, options->all || kdebug_has_choice(options)))
        return fail_memory(&source->error);
    if (options->run)
        return kdebug_fail(source, TKS_ERROR_ARGUMENT,
                           "--run is for the tables of Instruments, and this is a raw trace");
    pass->namer = arena_alloc(&pass->arena, sizeof *pass->namer);
    if (!pass->namer)
        return fail_memory(&source->error);
    if (!namer_start(pass->namer, source, options->symbols, options->symbol_count))
        return false;
    if (!set_clock(&pass->clock, options, &source->error) || !read_given_codes(pass, location, options))
        return false;
    if (!kdebug_selection_init(&pass->selection, options, &pass->codes, &pass->arena, &source->error))
        return false;
    kdebug_threads_filter(&pass->threads, pass->selection.process);
    if (!open_location(pass, location) || !kdebug_source_start(source))
        return false;
    return kdebug_container_start(&pass->container);
}

tks_kdebug *kdebug_pass_open(struct kdebug_location location, const tks_kdebug_options *options, tks_error *error)
{
    tks_kdebug *pass = calloc(1, sizeof *pass);
    if (!pass) {
        fail_memory(error);
        return NULL;
    }
    pass->source = (struct kdebug_source){.name = arena_string(&pass->arena, name_of(location)),
                                          .user = options->user,
                                          .on_warning = options->on_warning,
                                          .on_progress = options->on_progress};
    pass->container.source = pass->decoder.source = pass->threads.source = &pass->source;
    pass->container.threads = pass->decoder.threads = &pass->threads;
    pass->container.clock = &pass->clock;
    pass->decoder.codes = &pass->codes;
    pass->records = pass->container.batch;
    if (start(pass, location, options))
        return pass;
    error_hand_over(&pass->source.error, error);
    tks_kdebug_close(pass);
    return NULL;
}

void tks_kdebug_close(tks_kdebug *pass)
{
    if (!pass)
        return;
    out_free(&pass->text);
    kdebug_logs_free(&pass->logs);
    kdebug_decoder_free(&pass->decoder);
    kdebug_codes_free(&pass->codes);
    kdebug_threads_free(&pass->threads);
    kdebug_container_free(&pass->container);
    kdebug_source_free(&pass->source);
    kdebug_close_opened(&pass->opened);
    if (pass->namer)
        namer_free(pass->namer);
    if (pass->tables)
        pass->free_tables(pass->tables);
    arena_free(&pass->arena);
    free(pass);
}

bool kdebug_pass_widen(tks_kdebug *pass)
{
    return kdebug_codes_widen(&pass->codes) || kdebug_fail_memory(&pass->source);
}

bool kdebug_require_timebase(tks_kdebug *pass)
{
    return pass->clock.has_timebase ||
           kdebug_fail(
               &pass->source, TKS_ERROR_ARGUMENT,
               "the file does not say how long a tick is. Give --timebase: 125/3 for Apple silicon, 1/1 for Intel");
}

bool kdebug_require_wall_time(tks_kdebug *pass)
{
    return kdebug_require_timebase(pass) &&
           (pass->clock.has_wall_time ||
            kdebug_fail(
                &pass->source, TKS_ERROR_ARGUMENT,
                "the file has no wall-clock time. Give the first record's with --start-time, or use relative times"));
}

bool kdebug_place_time_range(tks_kdebug *pass)
{
    struct kdebug_selection *selection = &pass->selection;
    unsigned finest = MAX(selection->from.kind, selection->to.kind);
    if ((finest == MOMENT_RELATIVE && !kdebug_require_timebase(pass)) ||
        (finest == MOMENT_DATE && !kdebug_require_wall_time(pass)))
        return false;
    kdebug_selection_place(selection, &pass->clock);
    return true;
}

/* Instruments puts a few records of no thread first, stamped with a later time. They do not count as the first. */
static bool find_origin(tks_kdebug *pass)
{
    for (size_t i = 0; i < pass->count && pass->origin_candidates < ORIGIN_CANDIDATES; i++) {
        if (pass->origin_candidates++ == 0 || pass->records[i].tid != 0)
            kdebug_clock_set_origin(&pass->clock, pass->records[i].timestamp);
        if (pass->records[i].tid != 0)
            pass->origin_candidates = ORIGIN_CANDIDATES;
    }
    return kdebug_place_time_range(pass);
}

bool kdebug_next_batch(tks_kdebug *pass)
{
    if (!pass->has_looked_ahead)
        look_ahead(pass);
    pass->next = pass->count = 0;
    enum kdebug_item item;
    while ((item = kdebug_container_next(&pass->container)) == KDEBUG_CHUNK) {
        learn_codes(&pass->codes, &pass->container);
        if (pass->on_chunk)
            pass->on_chunk(pass->hook_user, pass, &pass->container.chunk);
    }
    if (item == KDEBUG_NO_MORE)
        return false;
    pass->records = pass->container.records;
    pass->count = pass->container.count;
    if (pass->origin_candidates < ORIGIN_CANDIDATES && !find_origin(pass)) {
        pass->count = 0;
        return false;
    }
    pass->decoder.word = pass->container.word;
    if (pass->on_records)
        pass->on_records(pass->hook_user, pass, pass->records, pass->count);
    return true;
}

bool kdebug_read_chunks(tks_kdebug *pass)
{
    pass->container.skips_records = true;
    kdebug_next_batch(pass);
    return kdebug_ok(&pass->source);
}

void kdebug_warn_of_guessed_timebase(tks_kdebug *pass)
{
    if (!pass->clock.has_timebase && pass->clock.has_origin)
        kdebug_warn(&pass->source, "TIMEBASE_GUESSED",
                    "the file does not say how long a tick is, so times are a guess: 125/3 ns, as on Apple silicon. "
                    "For Intel give --timebase 1/1");
}
