#include "gpu/capture/file_name.h"

#include "base/array.h"
#include "base/text.h"
#include "os/unpack.h"

#include <ctype.h>

enum { MAX_NAME_BYTES = 1024 };

/* In a pattern, '*' is the prefix, '~' the tag, and '#' with a letter a number: Agent, Dispatch, Engine, Object id,
 * siMd, sLot or seQuence. The first pattern that matches decides. */
static const struct {
    const char *pattern;
    enum att_file_kind kind;
    bool prefix_names_process;
} patterns[] = {
    {"*_#a_shader_engine_#e_#d.att", ATT_STREAM_FILE, true},
    {"#a_shader_engine_#e_#d.att", ATT_STREAM_FILE, true},
    {"*shader_engine_#e_#d.att", ATT_STREAM_FILE, false},
    {"*shader_engine_#e~", ATT_STREAM_FILE, false},
    {"*_se#e.att", ATT_STREAM_FILE, false}, /* rocprofv2 */
    {"*.att", ATT_STREAM_FILE, false},
    {"*_gfx~_code_object_id_#o.out", ATT_OBJECT_FILE, true},
    {"*_#o.out", ATT_OBJECT_FILE, false},
    {"*.hsaco", ATT_OBJECT_FILE, false},
    {"*.co", ATT_OBJECT_FILE, false},
    {"*.out", ATT_OBJECT_FILE, false},
    {"*_results.db", ATT_RESULTS_DB, true},
    {"*_results.json", ATT_RESULTS_JSON, true},
    {"*pc_sampling_host_trap.csv", ATT_PC_SAMPLES_CSV, false},
    {"*pc_sampling_stochastic.csv", ATT_PC_SAMPLES_CSV, false},
    {"stats_ui_output~.csv", ATT_STATS_CSV, false},
    {"code.json", ATT_CODE_JSON, false},
    {"filenames.json", ATT_FILENAMES_JSON, false},
    {"occupancy.json", ATT_OCCUPANCY_JSON, false},
    {"realtime.json", ATT_REALTIME_JSON, false},
    {"se#e_sm#m_sl#l_wv#q.json", ATT_WAVE_JSON, false},
    {"se#e_perfcounter.json", ATT_COUNTERS_JSON, false},
    {"other_simd_se#e_#q.json", ATT_OTHER_SIMD_JSON, false},
    {"shaderdata_#e_#q.json", ATT_SHADER_DATA_JSON, false},
};

static uint64_t *number_field(struct att_name *parsed, char letter)
{
    uint64_t *const fields[] = {&parsed->agent, &parsed->dispatch, &parsed->engine,  &parsed->object_id,
                                &parsed->simd,  &parsed->slot,     &parsed->sequence};
    static const char letters[] = "adeomlq";
    return fields[strchr(letters, letter) - letters];
}

/* Wildcards take as much as they can, so names are read from the right: a prefix may hold anything. */
static bool match(const char *pattern, const char *name, const char *start, struct att_name *parsed)
{
    while (*pattern && !strchr("*~", *pattern)) {
        if (*pattern == '#') {
            size_t digits = strspn(name, "0123456789");
            if (digits == 0 || digits > 19)
                return false;
            *number_field(parsed, pattern[1]) = strtoull(name, NULL, 10);
            name += digits;
            pattern += 2;
        } else if (*pattern++ != tolower((unsigned char)*name++)) {
            return false;
        }
    }
    if (!*pattern)
        return !*name;
    for (size_t taken = strlen(name) + 1; taken-- > 0;) {
        if (!match(pattern + 1, name + taken, start, parsed))
            continue;
        if (*pattern == '*') {
            parsed->prefix_length = (size_t)(name + taken - start);
        } else {
            parsed->tag = name;
            parsed->tag_length = strlen(name);
        }
        return true;
    }
    return false;
}

void att_parse_decoded_name(const char *name, struct att_name *parsed)
{
    struct att_name found = {0};
    if (match("*agent_#a_dispatch_#d~", name, name, &found)) {
        parsed->agent = found.agent;
        parsed->dispatch = found.dispatch;
    }
}

static struct att_name parse_whole_name(const char *name)
{
    bool is_stream = text_ends_any_case(name, ".att");
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        struct att_name parsed = {patterns[i].kind, .prefix_names_process = patterns[i].prefix_names_process,
                                  .tag = ""};
        if ((parsed.kind == ATT_STREAM_FILE) != is_stream || !match(patterns[i].pattern, name, name, &parsed))
            continue;
        if (parsed.kind == ATT_STATS_CSV)
            att_parse_decoded_name(name, &parsed);
        return parsed;
    }
    return (struct att_name){.tag = ""};
}

size_t att_stem_length(const char *name)
{
    struct att_name parsed = {.tag = name};
    return match("*shader_engine_#e~", name, name, &parsed) ? (size_t)(parsed.tag - name) + strcspn(parsed.tag, ".")
                                                            : 0;
}

size_t att_numbered_length(const char *name)
{
    struct att_name parsed = {.tag = name};
    if (match("*shader_engine_#e_#d~", name, name, &parsed) || match("*agent_#a_dispatch_#d~", name, name, &parsed))
        return (size_t)(parsed.tag - name);
    return 0;
}

struct att_name att_parse_name(const char *name)
{
    char unpacked[MAX_NAME_BYTES] = "";
    size_t length = unpacked_name_length(name);
    if (!name[length] || length >= sizeof unpacked)
        return parse_whole_name(name);
    struct att_name parsed = parse_whole_name(memcpy(unpacked, name, length));
    parsed.tag = parsed.tag_length ? name + (parsed.tag - unpacked) : "";
    return parsed.kind == ATT_STREAM_FILE || parsed.kind == ATT_OBJECT_FILE ? parsed : (struct att_name){.tag = ""};
}
