#include "apple/cpu_trace/profile.h"

enum { SPOTS_TRIED = 256, IMAGE_BITS = 28, CACHE_BITS = 33, NODE_COST = 256, SPOT_COST = 128 };

/* Gives each range a time between the marks around it. */
struct timer {
    struct cpu_reader marks, ahead;
    struct cpu_mark next;
    bool has_next, has_marks;
    uint64_t time, span;             /* from the last mark to the next */
    uint64_t cycles, cycles_between; /* since the last mark, and between the two */
    uint64_t summed;                 /* how many ranges `ahead` has read */
};

static void start_timer(struct timer *timer)
{
    timer->has_marks = timer->has_next = cpu_next_mark(&timer->marks, &timer->next);
    timer->time = timer->has_next ? timer->next.time : 0;
}

/* When the range of that index starts. */
static uint64_t time_of(struct timer *timer, uint64_t index)
{
    if (!timer->has_marks)
        return timer->cycles;
    while (timer->has_next && timer->next.range_index <= index) {
        timer->time = timer->next.time;
        timer->has_next = cpu_next_mark(&timer->marks, &timer->next);
        timer->span = timer->has_next ? timer->next.time - timer->time : 0;
        timer->cycles = timer->cycles_between = 0;
        for (struct cpu_range range;
             timer->has_next && timer->summed < timer->next.range_index && cpu_next_range(&timer->ahead, &range);)
            timer->cycles_between += timer->summed++ >= index ? range.cycles : 0;
    }
    if (timer->cycles_between == 0)
        return timer->time;
    double share = (double)timer->span * ((double)timer->cycles / (double)timer->cycles_between);
    return timer->time + (share < (double)timer->span ? (uint64_t)share : timer->span);
}

struct walk {
    struct cpu_profile *profile; /* one of these two */
    cpu_call_fn *on_call;
    cpu_range_fn *on_range; /* may come with `on_call` */
    void *user;
    size_t set;
    struct cpu_reader ranges;
    struct timer timer;
    struct frame {
        struct cpu_call call;
        struct cpu_node *node;
    } stack[CPU_MAX_DEPTH];
    unsigned depth;
    uint64_t too_deep, cycles;
};

static struct cpu_node *child_of(struct cpu_profile *profile, struct cpu_node *parent, uint64_t address)
{
    uint64_t key[] = {(uintptr_t)parent, address};
    struct map_entry *entry = map_put(&profile->paths, key, sizeof key);
    if (!entry || entry->value)
        return entry ? entry->value : NULL;
    struct cpu_node *node =
        arena_copy(&profile->arena, &(struct cpu_node){.address = address, .parent = parent}, sizeof *node);
    if (!node || !ARRAY_PUSH(&profile->nodes, node))
        return NULL;
    entry->value = node;
    return node;
}

static bool enter(struct walk *walk, uint64_t address, uint64_t time)
{
    if (walk->depth == CPU_MAX_DEPTH) {
        walk->too_deep++;
        return true;
    }
    struct frame *frame = &walk->stack[walk->depth];
    frame->call = (struct cpu_call){.address = address, .start = time, .cycles = walk->cycles, .depth = walk->depth};
    walk->depth++;
    if (!walk->profile)
        return true;
    frame->node = child_of(walk->profile, frame == walk->stack ? &walk->profile->root : frame[-1].node, address);
    if (!frame->node || (frame->node->calls == 0 && !kdebug_remember(walk->ranges.source, NODE_COST, "call paths")))
        return kdebug_fail_memory(walk->ranges.source);
    frame->node->calls++;
    return true;
}

static bool leave(struct walk *walk, uint64_t time)
{
    if (walk->too_deep > 0) {
        walk->too_deep--;
        return true;
    }
    struct cpu_call *call = &walk->stack[--walk->depth].call;
    call->end = time;
    call->cycles = walk->cycles - call->cycles;
    return !walk->on_call || walk->on_call(walk->user, walk->set, call);
}

static bool leave_all(struct walk *walk, uint64_t time)
{
    walk->too_deep = 0;
    while (walk->depth > 0)
        if (!leave(walk, time))
            return false;
    return true;
}

static bool count_range(struct walk *walk, const struct cpu_range *range)
{
    struct cpu_profile *profile = walk->profile;
    struct cpu_hot_spot *spot = id_map_obtain(&profile->spots, range->address, &profile->arena, sizeof *spot);
    if (!spot || (spot->ranges == 0 && !kdebug_remember(walk->ranges.source, SPOT_COST, "addresses")))
        return kdebug_fail_memory(walk->ranges.source);
    *spot = (struct cpu_hot_spot){range->address, spot->ranges + 1, spot->instructions + range->instructions,
                                  spot->cycles + range->cycles};
    struct cpu_node *node = walk->depth > 0 ? walk->stack[walk->depth - 1].node : &profile->root;
    node->instructions += range->instructions;
    node->cycles += range->cycles;
    return true;
}

/* Leaves and enters calls as the step from `last` to `range` says. */
static bool follow_stack(struct walk *walk, const struct cpu_range *last, const struct cpu_range *range, uint64_t time)
{
    /* Apple's reader stops at a range without instructions, so the stack is taken as lost there. */
    if (range->instructions == 0)
        return leave_all(walk, time);
    if (walk->depth > 0 && cpu_range_returns(last) && !leave(walk, time))
        return false;
    if (walk->depth == 0 || cpu_range_calls(last))
        return enter(walk, range->address, time);
    return true;
}

static bool walk_set(struct walk *walk)
{
    struct cpu_range range, last = {0};
    uint64_t time = 0;
    for (uint64_t index = 0;; index++, last = range) {
        uint64_t last_time = time;
        time = walk->on_call ? time_of(&walk->timer, index) : 0;
        if (walk->on_range && index > 0) {
            const struct cpu_timed_range ended = {last.address, last_time, time, last.cycles, walk->depth};
            if (!walk->on_range(walk->user, walk->set, &ended))
                return false;
        }
        if (!cpu_next_range(&walk->ranges, &range))
            return leave_all(walk, time);
        if (!follow_stack(walk, &last, &range, time))
            return false;
        if (walk->profile && !count_range(walk, &range))
            return false;
        walk->cycles += range.cycles;
        walk->timer.cycles += range.cycles;
    }
}

static bool walk_sets(const struct cpu_trace *trace, tks_kdebug *pass, struct cpu_profile *profile,
                      cpu_call_fn *on_call, cpu_range_fn *on_range, void *user)
{
    struct walk *walk = malloc(sizeof *walk);
    bool ok = walk || kdebug_fail_memory(&pass->source);
    for (size_t i = 0; ok && i < trace->sets.count; i++) {
        const struct cpu_set *set = &trace->sets.items[i];
        if (!set->is_sound)
            continue;
        memset(walk, 0, sizeof *walk);
        walk->profile = profile;
        walk->on_call = on_call;
        walk->on_range = on_range;
        walk->user = user;
        walk->set = i;
        walk->ranges = (struct cpu_reader){.files = &trace->files, .file = set->ranges, .source = &pass->source};
        walk->timer.ahead = walk->timer.marks = walk->ranges;
        walk->timer.marks.file = set->marks;
        start_timer(&walk->timer);
        ok = walk_set(walk);
    }
    free(walk);
    return ok;
}

bool cpu_profile_walk_calls(const struct cpu_trace *trace, tks_kdebug *pass, cpu_call_fn *on_call, void *user)
{
    return walk_sets(trace, pass, NULL, on_call, NULL, user);
}

bool cpu_profile_walk_ranges(const struct cpu_trace *trace, tks_kdebug *pass, cpu_call_fn *on_call,
                             cpu_range_fn *on_range, void *user)
{
    return walk_sets(trace, pass, NULL, on_call, on_range, user);
}

static int hotter_first(const void *a, const void *b)
{
    const struct cpu_hot_spot *x = *(struct cpu_hot_spot *const *)a, *y = *(struct cpu_hot_spot *const *)b;
    return x->cycles != y->cycles ? COMPARE(y->cycles, x->cycles) : COMPARE(x->address, y->address);
}

static int cooler_first(const void *a, const void *b)
{
    const struct cpu_node *x = *(struct cpu_node *const *)a, *y = *(struct cpu_node *const *)b;
    return x->total_cycles != y->total_cycles ? COMPARE(x->total_cycles, y->total_cycles)
                                              : COMPARE(y->address, x->address);
}

static void link_tree(struct cpu_profile *profile)
{
    profile->root.total_cycles = profile->root.cycles;
    profile->root.total_instructions = profile->root.instructions;
    /* A node was made after its parent. */
    for (size_t i = profile->nodes.count; i-- > 0;) {
        struct cpu_node *node = profile->nodes.items[i];
        node->parent->total_cycles += node->total_cycles += node->cycles;
        node->parent->total_instructions += node->total_instructions += node->instructions;
    }
    ARRAY_SORT(&profile->nodes, cooler_first);
    for (size_t i = 0; i < profile->nodes.count; i++) {
        struct cpu_node *node = profile->nodes.items[i];
        node->next = node->parent->first_child;
        node->parent->first_child = node;
    }
}

/* The records give no sizes, so an image far below an address is not taken for its own. */
static const struct kdebug_image *plausible_image(const struct kdebug_images *images, int32_t pid, uint64_t address)
{
    const struct kdebug_image *image = kdebug_images_find(images, pid, address);
    bool is_shared = image == kdebug_images_find(images, KDEBUG_NO_PID, address);
    return image && (address - image->address) >> (is_shared ? CACHE_BITS : IMAGE_BITS) == 0 ? image : NULL;
}

static int32_t best_fitting_process(const struct cpu_profile *profile, const struct kdebug_images *images)
{
    int32_t best = KDEBUG_NO_PID;
    uint64_t best_score = 0;
    for (size_t i = 0; i < images->by_pid.capacity; i++) {
        int32_t pid = (int32_t)images->by_pid.entries[i].key;
        uint64_t score = 0;
        for (size_t k = 0; images->by_pid.entries[i].value && k < MIN(profile->hot_count, SPOTS_TRIED); k++) {
            const struct kdebug_image *image = plausible_image(images, pid, profile->hot[k]->address);
            score += image ? (uint64_t)__builtin_clzll((profile->hot[k]->address - image->address) | 1) : 0;
        }
        if (score > best_score || (score > 0 && score == best_score && pid < best)) {
            best = pid;
            best_score = score;
        }
    }
    return best;
}

bool cpu_profile_build(struct cpu_profile *profile, const struct cpu_trace *trace, tks_kdebug *pass)
{
    if (!walk_sets(trace, pass, profile, NULL, NULL, NULL))
        return false;
    profile->hot = id_map_sorted(&profile->spots, &profile->arena, hotter_first);
    if (!profile->hot)
        return kdebug_fail_memory(&pass->source);
    profile->hot_count = profile->spots.count;
    profile->pid = best_fitting_process(profile, &pass->decoder.images);
    link_tree(profile);
    return true;
}

const struct kdebug_image *cpu_profile_image(const struct cpu_profile *profile, const tks_kdebug *pass,
                                             uint64_t address)
{
    return plausible_image(&pass->decoder.images, profile->pid, address);
}

struct kdebug_place cpu_profile_place(const struct cpu_profile *profile, const tks_kdebug *pass, uint64_t address)
{
    return kdebug_place_of(pass->namer, cpu_profile_image(profile, pass, address), address);
}

void cpu_profile_free(struct cpu_profile *profile)
{
    id_map_free(&profile->spots);
    map_free(&profile->paths);
    free(profile->nodes.items);
    arena_free(&profile->arena);
}
