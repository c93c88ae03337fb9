#include "npu/setup/run_log.h"

#include "text/json_cursor.h"
#include "text/json_write.h"
#include "text/time_text.h"

#include <ctype.h>
#include <stdio.h>
#include <time.h>

static const char *const event_names[] = {"create", "start", "wait", "end"};

struct aie_time_text aie_time_now(void)
{
    struct aie_time_text now = {{0}};
    struct timespec clock;
    struct tm local;
    if (clock_gettime(CLOCK_REALTIME, &clock) == 0 && localtime_r(&clock.tv_sec, &local)) {
        size_t length = strftime(now.text, sizeof now.text, "%Y-%m-%d_%H-%M-%S", &local);
        snprintf(now.text + length, sizeof now.text - length, "-%06u", (unsigned)(clock.tv_nsec / 1000) % 1000000);
    }
    return now;
}

int64_t aie_time_parse(const char *text)
{
    static const char pattern[] = "0000-00-00_00-00-00-000000";
    int64_t fields[7] = {0};
    for (size_t i = 0, field = 0; pattern[i]; i++) {
        if (pattern[i] == '0' ? !isdigit((unsigned char)text[i]) : text[i] != pattern[i])
            return -1;
        if (pattern[i] == '0')
            fields[field] = fields[field] * 10 + (text[i] - '0');
        else
            field++;
    }
    int64_t days = day_number(fields[0], fields[1], fields[2]);
    return (((days * 24 + fields[3]) * 60 + fields[4]) * 60 + fields[5]) * 1000000 + fields[6];
}

void aie_log_write(struct out *out, const struct aie_log_entry *entry)
{
    struct json_writer json = {.out = out};
    jw_object(&json, NULL);
    jw_string(&json, "event", event_names[entry->event]);
    jw_string(&json, "time", entry->time.text);
    jw_u64(&json, "slot", entry->slot);
    if (entry->event != AIE_LOG_END)
        jw_u64(&json, "uid", entry->uid);
    if (entry->kernel)
        jw_string(&json, "kernel", entry->kernel);
    if (entry->script)
        jw_string(&json, "ct", entry->script);
    if (entry->event == AIE_LOG_WAIT)
        jw_u64(&json, "ert_state", entry->ert_state);
    jw_end_object(&json);
    out_char(out, '\n');
}

tks_status aie_log_parse(const char *line, struct aie_log_entry *entry, struct arena *arena)
{
    struct json_cursor json = {.at = line, .end = line + strlen(line)};
    *entry = (struct aie_log_entry){.event = AIE_LOG_OTHER};
    JC_EACH(&json, "{}")
    {
        struct json_span key = jc_key(&json);
        uint32_t *number = span_is(key, "slot")        ? &entry->slot
                           : span_is(key, "uid")       ? &entry->uid
                           : span_is(key, "ert_state") ? &entry->ert_state
                                                       : NULL;
        if (number) {
            *number = (uint32_t)jc_number(&json, UINT32_MAX);
        } else if (span_is(key, "event")) {
            struct json_span name = jc_string(&json);
            for (entry->event = 0; entry->event < AIE_LOG_OTHER && !span_is(name, event_names[entry->event]);)
                entry->event++;
        } else if (span_is(key, "time")) {
            struct json_span time = jc_string(&json);
            memcpy(entry->time.text, time.text, MIN(time.length, sizeof entry->time.text - 1));
        } else if (span_is(key, "kernel") || span_is(key, "ct")) {
            const char **text = span_is(key, "ct") ? &entry->script : &entry->kernel;
            *text = span_copy(jc_string(&json), arena);
            if (!*text)
                return TKS_ERROR_MEMORY;
        } else {
            jc_skip(&json);
        }
    }
    bool is_whole = jc_finish(&json) && (entry->event == AIE_LOG_OTHER || aie_time_parse(entry->time.text) >= 0);
    return is_whole ? TKS_OK : TKS_ERROR_INPUT;
}
