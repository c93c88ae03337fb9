#include "npu/events/design/choose.h"

#include "base/text.h"
#include "npu/events/design/naming.h"
#include "npu/events/design/readers.h"
#include "npu/events/problems.h"

enum { MAX_CANDIDATES = 256, MAX_SHIFT = 127 };

struct candidate {
    const char *name;
    struct event_design design;
    int shift;      /* from its columns to those of the packets */
    size_t matched; /* units that sent packets, and that it sets up */
    size_t silent;  /* units that it sets up, and that sent none */
};

/* Software chooses the type of a unit's packets, so the design's word counts before the usual meaning. */
static const struct design_unit *sender_in(const struct event_design *design, int shift, const struct event_unit *unit)
{
    struct event_place place = unit->place;
    if ((int)place.column < shift)
        return NULL;
    place.column = (unsigned)((int)place.column - shift);
    const struct design_unit *usual = design_traced_unit(design, place);
    if (usual && (!usual->has_packet_type || usual->packet_type == unit->packet_type))
        return usual;
    for (place.module = 0; place.module < MODULE_COUNT; place.module++) {
        const struct design_unit *other = design_traced_unit(design, place);
        if (other && other->has_packet_type && other->packet_type == unit->packet_type)
            return other;
    }
    return usual;
}

static size_t count_matches(const struct event_design *design, int shift, const struct event_capture *capture)
{
    size_t count = 0;
    for (size_t i = 0; i < capture->units.count; i++)
        count += sender_in(design, shift, &capture->units.items[i]) != NULL;
    return count;
}

/* Packets name the array's columns, and a design those of its partition. Where several shifts fit, the one nearest
 * to the device's usual shift wins. */
static void fit(struct candidate *candidate, const struct event_capture *capture)
{
    int usual = candidate->design.is_npu1 ? 1 : 0;
    for (int step = 0; step <= 2 * MAX_SHIFT && candidate->matched < capture->units.count; step++) {
        int distance = (step + 1) / 2;
        int shift = step % 2 ? usual + distance : usual - distance;
        size_t matched = count_matches(&candidate->design, shift, capture);
        if (matched > candidate->matched) {
            candidate->matched = matched;
            candidate->shift = shift;
        }
    }
    size_t traced = design_count_traced(&candidate->design);
    candidate->silent = traced - MIN(traced, candidate->matched);
}

static bool have_same_events(const struct candidate *a, const struct candidate *b, const struct event_unit *unit,
                             struct arena *arena)
{
    const struct design_unit *in_a = sender_in(&a->design, a->shift, unit),
                             *in_b = sender_in(&b->design, b->shift, unit);
    for (unsigned slot = 0; slot < EVENT_SLOTS; slot++)
        if (!text_equal(name_slot(in_a, slot, a->design.generation, arena).event,
                        name_slot(in_b, slot, b->design.generation, arena).event))
            return false;
    return true;
}

static bool agree(const struct candidate *a, const struct candidate *b, struct event_capture *capture)
{
    struct arena arena = {0};
    bool is_same = true;
    for (size_t i = 0; is_same && i < capture->units.count; i++)
        is_same = have_same_events(a, b, &capture->units.items[i], &arena);
    capture->arena.failed |= arena.failed;
    arena_free(&arena);
    return is_same;
}

struct choice {
    struct candidate best;
    const char *rival;  /* fits as well, with other events */
    const char *misfit; /* sets up other units only */
    tks_error unusable; /* why the first file that is no design with tracing was left out */
    const char *first_unusable;
};

static void consider(struct choice *choice, struct candidate *candidate, struct event_capture *capture)
{
    struct candidate *best = &choice->best;
    fit(candidate, capture);
    int order = COMPARE(candidate->matched, best->matched);
    if (order == 0)
        order = COMPARE(best->silent, candidate->silent);
    if (candidate->matched == 0) {
        choice->misfit = candidate->name;
    } else if (order > 0) {
        struct candidate worse = *best;
        *best = *candidate;
        *candidate = worse;
        choice->rival = NULL;
    } else if (order == 0 && !choice->rival && !agree(best, candidate, capture)) {
        choice->rival = candidate->name;
    }
}

static bool choose(struct choice *choice, struct event_capture *capture, const struct event_source *source,
                   tks_error *error)
{
    for (size_t i = 0; i < MIN(source->designs.count, (size_t)MAX_CANDIDATES); i++) {
        struct candidate candidate = {.name = source->designs.items[i].name};
        tks_error problem = {0};
        if (design_read(&candidate.design, source->designs.items[i], &problem))
            consider(choice, &candidate, capture);
        design_free(&candidate.design);
        if (problem.status == TKS_ERROR_MEMORY || (problem.status != TKS_OK && source->design_is_given))
            return error_hand_over(&problem, error) == TKS_OK;
        if (choice->unusable.status == TKS_OK && problem.status != TKS_OK) {
            choice->unusable = problem;
            choice->first_unusable = source->designs.items[i].name;
        }
    }
    if (source->design_is_given && choice->misfit)
        return fail(error, TKS_ERROR_INPUT,
                    "%s is not the design of %s: it sets up none of the units that sent packets, such as %s",
                    choice->misfit, capture->name, event_place_name(capture->units.items[0].place).text);
    return true;
}

/* Without a design, `best` is empty, and every slot gets its number. */
static void name_units(struct event_capture *capture, const struct candidate *best, struct place_list *unnamed)
{
    for (struct event_unit *unit = capture->units.items; unit < capture->units.items + capture->units.count; unit++) {
        const struct design_unit *configured = sender_in(&best->design, best->shift, unit);
        for (unsigned slot = 0; slot < EVENT_SLOTS; slot++)
            unit->slots[slot] = name_slot(configured, slot, capture->generation, &capture->arena);
        if (!configured) {
            place_list_add(unnamed, unit->place);
            continue;
        }
        unit->is_configured = true;
        unit->place.module = configured->place.module;
        unit->has_mode = configured->has_mode;
        unit->mode = configured->mode;
    }
}

static int by_place(const void *a, const void *b)
{
    return COMPARE(event_place_key((*(const struct design_unit *const *)a)->place),
                   event_place_key((*(const struct design_unit *const *)b)->place));
}

static void tell_of_silent_units(struct event_capture *capture, struct candidate *best)
{
    struct event_design *design = &best->design;
    for (size_t i = 0; i < capture->units.count; i++) {
        const struct design_unit *sender = sender_in(design, best->shift, &capture->units.items[i]);
        if (sender)
            id_map_remove(&design->units, event_place_key(sender->place));
    }
    const struct design_unit **others =
        (const struct design_unit **)id_map_sorted(&design->units, &design->arena, by_place);
    capture->arena.failed |= design->arena.failed;
    struct place_list silent = {0};
    for (size_t i = 0; others && i < design->units.count; i++) {
        struct event_place place = others[i]->place;
        place.column = (unsigned)MAX((int)place.column + best->shift, 0);
        if (design_unit_is_traced(others[i]))
            place_list_add(&silent, place);
    }
    if (silent.count > 0)
        add_problem(capture, PROBLEM_SILENT_UNIT, "No packet came from %s, which %s sets up.",
                    place_list_text(capture, &silent), best->name);
}

static bool name_depends_on_generation(enum event_module module, uint8_t number)
{
    const char *assumed = event_name(GENERATION_AIE2, module, number);
    enum event_generation first = module == MODULE_MEMORY_TILE ? GENERATION_AIE2 : GENERATION_AIE1;
    for (enum event_generation other = first; other <= GENERATION_AIE2PS; other++) {
        const char *name = event_name(other, module, number);
        if (name && !(assumed && text_equal(assumed, name)))
            return true;
    }
    return false;
}

/* Most events of a core have the same numbers in all generations, and those of a DMA do not. */
static bool names_depend_on_generation(const struct event_capture *capture, const struct candidate *best)
{
    for (size_t i = 0; i < capture->units.count; i++) {
        const struct design_unit *unit = sender_in(&best->design, best->shift, &capture->units.items[i]);
        for (size_t index = 0; unit && index < EVENT_SLOTS; index++) {
            const struct design_slot *slot = &unit->slots[index];
            if (name_depends_on_generation(slot->is_of_core ? MODULE_CORE : unit->place.module, slot->number))
                return true;
        }
    }
    return false;
}

/* The length is in bytes or in words. A buffer whose zeros were stripped can have any size between the two. */
static bool fills_buffer(const struct event_capture *capture, uint64_t length)
{
    if (capture->unused_bytes > 0 || capture->bytes < length)
        return false;
    return capture->is_full || capture->bytes == length || capture->bytes >= length * sizeof(uint32_t);
}

static void apply(struct event_capture *capture, struct choice *choice)
{
    struct candidate *best = &choice->best;
    capture->design = best->name;
    capture->column_shift = best->shift;
    if (capture->generation == GENERATION_UNKNOWN)
        capture->generation = best->design.generation;
    if (best->design.buffer_length > 0)
        capture->is_full = fills_buffer(capture, best->design.buffer_length);
    struct place_list unnamed = {0};
    name_units(capture, best, &unnamed);
    if (!best->name && choice->misfit)
        add_problem(capture, PROBLEM_NO_DESIGN,
                    "The slots are only numbered: %s sets up none of the units that sent packets.", choice->misfit);
    else if (!best->name && choice->unusable.status != TKS_OK)
        add_problem(capture, PROBLEM_NO_DESIGN, "The slots are only numbered: %s.", choice->unusable.message);
    else if (!best->name)
        add_problem(capture, PROBLEM_NO_DESIGN,
                    "The slots are only numbered: no design lies beside the trace or in its build folder.");
    else if (unnamed.count > 0)
        add_problem(capture, PROBLEM_DESIGN_MISMATCH, "%s does not set up %s, whose slots are only numbered.",
                    best->name, place_list_text(capture, &unnamed));
    if (choice->rival)
        add_problem(capture, PROBLEM_DESIGN_GUESSED,
                    "The names of the slots are a guess: they are those of %s, but %s fits too and has other events.",
                    best->name, choice->rival);
    if (capture->generation == GENERATION_UNKNOWN && names_depend_on_generation(capture, best))
        add_problem(capture, PROBLEM_GENERATION_GUESSED,
                    "The names of the events are a guess: %s does not name the device, so they are those of AIE2.",
                    best->name);
    if (best->name)
        tell_of_silent_units(capture, best);
}

/* False when memory runs out. */
static bool note_consulted(struct event_capture *capture, const struct event_source *source,
                           const struct choice *choice)
{
    const char *failed = choice->misfit ? choice->misfit : choice->first_unusable;
    const char *decisive = choice->best.name ? choice->best.name : failed;
    for (size_t i = 0; i < source->designs.count; i++) {
        struct input design = source->designs.items[i];
        bool was_consulted = design.name == decisive || design.name == choice->rival;
        if (was_consulted && !ARRAY_PUSH(&capture->consulted_designs, design))
            return false;
    }
    return true;
}

bool apply_best_design(struct event_capture *capture, const struct event_source *source, tks_error *error)
{
    struct choice choice = {0};
    bool ok = choose(&choice, capture, source, error);
    if (ok)
        ok = note_consulted(capture, source, &choice) || fail_memory(error);
    if (ok)
        apply(capture, &choice);
    design_free(&choice.best.design);
    return ok;
}
