/* Reading a request, and remembering what it worked out. */
#include "base/text.h"
#include "query/session.h"

static const double MAX_NUMBER = 1e18;

double json_to_number(const json_t *value, double otherwise)
{
    return json_is_number(value) ? MAX(MIN(json_number_value(value), MAX_NUMBER), -MAX_NUMBER) : otherwise;
}

size_t json_to_index(const json_t *value, size_t otherwise)
{
    double number = json_to_number(value, -1);
    return number < 0 ? otherwise : (size_t)number;
}

const struct model_track *json_to_track(const json_t *value, const struct model *model)
{
    size_t id = json_to_index(value, SIZE_MAX);
    return id < model->tracks.count ? model->tracks.items[id] : NULL;
}

double request_number(const struct request *request, const char *name, double otherwise)
{
    return json_to_number(json_object_get(request->members, name), otherwise);
}

size_t request_index(const struct request *request, const char *name, size_t otherwise)
{
    return json_to_index(json_object_get(request->members, name), otherwise);
}

const char *request_text(const struct request *request, const char *name)
{
    const char *text = json_string_value(json_object_get(request->members, name));
    return text ? text : "";
}

bool request_flag(const struct request *request, const char *name)
{
    return json_is_true(json_object_get(request->members, name));
}

const struct model_track *request_track(const struct request *request)
{
    return json_to_track(json_object_get(request->members, "track"), request->model);
}

bool refuse_request(struct request *request)
{
    return fail(request->error, TKS_ERROR_ARGUMENT, "the request \"%s\" names something that does not exist",
                request_text(request, "query"));
}

void memo_forget(struct memo *memo)
{
    free(memo->key);
    free(memo->value.items);
    *memo = (struct memo){0};
}

bool memo_holds(struct request *request, struct memo *memo, const char *key)
{
    if (memo->key && memo->revision == request->model->revision && text_equal(memo->key, key))
        return true;
    memo_forget(memo);
    memo->key = strdup(key);
    memo->revision = request->model->revision;
    return false;
}
