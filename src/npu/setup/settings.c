#include "npu/setup/settings.h"

#include "base/text.h"
#include "npu/code/code.h"
#include "npu/setup/choice.h"

#include <strings.h>

enum { LAST_START_INFERENCE = 1000000000 };

const char *const aie_setting_keys[AIE_SETTING_COUNT] = {
    [AIE_RUNTIME_CONFIG] = "Debug.profiling_runtime_config",
    [AIE_INTERFACE_METRICS] = "AIE_dtrace_settings.tile_based_interface_tile_metrics",
    [AIE_CORE_METRICS] = "AIE_dtrace_settings.tile_based_aie_metrics",
    [AIE_MEMORY_TILE_METRICS] = "AIE_dtrace_settings.tile_based_memory_tile_metrics",
    [AIE_INPUT_PORTS] = "AIE_dtrace_settings.memory_tile_input_ports",
    [AIE_CONFLICT_POINTS] = "AIE_dtrace_settings.memory_tile_conflict_points",
    [AIE_PROFILE_RUNS] = "AIE_dtrace_settings.profile_runs",
    [AIE_START_INFERENCE] = "AIE_dtrace_settings.start_inference",
};

/* The tiles of these sets are chosen in other ways, so only the last field of an item counts. */
static const char *set_of(const char *item)
{
    const char *colon = strrchr(item, ':');
    return colon ? colon + 1 : item;
}

/* AMD's runtime asks for func_stalls by itself, so an unknown set must not cost the other counters. */
static bool choose_core(struct aie_chooser *chooser, struct aie_value sets, struct aie_setup *setup)
{
    const char *set = sets.text ? set_of(sets.text) : "off";
    if (strcasecmp(set, "compute_io_bound") == 0)
        return aie_setup_add_compute(setup, chooser->geometry) || fail_memory(chooser->error);
    if (strcasecmp(set, "off") == 0)
        return true;
    if (sets.key == aie_setting_keys[AIE_CORE_METRICS] && strcasecmp(set, "func_stalls") != 0)
        return aie_refuse_item(chooser, sets.key, sets.text, "names an unknown metric set. The sets are ",
                               "compute_io_bound, off");
    warn(chooser->warnings, "SETTING_IGNORED",
         "%s: a script has no metric set \"%s\" for cores, so none is watched. The sets are compute_io_bound, off",
         sets.key, set);
    return true;
}

static void warn_of_no_points(struct aie_chooser *chooser, struct aie_value sets, const char *set,
                              enum aie_setting points)
{
    warn(chooser->warnings, "SETTING_IGNORED", "%s: %s has no effect without %s", sets.key, set,
         strchr(aie_setting_keys[points], '.') + 1);
}

/* Sets `*has_ports` if the sets ask for the input ports. */
static bool read_memory_tile_sets(struct aie_chooser *chooser, const struct aie_choices *choices, struct aie_value sets,
                                  bool *has_ports)
{
    char *list = arena_string(&chooser->arena, sets.text ? sets.text : ""), *rest;
    if (!list)
        return fail_memory(chooser->error);
    for (char *item = strtok_r(list, ";", &rest); item; item = strtok_r(NULL, ";", &rest)) {
        const char *set = set_of(item);
        if (strcasecmp(set, "input_ports") == 0) {
            *has_ports = choices->input_ports.text != NULL;
            if (!*has_ports)
                warn_of_no_points(chooser, sets, set, AIE_INPUT_PORTS);
        } else if (text_holds_any_case(set, "conflict")) {
            if (!choices->conflict_points.text)
                warn_of_no_points(chooser, sets, set, AIE_CONFLICT_POINTS);
        } else if (strcasecmp(set, "off") != 0) {
            warn(chooser->warnings, "SETTING_IGNORED",
                 "%s: a script has no metric set \"%s\" for memory tiles. The sets are input_ports, memory_conflicts, "
                 "off",
                 sets.key, set);
        }
    }
    return true;
}

/* Sets `*ports_are_used` if this inference watches the input ports. */
static bool add_setup(struct aie_chooser *chooser, const struct aie_choices *choices, const struct aie_choice *choice,
                      struct aie_schedule *schedule, bool *ports_are_used)
{
    if (!ARRAY_PUSH(&schedule->setups, (struct aie_setup){0}))
        return fail_memory(chooser->error);
    struct aie_setup *setup = ARRAY_LAST(&schedule->setups);
    if (!aie_choose_interface_tiles(chooser, choice->interface, setup) || !choose_core(chooser, choice->core, setup))
        return false;
    bool has_ports = false;
    if (!read_memory_tile_sets(chooser, choices, choice->memory_tile, &has_ports))
        return false;
    *ports_are_used |= has_ports;
    if (has_ports && !aie_choose_input_ports(chooser, choices->input_ports, setup))
        return false;
    return !choices->conflict_points.text || aie_choose_conflicts(chooser, choices->conflict_points, setup);
}

static bool choose_first(struct aie_chooser *chooser, struct aie_value start, struct aie_schedule *schedule)
{
    uint64_t first = 1;
    if (start.text && (!text_to_u64(start.text, &first) || first > LAST_START_INFERENCE))
        return aie_refuse_item(chooser, start.key, start.text, "is no start_inference, which is a whole number from ",
                               "1 to 1000000000");
    if (first == 0)
        warn(chooser->warnings, "SETTING_IGNORED", "%s: inferences count from 1, so start_inference 0 is taken as 1",
             start.key);
    schedule->first = (uint32_t)MAX(first, 1);
    return true;
}

static void warn_of_overridden(struct aie_chooser *chooser, const struct aie_choice *single)
{
    const struct aie_value values[] = {single->interface, single->core, single->memory_tile};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if (values[i].text)
            warn(chooser->warnings, "SETTING_IGNORED",
                 "%s: \"%s\" has no effect, since profile_runs names the sets of each inference", values[i].key,
                 values[i].text);
}

static bool require_counters(struct aie_chooser *chooser, const struct aie_schedule *schedule,
                             struct aie_value interface)
{
    for (size_t i = 0; i < schedule->setups.count; i++)
        if (schedule->setups.items[i].counters.count > 0)
            return true;
    if (schedule->ends)
        return fail(chooser->error, TKS_ERROR_INPUT, "no entry of profile_runs has counters to read");
    return aie_refuse_item(chooser, interface.key, interface.text,
                           "leaves no column of the partition with counters to read", "");
}

static bool make_schedule(struct aie_chooser *chooser, struct aie_choices *choices, struct aie_schedule *schedule)
{
    if (!choose_first(chooser, choices->start_inference, schedule))
        return false;
    struct aie_choice single = choices->single;
    if (!single.interface.text)
        single.interface = (struct aie_value){aie_setting_keys[AIE_INTERFACE_METRICS], "all:peak_read_bandwidth"};
    schedule->ends = choices->runs.count > 0;
    if (schedule->ends)
        warn_of_overridden(chooser, &choices->single);
    else if (!ARRAY_PUSH(&choices->runs, single))
        return fail_memory(chooser->error);
    bool ports_are_used = false;
    for (size_t i = 0; i < choices->runs.count; i++)
        if (!add_setup(chooser, choices, &choices->runs.items[i], schedule, &ports_are_used))
            return false;
    if (choices->input_ports.text && !ports_are_used)
        warn(chooser->warnings, "SETTING_IGNORED",
             "%s: memory_tile_input_ports has no effect unless the memory tiles have the metric set input_ports",
             choices->input_ports.key);
    return require_counters(chooser, schedule, single.interface);
}

bool aie_settings_apply(const struct aie_settings *settings, const struct aie_geometry *geometry, unsigned columns,
                        struct aie_schedule *schedule, struct warnings *warnings, tks_error *error)
{
    if (columns == 0 || columns > AIE_MAX_COLUMNS)
        return fail(error, TKS_ERROR_INPUT, "a partition has 1 to %d columns, not %u", AIE_MAX_COLUMNS, columns);
    struct aie_chooser chooser = {settings, geometry, columns, .warnings = warnings, .error = error};
    struct aie_choices choices;
    bool ok = aie_read_choices(&chooser, &choices) && make_schedule(&chooser, &choices, schedule);
    free(choices.runs.items);
    arena_free(&chooser.arena);
    return ok;
}

void aie_schedule_free(struct aie_schedule *schedule)
{
    for (size_t i = 0; i < schedule->setups.count; i++)
        aie_setup_free(&schedule->setups.items[i]);
    free(schedule->setups.items);
    *schedule = (struct aie_schedule){0};
}
