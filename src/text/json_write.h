/* Writing JSON as it is produced. `key` is NULL inside an array and at the top. */
#ifndef TEXT_JSON_WRITE_H
#define TEXT_JSON_WRITE_H

#include "base/out.h"

struct json_writer {
    struct out *out;
    unsigned indented_levels; /* containers nested less deeply than this put each member on its own line */
    bool is_for_people;       /* invisible characters become U+FFFD; otherwise they are kept, as escapes */
    unsigned depth;
    bool needs_comma;
};

void jw_object(struct json_writer *json, const char *key);
void jw_end_object(struct json_writer *json);
void jw_array(struct json_writer *json, const char *key);
void jw_end_array(struct json_writer *json);

/* NULL gives null. Invalid UTF-8 gives U+FFFD. */
void jw_string(struct json_writer *json, const char *key, const char *text);
void jw_strings(struct json_writer *json, const char *key, const char *const *texts, size_t count);
void jw_u64(struct json_writer *json, const char *key, uint64_t value);
void jw_i64(struct json_writer *json, const char *key, int64_t value);
/* null for a negative number. */
void jw_known(struct json_writer *json, const char *key, int64_t number);
/* 12 significant digits. JSON has no NaN or infinity, so those give null. */
void jw_double(struct json_writer *json, const char *key, double value);
void jw_bool(struct json_writer *json, const char *key, bool value);

#endif
