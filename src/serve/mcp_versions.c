#include "serve/mcp_versions.h"

#include "base/text.h"

/* Newest first. */
static const struct mcp_version versions[] = {
    {.name = "2026-07-28", .is_stateless = true, .has_errors_without_id = true},
    {.name = "2025-11-25", .has_errors_without_id = true},
    {.name = "2025-06-18"},
    {.name = "2025-03-26", .has_batches = true},
    {.name = "2024-11-05"},
};

const struct mcp_version *mcp_version_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        if (text_equal(name, versions[i].name))
            return &versions[i];
    return NULL;
}

const struct mcp_version *mcp_version_for_session(const char *wanted)
{
    const struct mcp_version *version = wanted ? mcp_version_named(wanted) : NULL;
    if (version && !version->is_stateless)
        return version;
    version = versions;
    while (version->is_stateless)
        version++;
    return version;
}

void mcp_write_versions(struct json_writer *json, const char *key)
{
    jw_array(json, key);
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        jw_string(json, NULL, versions[i].name);
    jw_end_array(json);
}
