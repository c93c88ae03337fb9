#include "html/template.h"

#include "os/folder.h"
#include "os/text_input.h"

#include <string.h>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

enum { MAX_PAGE_BYTES = 256 << 20 };
static const char TRACE_MARK[] = "<!--trace-->";

/* With all links resolved. NULL if it is not known. */
static const char *program_path(struct arena *arena)
{
#ifdef __APPLE__
    char path[4096];
    uint32_t size = sizeof path;
    return _NSGetExecutablePath(path, &size) == 0 ? path_resolve(arena, path) : NULL;
#else
    return path_resolve(arena, "/proc/self/exe");
#endif
}

static const char *find_page(struct arena *arena, tks_error *error)
{
    /* Where it is installed, and where a build leaves it. */
    static const char *const places[] = {"../share/tickscope/tickscope.html", "wasm/tickscope.html"};
    const char *named = getenv("TICKSCOPE_PAGE");
    if (named && named[0])
        return named;
    const char *program = program_path(arena);
    const char *folder = program ? path_parent(arena, program) : NULL;
    for (size_t i = 0; folder && i < COUNT_OF(places); i++) {
        const char *path = path_join(arena, folder, places[i]);
        if (path && path_is_readable(path))
            return path;
    }
    if (arena->failed)
        fail_memory(error);
    else
        fail(error, TKS_ERROR_IO,
             "html needs the page tickscope.html, and this program was built without it. Every package of Tickscope "
             "has it. From source, run `./dev build wasm`; or set $TICKSCOPE_PAGE to the page of the same release");
    return NULL;
}

bool template_read(struct page_template *page, struct arena *arena, tks_error *error)
{
    page->path = find_page(arena, error);
    if (!page->path)
        return false;
    page->text = input_read_lines(input_of_file(page->path), MAX_PAGE_BYTES, NULL, error);
    if (!page->text)
        return false;
    char *mark = strstr(page->text, TRACE_MARK);
    page->tail = mark ? mark + strlen(TRACE_MARK) : NULL;
    if (!mark || strstr(page->tail, TRACE_MARK))
        return fail(error, TKS_ERROR_INPUT, "%s is not Tickscope's page without a trace, which has %s exactly once",
                    page->path, TRACE_MARK);
    *mark = '\0';
    return true;
}
