#include "html/export.h"

#include "api/destination.h"
#include "api/export.h"
#include "html/markers.h"
#include "html/paths.h"
#include "html/places.h"
#include "html/rehearsal.h"
#include "html/sources.h"
#include "html/versions.h"
#include "html/write.h"
#include "os/folder.h"

#include <stdio.h>
#include <sys/stat.h>

struct html_job {
    struct export_job job; /* first, since the format gets a pointer to it */
    const struct html_request *request;
    struct page_template page;
    struct cargo cargo;
    struct places places;
    struct versions versions;
    uint64_t written;
};

static bool carry_flags(struct html_job *html, tks_error *error)
{
    const struct html_request *request = html->request;
    for (size_t i = 0; i < request->flag_word_count; i++)
        if (!cargo_add_flag_word(&html->cargo, request->flag_words[i], error))
            return false;
    for (size_t i = 0; i < request->given_path_count; i++)
        if (!places_add_given(&html->places, request->given_paths[i], error))
            return false;
    return true;
}

static bool carry_walk(struct html_job *html, const struct walk *walk, tks_error *error)
{
    const struct html_request *request = html->request;
    struct cargo *cargo = &html->cargo;
    cargo->path = places_add_walk(&html->places, walk, "/files/trace", error);
    if (!cargo->path)
        return false;
    cargo->name = path_name(cargo->path);
    /* A load that is cancelled at once would warn of what it has not come to. */
    html->versions.is_muted = true;
    bool has_markers = carry_markers(cargo, html->job.trace, walk->only_view, error);
    html->versions.is_muted = false;
    if (!has_markers)
        return false;
    if (!request->wants_sources)
        return cargo_add_note(cargo, error, "It holds no source files. An export with --with-source has them.");
    const struct source_roots roots = {request->path, request->options.source_roots,
                                       request->options.source_root_count};
    return carry_sources(cargo, &walk->sources, &roots, error);
}

static bool carry_trace(struct html_job *html, tks_error *error)
{
    const struct html_request *request = html->request;
    struct walk walk;
    bool ok = walk_trace(&walk, html->job.trace, request->path, request->wants_sources, &html->cargo, error);
    if (ok)
        ok = carry_walk(html, &walk, error);
    walk_free(&walk);
    return ok;
}

static bool carry_baseline(struct html_job *html, size_t index, tks_error *error)
{
    struct cargo *cargo = &html->cargo;
    const char *root = arena_format(&cargo->arena, "/files/baseline-%zu", index + 1);
    if (!root)
        return fail_memory(error);
    struct walk walk;
    const char *place = NULL;
    if (walk_trace(&walk, html->versions.traces.items[index], html->request->options.baselines[index], false, cargo,
                   error))
        place = places_add_walk(&html->places, &walk, root, error);
    walk_free(&walk);
    if (!place || !cargo_add_flag_word(cargo, "--baseline", error) || !cargo_add_flag_word(cargo, place, error))
        return false;
    return cargo_add_note(cargo, error, "It also holds the baseline %s, in the same way.", path_name(place));
}

/* This note comes before the families' own, although only now is the size known. */
static bool add_first_note(struct cargo *cargo, tks_error *error)
{
    size_t count = cargo->files.count;
    if (!cargo_add_note(cargo, error,
                        "This page holds the viewer and a copy of %s: %zu %s with %s in all. Whoever has the page can "
                        "take %s out.",
                        cargo->name, count, count == 1 ? "file" : "files", size_text_of(cargo->bytes).text,
                        count == 1 ? "it" : "them"))
        return false;
    const char *first = *ARRAY_LAST(&cargo->notes);
    memmove((void *)(cargo->notes.items + 1), (void *)cargo->notes.items, (cargo->notes.count - 1) * sizeof first);
    cargo->notes.items[0] = first;
    return true;
}

static bool gather_cargo(struct html_job *html, tks_error *error)
{
    if (!carry_flags(html, error) || !carry_trace(html, error))
        return false;
    for (size_t i = 0; i < html->request->options.baseline_count; i++)
        if (!carry_baseline(html, i, error))
            return false;
    return add_first_note(&html->cargo, error);
}

static bool is_file_with_status(const char *path, const struct stat *status)
{
    struct stat own;
    return path && stat(path, &own) == 0 && own.st_dev == status->st_dev && own.st_ino == status->st_ino;
}

/* export_run() looks only at the files of the trace itself. */
static bool check_replaces_no_input(struct html_job *html, tks_error *error)
{
    const char *output = html->request->output;
    struct stat status;
    if (!output || stat(output, &status) != 0)
        return true;
    struct destination destination;
    for (size_t i = 0; i < html->versions.traces.count; i++)
        if (!destination_find(&destination, output, &html_format, html->versions.traces.items[i], &html->cargo.arena,
                              error))
            return false;
    bool is_input = is_file_with_status(html->page.path, &status);
    for (size_t i = 0; !is_input && i < html->cargo.files.count; i++)
        is_input = is_file_with_status(input_holding_file(&html->cargo.files.items[i].content), &status);
    return !is_input ||
           fail(error, TKS_ERROR_IO, "%s is part of the input, so it is not replaced. Give another name", output);
}

static void write_html(struct export_job *job)
{
    struct html_job *html = (struct html_job *)job;
    if (rehearse(job, html->versions.traces.items, html->versions.traces.count))
        html->written = write_page(job, &html->page, &html->cargo);
}

const struct export_format html_format = {
    .name = "html",
    .summary = "one file with the viewer and the trace, which any browser opens without a server",
    .output = EXPORT_TO_STREAM,
    .is_binary = true,
    .write = write_html,
};

static void tell_what_it_holds(const struct html_job *html)
{
    const struct html_request *request = html->request;
    for (size_t i = 0; i < html->cargo.notes.count; i++)
        request->on_note(html->cargo.notes.items[i]);
    char size[64];
    snprintf(size, sizeof size, "The page has %s.", size_text_of(html->written).text);
    request->on_note(size);
}

static void run(struct html_job *html)
{
    tks_error *error = &html->job.failure;
    if (!template_read(&html->page, &html->cargo.arena, error) || !versions_open(&html->versions, html->request, error))
        return;
    html->job.trace = versions_latest(&html->versions);
    if (!gather_cargo(html, error) || !check_replaces_no_input(html, error))
        return;
    if (html->places.linked_count > 0)
        export_warn(&html->job, "LINKED_FILES",
                    "links lead out of the trace's folder, and the page holds the files behind them: %zu, such as %s",
                    html->places.linked_count, html->places.first_linked);
    export_run(&html->job, &html_format, html->request->output);
    if (error->status == TKS_OK)
        tell_what_it_holds(html);
}

bool html_export(const struct html_request *request, tks_error *error)
{
    struct html_job html = {.job = {.options.write = request->write}, .request = request};
    html.places.cargo = &html.cargo;
    run(&html);
    versions_close(&html.versions);
    places_free(&html.places);
    cargo_free(&html.cargo);
    free(html.page.text);
    return error_hand_over(&html.job.failure, error) == TKS_OK;
}
