#include "npu/setup/ini.h"

#include "base/map.h"
#include "base/text.h"
#include "os/text_input.h"
#include "text/csv_read.h"

#include <ctype.h>
#include <strings.h>

#define DROPS_FILE "so XRT ignores the whole file"
#define OUR_SECTION "AIE_dtrace_settings."

enum { MAX_INI_BYTES = 1 << 20, MAX_SECTION_NAME = 255 };

/* IS_JSON is any value that may hold braces, and has no comment before the last one. */
enum value_type { IS_FLAG, IS_TEXT, IS_LIST, IS_JSON, IS_UNUSED };

struct known_key {
    const char *name;
    enum value_type type;
};

static const enum value_type setting_types[AIE_SETTING_COUNT] = {
    [AIE_RUNTIME_CONFIG] = IS_JSON,      [AIE_INTERFACE_METRICS] = IS_LIST, [AIE_CORE_METRICS] = IS_LIST,
    [AIE_MEMORY_TILE_METRICS] = IS_LIST, [AIE_INPUT_PORTS] = IS_JSON,       [AIE_CONFLICT_POINTS] = IS_JSON,
    [AIE_PROFILE_RUNS] = IS_JSON,        [AIE_START_INFERENCE] = IS_JSON,
};

/* Those that have no say in what a script reads. */
static const struct known_key other_keys[] = {
    {AIE_KEY_ENABLE, IS_FLAG},
    {AIE_KEY_ONE_PARTITION, IS_FLAG},
    {AIE_KEY_INSTANCE, IS_TEXT},
    {OUR_SECTION "configure_aie_hardware", IS_FLAG},
    {OUR_SECTION "graph_based_interface_tile_metrics", IS_UNUSED},
    {OUR_SECTION "interval_us", IS_UNUSED},
    {"Debug.xdp_mode", IS_TEXT},
    {"Debug.dtrace_control_file_path", IS_TEXT},
    {"Debug.dtrace_output_json_format", IS_FLAG},
    {"Debug.dtrace_coalesce_result", IS_FLAG},
    {"Debug.dtrace_coalesce_result_memory_mb", IS_TEXT},
    {"Debug.dtrace_log_level", IS_TEXT},
};

struct reader {
    const char *input_name, *section;
    size_t line;
    struct map seen; /* sections and keys */
    struct aie_settings *settings;
    struct arena *arena;
    struct warnings *warnings;
};

#define MISREAD(reader, format, ...)                                                                                   \
    warn((reader)->warnings, "INI_MISREAD", "%s:%zu: " format, (reader)->input_name, (reader)->line, __VA_ARGS__)

static bool note_name(struct reader *reader, const char *what, const char *name)
{
    struct map_entry *entry = name ? map_put(&reader->seen, name, strlen(name)) : NULL;
    if (!entry)
        return false;
    if (entry->value)
        MISREAD(reader, "the %s %s is repeated, " DROPS_FILE "; keep one", what, name);
    entry->value = reader;
    return true;
}

/* In a list, a semicolon also separates items. It starts a comment if it has prose after it, or a space before it and
 * no item after it. */
static bool starts_comment(const char *value, const char *at, enum value_type type)
{
    bool after_space = at > value && isspace((unsigned char)at[-1]);
    if (text_starts(at, "//"))
        return after_space;
    if (*at != '#' && *at != ';')
        return false;
    if (*at == '#' || type != IS_LIST)
        return after_space || type != IS_TEXT;
    const char *word = at + 1 + strspn(at + 1, " \t");
    size_t length = strncasecmp(word, "all", 3) == 0 ? 3 : strspn(word, "0123456789");
    if (!*word || word[length + strspn(word + length, " \t")] == ':')
        return false;
    return after_space || isspace((unsigned char)word[strcspn(word, " \t;:")]);
}

static char *plain_value(struct reader *reader, const struct known_key *key, char *value)
{
    char *closer = key->type == IS_JSON ? strrchr(value, '}') : value[0] == '"' ? strchr(value + 1, '"') : NULL;
    for (char *at = closer ? closer : value; *at; at++) {
        if (starts_comment(value, at, key->type)) {
            MISREAD(reader, "XRT takes the comment \"%s\" as part of the value of %s; put it on a line of its own", at,
                    key->name);
            *at = '\0';
            break;
        }
    }
    value = text_trim(value);
    size_t length = strlen(value);
    if (length < 2 || value[0] != value[length - 1] || !strchr("\"'", value[0]))
        return value;
    if (value[0] == '\'' || key->type == IS_FLAG)
        MISREAD(reader, "XRT takes the quotes as part of the value of %s; remove them", key->name);
    value[length - 1] = '\0';
    return value + 1;
}

static void check_flag(struct reader *reader, const char *name, const char *value)
{
    static const char *const no[] = {"false", "0", "no", "off", ""};
    bool understood = text_equal(value, "true") || text_equal(value, "1");
    for (size_t i = 0; i < COUNT_OF(no); i++)
        understood |= strcasecmp(value, no[i]) == 0;
    if (!understood)
        MISREAD(reader, "XRT does not take %s=%s as true; write `true`", name, value);
}

enum { KEY_COUNT = AIE_SETTING_COUNT + COUNT_OF(other_keys) };

/* The settings come first. */
static struct known_key key_at(size_t index)
{
    if (index < AIE_SETTING_COUNT)
        return (struct known_key){aie_setting_keys[index], setting_types[index]};
    return other_keys[index - AIE_SETTING_COUNT];
}

/* KEY_COUNT if there is none. */
static size_t find_key(struct reader *reader, const char *name, const char *short_name)
{
    bool is_ours = strncasecmp(name, OUR_SECTION, strlen(OUR_SECTION)) == 0;
    /* AIE_profile_settings and others have keys of the same names for plugins of their own. */
    bool is_anothers = !is_ours && text_ends_any_case(reader->section, "_settings");
    for (size_t i = 0; i < KEY_COUNT; i++) {
        const char *known = key_at(i).name;
        if (strcasecmp(name, known) == 0) {
            if (!text_equal(name, known))
                MISREAD(reader, "XRT ignores %s, since letter case matters; write %s", name, known);
            return i;
        }
        if (strcasecmp(short_name, strchr(known, '.') + 1) == 0 && !is_anothers) {
            MISREAD(reader, "%s has no effect in this section; the setting is %s", short_name, known);
            return KEY_COUNT;
        }
    }
    if (is_ours)
        warn(reader->warnings, "INI_UNKNOWN_KEY", "%s:%zu: there is no setting %s", reader->input_name, reader->line,
             name);
    return KEY_COUNT;
}

static bool read_key(struct reader *reader, const char *short_name, char *value)
{
    const char *name = arena_format(reader->arena, "%s%s%s", reader->section, *reader->section ? "." : "", short_name);
    if (!note_name(reader, "key", name))
        return false;
    size_t index = find_key(reader, name, short_name);
    if (index == KEY_COUNT)
        return true;
    struct known_key key = key_at(index);
    value = arena_string(reader->arena, plain_value(reader, &key, value));
    if (!value)
        return false;
    if (key.type == IS_FLAG)
        check_flag(reader, key.name, value);
    else if (key.type == IS_UNUSED)
        warn(reader->warnings, "INI_UNKNOWN_KEY", "%s:%zu: %s has no effect", reader->input_name, reader->line, name);
    else if (index < AIE_SETTING_COUNT)
        reader->settings->values[index] = value;
    return true;
}

static bool read_line(struct reader *reader, char *line)
{
    if (!*line || *line == ';' || *line == '#')
        return true;
    char *mark = strchr(line, *line == '[' ? ']' : '=');
    if (!mark || mark == line) {
        MISREAD(reader, "\"%s\" is neither [section] nor key=value, " DROPS_FILE, line);
        return true;
    }
    *mark = '\0';
    if (*line != '[')
        return read_key(reader, text_trim(line), text_trim(mark + 1));
    line = text_trim(line + 1);
    line[strnlen(line, MAX_SECTION_NAME)] = '\0'; /* each key's name repeats it */
    reader->section = line;
    return note_name(reader, "section", arena_format(reader->arena, "[%s]", reader->section));
}

static bool read_lines(struct reader *reader, char *text)
{
    char *line;
    while ((line = csv_next_line(&text))) {
        if (!read_line(reader, text_trim(line)))
            return false;
        reader->line++;
    }
    return true;
}

bool aie_ini_read(struct input input, struct aie_settings *settings, struct arena *arena, struct warnings *warnings,
                  tks_error *error)
{
    bool had_mark;
    char *text = input_read_lines(input, MAX_INI_BYTES, &had_mark, error);
    if (!text)
        return false;
    struct reader reader = {
        .input_name = input.name, .section = "", .line = 1, .settings = settings, .arena = arena, .warnings = warnings};
    if (had_mark)
        MISREAD(&reader, "the file has a byte-order mark or is UTF-16, %s; save it as plain UTF-8", DROPS_FILE);
    if (strchr(text, '\r') && !strchr(text, '\n'))
        MISREAD(&reader, "lines end in %s alone, so XRT sees only one; save the file with LF or CRLF", "CR");
    bool ok = read_lines(&reader, text) || fail_memory(error);
    if (ok && reader.seen.count == 0)
        warn(warnings, "INI_EMPTY", "%s has no settings, so the default metric set is used", input.name);
    map_free(&reader.seen);
    free(text);
    return ok;
}
