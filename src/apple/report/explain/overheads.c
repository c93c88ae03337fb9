/* Findings about CPU time: the overheads that an expert knows by their functions, and one hot function. */
#include "apple/report/explain/explanation.h"
#include "base/text.h"

enum { FRAMES_SEARCHED = 8, CALLERS_NAMED = 3 };
static const double least_share = 0.1, high_share = 0.25, hot_share = 0.15;

/* A sample goes to the first that has one of its innermost frames, so malloc keeps the system calls that it makes. */
static const struct overhead {
    const char *key, *title;
    const char *image;
    const char *starts[12]; /* of the names of its functions */
    const char *advice;
} overheads[] = {
    {"allocation",
     "Allocating and freeing memory",
     "libsystem_malloc.dylib",
     {"operator new", "operator delete", "swift_allocObject", "swift_slowAlloc", "swift_deallocObject"},
     "Allocate less often: keep buffers for the next use, reserve their room at once, and avoid copies of things that "
     "own memory."},
    {"locks",
     "Taking locks and waiting for them",
     NULL,
     {"__psynch_mutex", "__psynch_rw", "_pthread_mutex", "pthread_mutex_", "os_unfair_lock", "_os_unfair_lock",
      "swtch_pri"},
     "Hold the locks for less time, or give each thread data of its own."},
    {"swift_types",
     "Swift's casts and look-ups of types",
     NULL,
     {"swift_dynamicCast", "swift_conformsToProtocol", "swift_getGenericMetadata", "swift_getWitnessTable",
      "swift_getAssociatedTypeWitness", "swift_getTypeByMangledName", "__swift_instantiate"},
     "Avoid `as?` and existential types in hot code. Let the compiler specialise generics: build with optimisation, "
     "and "
     "mark those of other modules @inlinable."},
    {"reference_counting",
     "Counting references",
     NULL,
     {"swift_retain", "swift_release", "_swift_retain", "swift_bridgeObjectRe", "swift_unknownObjectRe", "objc_retain",
      "objc_release", "_swift_release", "swift_weak", "swift::RefCounts<", "bool swift::RefCounts<"},
     "Copy fewer references in hot loops: use structs of plain values, final classes, and inout or borrowing "
     "parameters."},
    {"copying",
     "Copying and clearing memory",
     NULL,
     {"_platform_memmove", "_platform_memset", "_platform_bzero", "__bzero", "memcpy", "memmove", "memset"},
     "Pass large values by reference or move them, and reserve room before a container grows."},
    {"system_calls",
     "System calls",
     "libsystem_kernel.dylib",
     {NULL},
     "Make fewer and larger calls, for example with a buffer around reads and writes."},
};

static bool has_function(const struct overhead *overhead, const struct apple_function *function)
{
    if (overhead->image && text_equal(function->image, overhead->image))
        return true;
    for (size_t i = 0; i < COUNT_OF(overhead->starts) && overhead->starts[i]; i++)
        if (text_starts(function->name, overhead->starts[i]))
            return true;
    return false;
}

/* The depth of the overhead's outermost frame among the innermost ones, plus 1; or 0. */
static size_t depth_in(const struct overhead *overhead, const struct apple_stack *stack)
{
    size_t found = 0;
    for (size_t i = 0; i < MIN(stack->depth, FRAMES_SEARCHED) && !is_own_code(stack->frames[i]); i++)
        if (has_function(overhead, stack->frames[i]->function))
            found = i + 1;
    return found;
}

/* The program's own function that asked for it; in a stack that is all the system's but for main, the direct caller. */
static const struct apple_frame *caller_from(const struct apple_stack *stack, size_t depth)
{
    for (size_t i = depth; i < stack->depth; i++)
        if (is_own_code(stack->frames[i]) && (i == depth || !text_equal(stack->frames[i]->function->name, "main")))
            return stack->frames[i];
    return depth < stack->depth ? stack->frames[depth] : NULL;
}

struct caller {
    const struct apple_frame *frame;
    uint64_t weight;
};

struct tally {
    uint64_t weight;
    struct id_map callers; /* by function */
};

static int heavier_first(const void *left, const void *right)
{
    const struct caller *a = *(void *const *)left, *b = *(void *const *)right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight)
                                  : strcmp(a->frame->function->name, b->frame->function->name);
}

static void add_stack(struct apple_explanation *explanation, struct tally *tallies, const struct weighed_stack *weighed)
{
    for (size_t i = 0; i < COUNT_OF(overheads); i++) {
        size_t depth = depth_in(&overheads[i], weighed->stack);
        if (depth == 0)
            continue;
        tallies[i].weight += weighed->weight;
        const struct apple_frame *frame = caller_from(weighed->stack, depth);
        if (!frame)
            return;
        struct caller *caller =
            id_map_obtain(&tallies[i].callers, frame->function->number, &explanation->texts.arena, sizeof *caller);
        if (caller)
            *caller = (struct caller){frame, caller->weight + weighed->weight};
        else
            explanation->texts.failed = true;
        return;
    }
}

static void add_overhead(struct apple_explanation *explanation, const struct overhead *overhead,
                         const struct tally *tally)
{
    struct page *texts = &explanation->texts;
    uint64_t whole = explanation->running.weight;
    struct caller **callers = (struct caller **)id_map_sorted(&tally->callers, &texts->arena, heavier_first);
    texts->failed |= !callers;
    const char *list = "";
    for (size_t i = 0; callers && i < MIN(tally->callers.count, CALLERS_NAMED); i++)
        list = page_format(texts, "%s%s%s (%s)", list, i > 0 ? ", " : " The largest parts are for ",
                           page_function(texts, callers[i]->frame), page_share(texts, callers[i]->weight, whole));
    apple_add_finding(
        explanation,
        (struct apple_finding){
            overhead->key,
            page_format(texts, "%s: %s of CPU time", overhead->title, page_share(texts, tally->weight, whole)),
            page_format(texts, "That is %s.%s%s",
                        page_weight(texts, explanation->activity->profile.unit, tally->weight), list,
                        list[0] ? "." : ""),
            overhead->advice, (double)tally->weight >= high_share * (double)whole ? APPLE_HIGH : APPLE_MEDIUM,
            .has_scope = false});
}

/* The line of the function that has most of its own weight, or NULL. */
static const struct ranked_row *hottest_line(const struct ranking *lines, const struct apple_function *function)
{
    for (size_t i = 0; i < lines->rows.count; i++) {
        const struct apple_frame *frame = lines->rows.items[i]->frame;
        if (frame && frame->function == function && frame->file && frame->line > 0)
            return lines->rows.items[i];
    }
    return NULL;
}

static void find_hot_function(struct apple_explanation *explanation)
{
    struct page *texts = &explanation->texts;
    uint64_t whole = explanation->running.weight;
    const struct ranked_row *hot = NULL;
    for (size_t i = 0; !hot && i < explanation->functions.rows.count; i++) {
        const struct ranked_row *row = explanation->functions.rows.items[i];
        if (row->frame && is_own_code(row->frame))
            hot = row;
    }
    if (!hot || (double)hot->own < hot_share * (double)whole)
        return;
    struct ranking lines;
    texts->failed |= !profile_rank(&explanation->running, BY_LINE, &lines);
    const struct ranked_row *line = hottest_line(&lines, hot->frame->function);
    const char *where = "";
    if (line)
        where = page_format(texts, " Its hottest line is %s, with %s.", page_line(texts, line->frame),
                            page_share(texts, line->own, whole));
    ranking_free(&lines);
    apple_add_finding(
        explanation,
        (struct apple_finding){"hot_function",
                               page_format(texts, "%s takes %s of CPU time", page_function(texts, hot->frame),
                                           page_share(texts, hot->own, whole)),
                               page_format(texts, "That is %s in its own instructions.%s",
                                           page_weight(texts, explanation->activity->profile.unit, hot->own), where),
                               "First see whether its callers need it that often, and then speed up its hottest lines.",
                               (double)hot->own >= high_share * (double)whole ? APPLE_HIGH : APPLE_MEDIUM,
                               .has_scope = false});
}

bool can_judge_samples(const struct apple_explanation *explanation)
{
    const struct apple_profile *profile = &explanation->activity->profile;
    /* Samples without a period may have been taken at system calls, and then say nothing of time. */
    if (profile->unit == PROFILE_SAMPLES || explanation->running.weight == 0)
        return false;
    return profile->is_exact || explanation->running.count >= LEAST_SAMPLES;
}

void apple_find_in_profile(struct apple_explanation *explanation)
{
    const struct weighed_stacks *running = &explanation->running;
    if (!can_judge_samples(explanation))
        return;
    struct tally tallies[COUNT_OF(overheads)] = {0};
    for (size_t i = 0; i < running->stacks.count; i++)
        add_stack(explanation, tallies, &running->stacks.items[i]);
    for (size_t i = 0; i < COUNT_OF(overheads); i++) {
        if ((double)tallies[i].weight >= least_share * (double)running->weight)
            add_overhead(explanation, &overheads[i], &tallies[i]);
        id_map_free(&tallies[i].callers);
    }
    find_hot_function(explanation);
}
