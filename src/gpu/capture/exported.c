#include "gpu/capture/exported.h"

#include "os/folder.h"
#include "text/json_read.h"

void att_exported_describe(struct json_writer *json, const tks_gpu_dispatch *dispatch)
{
    jw_u64(json, "dispatch", dispatch->number);
    jw_u64(json, "agent", dispatch->agent);
    jw_u64(json, "input_bytes", dispatch->bytes);
    jw_bool(json, "synthetic", dispatch->synthetic);
}

static enum json_verdict visit(void *user, const struct json_item *item, tks_error *error)
{
    (void)error;
    tks_gpu_dispatch *dispatch = user;
    if (item->kind == JSON_IS_INTEGER && json_at(item, "dispatch"))
        dispatch->number = (uint64_t)item->integer;
    if (item->kind == JSON_IS_INTEGER && json_at(item, "agent"))
        dispatch->agent = (uint64_t)item->integer;
    if (item->kind == JSON_IS_INTEGER && json_at(item, "input_bytes"))
        dispatch->bytes = (uint64_t)item->integer;
    if (item->kind == JSON_IS_BOOL && json_at(item, "synthetic"))
        dispatch->synthetic = item->integer;
    return JSON_GO_ON;
}

bool att_exported_find(const char *folder, struct arena *arena, const char **marker)
{
    const char *path = path_join(arena, folder, EXPORT_MARKER_NAME);
    *marker = path && path_is_readable(path) ? path : NULL;
    return path != NULL;
}

void att_exported_read(const char *marker, tks_gpu_dispatch *dispatch, struct warnings *warnings)
{
    tks_error error;
    if (!json_read(input_of_file(marker), 0, visit, dispatch, &error))
        warn(warnings, error.status == TKS_ERROR_INPUT ? "DAMAGED" : "UNREADABLE", "%s", error.message);
}
