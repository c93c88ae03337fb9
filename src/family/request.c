#include "family/request.h"

#include "base/text.h"

#include <math.h>

static const double MAX_NUMBER = 1e18;

double bounded_number(double number, double otherwise)
{
    return isnan(number) ? otherwise : MAX(MIN(number, MAX_NUMBER), -MAX_NUMBER);
}

static size_t to_index(double number, size_t otherwise)
{
    double bounded = bounded_number(number, -1);
    return bounded < 0 ? otherwise : (size_t)bounded;
}

static const struct model_track *track_numbered(const struct request *request, size_t id)
{
    const struct model *model = request->model;
    return id < model->tracks.count ? model->tracks.items[id] : NULL;
}

double request_number(const struct request *request, const char *name, double otherwise)
{
    const struct members *members = &request->members;
    return bounded_number(members->reader->number(members->object, name), otherwise);
}

size_t request_index(const struct request *request, const char *name, size_t otherwise)
{
    return to_index(request_number(request, name, NAN), otherwise);
}

const char *request_text(const struct request *request, const char *name)
{
    const struct members *members = &request->members;
    const char *text = members->reader->text(members->object, name);
    return text ? text : "";
}

bool request_flag(const struct request *request, const char *name)
{
    const struct members *members = &request->members;
    return members->reader->is_true(members->object, name);
}

const struct model_track *request_track(const struct request *request)
{
    return track_numbered(request, request_index(request, "track", SIZE_MAX));
}

size_t request_list_length(const struct request *request, const char *name)
{
    const struct members *members = &request->members;
    return members->reader->list_length(members->object, name);
}

size_t request_list_index(const struct request *request, const char *name, size_t place, size_t otherwise)
{
    const struct members *members = &request->members;
    return to_index(members->reader->list_number(members->object, name, place), otherwise);
}

const struct model_track *request_list_track(const struct request *request, const char *name, size_t place)
{
    return track_numbered(request, request_list_index(request, name, place, SIZE_MAX));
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
