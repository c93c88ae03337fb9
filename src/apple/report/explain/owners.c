/* Whose the CPU time is: by process, or within a single process by image. */
#include "apple/report/explain/explanation.h"

struct owner {
    const char *name;
    uint64_t weight;
    struct activity_place place;          /* of its busiest thread; empty if the time comes from samples */
    const struct kdebug_process *process; /* only if it comes from samples */
};

struct owners {
    ARRAY(struct owner *) list;
    struct id_map by_key; /* a process, or an image's name */
    struct arena arena;
    const char *kind, *measure; /* the headings of their names and their weights */
    enum profile_unit unit;
    uint64_t whole;
    bool are_images;
};

static void free_owners(struct owners *owners)
{
    free((void *)owners->list.items);
    id_map_free(&owners->by_key);
    arena_free(&owners->arena);
}

/* The first part of an owner gives its name and its place. False when memory runs out. */
static bool add_part(struct owners *owners, const void *key, struct owner part)
{
    if (part.weight == 0)
        return true;
    struct owner *owner = id_map_obtain(&owners->by_key, (uintptr_t)key, &owners->arena, sizeof *owner);
    if (!owner)
        return false;
    owners->whole += part.weight;
    if (owner->name) {
        owner->weight += part.weight;
        return true;
    }
    *owner = part;
    return ARRAY_PUSH(&owners->list, owner);
}

static bool list_scheduled(struct owners *owners, const struct activity *activity)
{
    *owners = (struct owners){.kind = "Process", .measure = "On a core", .unit = PROFILE_NANOSECONDS};
    for (size_t i = 0, count = count_scheduled(activity); i < count; i++) {
        const struct thread_total *total = activity->cpu.list.items[i];
        const struct kdebug_process *process = total->thread->process;
        if (!add_part(owners, process,
                      (struct owner){process_label(process), (uint64_t)total->cpu_time, .place = total->active}))
            return false;
    }
    return true;
}

/* Equal names have one address. */
static const char *image_of_frame(const struct apple_frame *frame)
{
    return frame->function->image[0] ? frame->function->image : "(no image)";
}

static const char *image_of(const struct apple_stack *stack)
{
    return stack->depth > 0 ? image_of_frame(stack->frames[0]) : "(no stack)";
}

static bool list_sampled(struct owners *owners, const struct weighed_stacks *running, enum profile_unit unit)
{
    bool is_by_process = running->has_several_processes;
    *owners = (struct owners){.kind = is_by_process ? "Process" : "Image", .measure = "Sampled", .unit = unit};
    owners->are_images = !is_by_process;
    for (size_t i = 0; i < running->stacks.count; i++) {
        const struct weighed_stack *weighed = &running->stacks.items[i];
        const char *name = is_by_process ? process_label(weighed->process) : image_of(weighed->stack);
        const void *key = is_by_process ? (const void *)weighed->process : name;
        if (!add_part(owners, key, (struct owner){name, weighed->weight, .process = weighed->process}))
            return false;
    }
    return true;
}

/* Context switches are exact, so they come before samples, unless they would only name the one process. */
static bool list_owners(struct owners *owners, const struct apple_explanation *explanation)
{
    if (!list_scheduled(owners, explanation->activity))
        return false;
    if (owners->list.count > 1 || explanation->running.weight == 0)
        return true;
    free_owners(owners);
    return list_sampled(owners, &explanation->running, explanation->activity->profile.unit);
}

static int heavier_first(const void *left, const void *right)
{
    const struct owner *a = *(void *const *)left, *b = *(void *const *)right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : strcmp(a->name, b->name);
}

static struct page_block *add_owner(struct page *page, const struct owners *owners, const char *name, uint64_t weight)
{
    struct page_block *row = page_add(page, PAGE_ROW, "%s\t%s\t%s", name, page_share(page, weight, owners->whole),
                                      page_weight(page, owners->unit, weight));
    row->bar = (double)weight;
    return row;
}

/* The call tree has no row for an image, so that leads to its heaviest function. */
static void lead_to_image(struct page_block *row, const struct apple_explanation *explanation, const char *image)
{
    const struct apple_profile *profile = &explanation->activity->profile;
    lead_to_samples(row, profile);
    for (size_t i = 0; i < explanation->functions.rows.count; i++) {
        const struct ranked_row *function = explanation->functions.rows.items[i];
        if (function->frame && image_of_frame(function->frame) == image) {
            lead_to_function(row, profile, function->frame, function->own);
            return;
        }
    }
}

static void lead_to_owner(struct page_block *row, const struct apple_explanation *explanation,
                          const struct owners *owners, const struct owner *owner)
{
    if (owners->are_images)
        lead_to_image(row, explanation, owner->name);
    else if (owner->process)
        lead_to_process(row, &explanation->activity->profile, owner->process);
    else
        apple_lead_to(row, explanation, owner->place);
}

void page_cpu_owners(struct page *page, const struct apple_explanation *explanation, size_t top)
{
    struct owners owners;
    page->failed |= !list_owners(&owners, explanation);
    ARRAY_SORT(&owners.list, heavier_first);
    size_t count = owners.list.count;
    /* A row for the rest is no shorter than that of the last one. */
    size_t shown = count > top && count - top > 1 ? top : count;
    uint64_t rest = owners.whole;
    if (count > 0)
        page_table(page, "lrr", page_format(page, "%s\tShare\t%s", owners.kind, owners.measure))->chart = PAGE_SHARES;
    for (size_t i = 0; i < shown; i++) {
        const struct owner *owner = owners.list.items[i];
        lead_to_owner(add_owner(page, &owners, owner->name, owner->weight), explanation, &owners, owner);
        rest -= owner->weight;
    }
    if (shown < count) {
        const char *name = page_format(page, "%s more", page_number(page, (int64_t)(count - shown)));
        add_owner(page, &owners, name, rest)->is_rest = true;
    }
    free_owners(&owners);
}
