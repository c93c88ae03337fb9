/* The names of the events that some options select, without a trace. */
#include "apple/events/selection.h"
#include "os/text_input.h"

static bool add_codes_file(struct kdebug_codes *codes, const char *path, tks_error *error)
{
    size_t size;
    char *text = input_read_text(input_of_file(path), KDEBUG_MAX_CODES_FILE, &size, error);
    if (!text)
        return false;
    struct kdebug_codes_read read;
    bool ok = kdebug_codes_add_names(codes, text, size, NAME_FROM_USER, &read);
    free(text);
    if (!ok)
        return fail_memory(error);
    return read.names > 0 || fail(error, TKS_ERROR_INPUT, "%s names no event", path);
}

static bool list(struct kdebug_codes *codes, const tks_kdebug_options *options, tks_kdebug_name_fn *take, void *user,
                 tks_error *error)
{
    bool has_classes = options->class_count + options->subclass_count > 0;
    if (!kdebug_codes_init(codes, options->all || kdebug_has_choice(options) || !has_classes))
        return fail_memory(error);
    if (options->codes && !add_codes_file(codes, options->codes, error))
        return false;
    struct kdebug_selection selection = {0};
    if (!kdebug_selection_init(&selection, options, codes, &codes->arena, error))
        return false;
    size_t count;
    const struct kdebug_named *names = kdebug_codes_list(codes, &codes->arena, &count);
    if (!names)
        return fail_memory(error);
    for (const struct kdebug_named *event = names; event < names + count; event++) {
        if (selection.has_classes && !(kdebug_shows_id(&selection, event->id) && kdebug_is_printed(codes, event->id)))
            continue;
        if (!take(user, event->id, event->name))
            return fail_stopped(error);
    }
    return true;
}

tks_status tks_kdebug_list_events(const tks_kdebug_options *given, tks_kdebug_name_fn *take, void *user,
                                  tks_error *error)
{
    tks_error failure = {0};
    tks_kdebug_options options;
    struct kdebug_codes codes = {0};
    if (!take)
        fail(&failure, TKS_ERROR_ARGUMENT, "no function was given");
    else if (copy_sized(&options, sizeof options, given, &failure))
        list(&codes, &options, take, user, &failure);
    kdebug_codes_free(&codes);
    return error_hand_over(&failure, error);
}
