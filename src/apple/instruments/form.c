/* The file also has the device's name and id, and the target's environment. Those are never read.
 * What is read here and in form_images.c must also be kept by copy/form.c. */
#include "apple/instruments/form.h"

#include "base/text.h"
#include "os/folder.h"

static const char *text_of(struct recording *recording, struct keyed *form, const struct kdebug_value *object,
                           const char *key)
{
    const char *text = keyed_text(form, keyed_member(form, object, key));
    return text && text[0] ? namer_text(&recording->namer, text) : NULL;
}

/* Up to Xcode 11, these are only in lines for people, such as "Target macOS: 10.12 (16A323)". Returns the member that
 * the line is about, and sets `*text`; NULL for any other line. */
static const char **fact_of_line(struct run_facts *facts, const char *line, const char **text)
{
    const char *colon = strstr(line, ": ");
    if (!colon)
        return NULL;
    *text = colon + 2;
    if (text_starts(line, "Instruments: "))
        return &facts->instruments_version;
    if (text_starts(line, "Template Name: "))
        return &facts->template_name;
    if (text_starts(line, "Target Model: "))
        return &facts->model;
    if (!text_starts(line, "Target ") || !text_starts(colon - 2, "OS: "))
        return NULL;
    *text = line + strlen("Target ");
    return &facts->system;
}

bool form_line_has_fact(const char *line)
{
    struct run_facts facts;
    const char *text;
    return fact_of_line(&facts, line, &text) != NULL;
}

static void read_summary(struct recording *recording, struct keyed *form, const struct kdebug_value *summary)
{
    for (struct keyed_item item = keyed_items(form, summary); keyed_next(form, &item);) {
        const char *line = keyed_text(form, item.value);
        const char *text;
        const char **fact = line ? fact_of_line(&recording->facts, line, &text) : NULL;
        if (fact)
            *fact = namer_text(&recording->namer, text);
    }
}

static void read_facts(struct recording *recording, struct keyed *form, const struct kdebug_value *run)
{
    struct run_facts *facts = &recording->facts;
    const struct kdebug_value *info = keyed_member(form, run, "runInfo");
    facts->start_time = MAX((int64_t)kdebug_number(keyed_member(form, run, "startTime"), 0), 0);
    facts->duration = kdebug_number(keyed_member(form, run, "runningTime"), 0);
    facts->instruments_version = text_of(recording, form, info, "_instrumentVersion");
    facts->template_name = text_of(recording, form, info, "_templateName");
    facts->model = text_of(recording, form, info, "_targetModel");
    const char *platform = text_of(recording, form, info, "_targetPlatform");
    const char *version = text_of(recording, form, info, "_targetOperatingSystem");
    if (platform && version)
        facts->system = arena_format(&recording->arena, "%s: %s", platform, version);
    if (recording->arena.failed)
        kdebug_fail_memory(&recording->source);
    read_summary(recording, form, keyed_member(form, run, "recordingInfoSummary"));
    facts->is_synthetic = facts->model && text_starts(facts->model, "Synthetic");
}

/* NULL if it has no pid. */
static struct kdebug_process *read_process(struct recording *recording, struct keyed *form,
                                           const struct kdebug_value *data)
{
    uint64_t pid = kdebug_number(keyed_member(form, data, "_pid"), UINT64_MAX);
    if (pid > INT32_MAX)
        return NULL;
    const char *name = text_of(recording, form, data, "displayName");
    const char *path = name ? NULL : text_of(recording, form, data, "_execname");
    if (path)
        name = path_name(path);
    struct kdebug_process *process = kdebug_process(&recording->threads, (int32_t)pid);
    if (process && (!name || process->name[0] || kdebug_process_rename(&recording->threads, process, name)))
        return process;
    kdebug_fail_memory(&recording->source);
    return NULL;
}

void form_read(struct recording *recording)
{
    const struct bundle_file *file = bundle_file_at(recording->bundle, NULL, "form.template");
    if (!file) {
        kdebug_warn(&recording->source, "MISSING_FILE",
                    "form.template is missing, so the machine is not known, and some functions may have no name");
        return;
    }
    struct keyed form;
    if (keyed_read(&form, &recording->source, file)) {
        const struct kdebug_value *runs = keyed_member(&form, form.top, "com.apple.xray.run.data");
        const struct kdebug_value *run = keyed_numbered(&form, keyed_member(&form, runs, "$1"), recording->run);
        read_facts(recording, &form, run);
        struct keyed_item process = keyed_items(&form, keyed_member(&form, run, "processDatas"));
        while (keyed_next(&form, &process))
            read_process(recording, &form, process.value);
        recording->facts.target = read_process(recording, &form, keyed_member(&form, run, "target"));
        form_read_images(recording, &form, run);
        if (form.steps_left == 0)
            kdebug_warn(&recording->source, "TOO_MANY",
                        "form.template refers to its objects too often; a part is left out");
    }
    keyed_free(&form);
}
