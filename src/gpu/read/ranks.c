#define _GNU_SOURCE /* strverscmp */
#include "gpu/read/ranks.h"

#include "base/text.h"

#include <inttypes.h>

#ifdef __APPLE__
/* macOS has none, so libiberty brings it. */
int strverscmp(const char *left, const char *right);
#endif

struct member {
    tks_gpu_dispatch *dispatch;
    const char *folder;
    bool is_contained; /* in an .rgp file or a pickle, which then stands for the folder */
};

static int by_rank(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    /* As people count: rank2 comes before rank10. */
    int order = strverscmp(a->folder, b->folder);
    order = order ? order : strverscmp(a->dispatch->process, b->dispatch->process);
    return order ? order : COMPARE(a->dispatch->agent, b->dispatch->agent);
}

static bool ends_component(char character)
{
    return character == '/' || character == '\0';
}

/* The length of the deepest folder that holds the folders of all members. */
static size_t shared_length(const struct member *members, size_t count)
{
    const char *first = members[0].folder;
    size_t length = strlen(first);
    for (size_t i = 1; i < count; i++) {
        const char *other = members[i].folder;
        size_t same = 0;
        while (same < length && first[same] == other[same])
            same++;
        while (same > 0 && !(ends_component(first[same]) && ends_component(other[same])))
            same--;
        length = same;
    }
    return length;
}

static char *name_rank(struct arena *arena, const struct att_rank *rank, bool is_contained)
{
    const char *place = is_contained ? "file " : "folder ";
    const char *noun = rank->process[0] ? "process " : rank->folder[0] ? place : "";
    char *name = NULL;
    if (rank->agent == 0 && rank->full_process[0])
        name = arena_format(arena, "%s%s", noun, rank->full_process);
    else
        name = arena_format(arena, "%s%s%sagent %" PRIu64, noun, rank->full_process, noun[0] ? " " : "", rank->agent);
    if (name)
        text_clean(name, strlen(name));
    return name;
}

static bool add_rank(struct arena *arena, att_ranks *ranks, const struct member *member, size_t shared, bool is_alone)
{
    const char *below = member->folder + shared;
    struct att_rank rank = {
        .folder = below + strspn(below, "/"), .process = member->dispatch->process, .agent = member->dispatch->agent};
    const char *slash = rank.folder[0] && rank.process[0] ? "/" : "";
    rank.full_process = arena_format(arena, "%s%s%s", rank.folder, slash, rank.process);
    if (!rank.full_process)
        return false;
    rank.name = is_alone ? "" : name_rank(arena, &rank, member->is_contained);
    return rank.name && ARRAY_PUSH(ranks, rank);
}

static bool group_members(struct arena *arena, struct member *members, size_t count, att_ranks *ranks)
{
    array_sort(members, count, sizeof *members, by_rank);
    size_t shared = shared_length(members, count);
    bool is_alone = by_rank(&members[0], &members[count - 1]) == 0;
    for (size_t i = 0; i < count; i++) {
        bool is_new = i == 0 || by_rank(&members[i - 1], &members[i]) != 0;
        if (is_new && !add_rank(arena, ranks, &members[i], shared, is_alone))
            return false;
        members[i].dispatch->rank = ranks->count - 1;
        members[i].dispatch->rank_name = ARRAY_LAST(ranks)->name;
    }
    return true;
}

bool att_find_ranks(struct att_inventory *inventory, att_ranks *ranks)
{
    size_t count = inventory->captures.count;
    if (count == 0)
        return true;
    struct member *members = calloc(count, sizeof *members);
    bool ok = members != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        tks_gpu_dispatch *dispatch = &inventory->captures.items[i].info;
        /* A ui_output folder or a stats CSV is one dispatch, so its rank is the folder around it. */
        bool lies_in_path = dispatch->form == TKS_GPU_RAW;
        const char *folder = lies_in_path ? dispatch->path : path_parent(&inventory->arena, dispatch->path);
        members[i] = (struct member){dispatch, folder, att_capture_contained(&inventory->captures.items[i]) != NULL};
        ok = members[i].folder != NULL;
    }
    if (ok)
        ok = group_members(&inventory->arena, members, count, ranks);
    free(members);
    return ok;
}

/* How well a --process value fits a rank. Only the ranks with the best fit are picked, so "12" does not bring "123". */
enum process_fit { FITS_NOT, STARTS_FULL_NAME, STARTS_NAME, IS_FOLDER, IS_FULL_NAME, IS_NAME };

static enum process_fit fit_process(const struct att_rank *rank, const char *wanted)
{
    size_t length = strlen(wanted);
    if (text_equal(rank->process, wanted))
        return IS_NAME;
    if (length == 0)
        return FITS_NOT;
    if (text_equal(rank->full_process, wanted))
        return rank->process[0] ? IS_FULL_NAME : IS_FOLDER;
    size_t folder_length = length - (wanted[length - 1] == '/'); /* a shell completes a folder with its slash */
    bool starts_folder = folder_length > 0 && strncmp(rank->folder, wanted, folder_length) == 0;
    if (starts_folder && (rank->folder[folder_length] == '/' || rank->folder[folder_length] == '\0'))
        return IS_FOLDER;
    if (text_starts(rank->process, wanted))
        return STARTS_NAME;
    return text_starts(rank->full_process, wanted) ? STARTS_FULL_NAME : FITS_NOT;
}

bool att_pick_process(const att_ranks *ranks, const char *wanted, bool *is_picked)
{
    enum process_fit best = FITS_NOT;
    for (size_t i = 0; i < ranks->count; i++) {
        enum process_fit fit = fit_process(&ranks->items[i], wanted);
        best = MAX(best, fit);
    }
    if (best == FITS_NOT)
        return false;
    for (size_t i = 0; i < ranks->count; i++)
        is_picked[i] |= fit_process(&ranks->items[i], wanted) == best;
    return true;
}
