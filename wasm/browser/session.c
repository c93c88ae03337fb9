/* The viewer's session in a browser's worker, which has no standard input to wait on. wasm/session.ts calls these. */
#include "cli/parse.h"
#include "cli/viewer_flags.h"

/* imports.js passes these to the page. The reply is gone after the call. */
void host_reply(const char *bytes, size_t size);
void host_progress(double done, double total);

/* Takes flags, up to a NULL. They must stay. False after it has printed what is wrong. */
bool session_start(char **words);
/* False if there was no memory for a reply. */
bool session_answer(const char *request, size_t size);
bool session_step(void);

static const struct flag page_flags[] = {{"--baseline", FLAG_PATH, "PATH", "as for `tickscope view`"}, {0}};
static const struct command page_command = {
    .name = "view", .flags = {page_flags, viewer_flags}, .reads = reads_any_family};

/* They last as long as the worker. */
static struct arguments arguments;
static struct arena arena;
static struct query_session *session;

static bool report_progress(void *user, uint64_t done, uint64_t total)
{
    (void)user;
    host_progress((double)done, (double)total);
    return true;
}

static bool start(tks_error *error)
{
    struct query_options options;
    if (!viewer_options_from_flags(&arguments, &arena, &options, error))
        return false;
    /* The viewer shows the warnings. */
    options.trace.on_warning = NULL;
    options.on_ignored_baseline = NULL;
    options.on_step_progress = report_progress;
    session = query_session_new(&options);
    return session || fail_memory(error);
}

bool session_start(char **words)
{
    if (!parse_arguments(&page_command, words, &arguments))
        return false;
    tks_error error;
    if (start(&error))
        return true;
    console_error(&page_command, &error);
    return false;
}

bool session_answer(const char *request, size_t size)
{
    struct out reply = {0};
    bool ok = query_answer(session, request, size, &reply);
    if (ok)
        host_reply(reply.text.items, reply.text.count);
    out_free(&reply);
    return ok;
}

bool session_step(void)
{
    return query_session_step(session);
}
