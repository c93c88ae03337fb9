/* The copy of a kdebug dump, or of a .ktrace, .atrc or tailspin file. */
#include "apple/analysis/appearance.h"
#include "apple/analysis/walk.h"
#include "apple/copy/copying.h"
#include "family/browser_limits.h"
#include "text/layout.h"

#include <stdio.h>

enum { RECORDS_BETWEEN_CHECKS = 1 << 20 };

struct survey {
    struct copying *copying;
    struct kdebug_walk *walk;
    uint64_t next_check;
    bool is_too_large;
};

static bool check_memory(const struct survey *survey, bool has_ended)
{
    const struct file_sink *sink = survey->copying->sink;
    uint64_t records = survey->walk->record_count;
    char what[128];
    snprintf(what, sizeof what, "it has %s records%s", grouped_count(records).text, has_ended ? "" : " or more");
    return sink->need_memory(sink->user, records * BROWSER_BYTES_FOR_A_KDEBUG_RECORD, what, survey->copying->error);
}

/* A small file of compressed records can stand for very many, so the walk does not wait for its end. */
static bool goes_on(const void *context)
{
    struct survey *survey = (struct survey *)context;
    if (!survey->is_too_large && survey->walk->record_count >= survey->next_check) {
        survey->next_check = survey->walk->record_count + RECORDS_BETWEEN_CHECKS;
        survey->is_too_large = !check_memory(survey, false);
    }
    return !survey->is_too_large;
}

static bool name_sample(void *user, const struct kdebug_event *event, uint64_t end)
{
    (void)end;
    const struct survey *survey = user;
    tks_kdebug *pass = survey->walk->pass;
    bool has_symbols = survey->copying->trace->options.symbol_count > 0;
    if (has_symbols && kdebug_category_of(event) == CATEGORY_SAMPLE && kdebug_resolve_frames(&pass->decoder, event))
        kdebug_sampled_stack(pass, event);
    return true;
}

static void name_address(const struct kdebug_walk *walk, uint64_t address)
{
    struct apple_namer *namer = walk->pass->namer;
    const struct kdebug_image *image = cpu_profile_image(&walk->profile, walk->pass, address);
    if (namer_push(namer, kdebug_frame_at(namer, image, address, ADDRESS_EXACT)))
        namer_take_stack(namer);
}

static void name_cpu_trace(struct kdebug_walk *walk)
{
    if (!kdebug_walk_finish_cpu_trace(walk))
        return;
    for (size_t i = 0; i < walk->profile.hot_count; i++)
        name_address(walk, walk->profile.hot[i]->address);
    for (size_t i = 0; i < walk->profile.nodes.count; i++)
        name_address(walk, walk->profile.nodes.items[i]->address);
}

/* Counts the records, and has the namer name every address that the viewer can show. */
static bool survey_trace(struct survey *survey)
{
    struct kdebug_walk *walk = survey->walk;
    struct kdebug_source *source = &walk->pass->source;
    walk->is_repeat = true;
    walk->goes_on = goes_on;
    walk->goes_on_context = survey;
    kdebug_walk_run(walk);
    if (survey->is_too_large || !check_memory(survey, true))
        return false;
    if (survey->copying->trace->options.symbol_count > 0)
        name_cpu_trace(walk);
    namer_finish(walk->pass->namer);
    return kdebug_can_report(source) || error_hand_over(&source->error, survey->copying->error) == TKS_OK;
}

static bool copy_file(struct copying *copying, const tks_kdebug *pass)
{
    const struct file_sink *sink = copying->sink;
    const char *file = copying->trace->file;
    if (pass->container.version < 3)
        return copying_add_input(copying, file, input_of_file(file));
    const struct file_maker maker = {write_used_chunks, copying->trace, pass->opened.input.size};
    if (!sink->add_made_file(sink->user, file, maker, copying->error))
        return false;
    return copying_add_note(copying,
                            "The chunks that the viewer does not read are blanked, among them the IOKit registry, the "
                            "stackshots and the list of processes. Of the machine, the model and the system remain.");
}

static bool copy_surveyed(struct survey *survey)
{
    struct copying *copying = survey->copying;
    const tks_kdebug *pass = survey->walk->pass;
    if (!copy_file(copying, pass) || !survey_trace(survey))
        return false;
    if (!copying_add_note(copying, "All records and logs remain, with the names of processes and threads, the "
                                   "arguments of calls, and the paths of files, which may name a user or the device."))
        return false;
    return copy_symbols_beside(copying, pass->namer, copying->trace->file) && name_source_files(copying, pass->namer);
}

bool copy_raw_trace(struct copying *copying)
{
    static const struct kdebug_visitor visitor = {.event = name_sample};
    tks_kdebug *pass = apple_open_pass(copying->trace, &copying->trace->options, copying->error);
    if (!pass)
        return false;
    struct survey survey = {.copying = copying};
    survey.walk = kdebug_walk_new(pass, &visitor, &survey);
    bool ok = survey.walk ? copy_surveyed(&survey) : fail_memory(copying->error);
    kdebug_walk_free(survey.walk);
    return ok;
}
