#include "gpu/capture/portable.h"

#include "base/text.h"
#include "os/folder.h"

/* No message has it, since they are cleaned. */
static const char root_mark = '\1';
/* More than any message has, and few enough that a text cannot grow much. */
enum { MAX_MARKS = 8 };

/* Frames, functions and dispatches are numbered in the order of their rows: frames from 1, with 0 for none. */
const struct att_row_layout att_row_layouts[ATT_ROW_KINDS] = {
    /* The original was a file; picks were applied. */
    [ATT_ROW_TRACE] = {"trace", "nn"},
    /* Folder, process, full process, agent, name. */
    [ATT_ROW_RANK] = {"rank", "tttnt"},
    /* Code, message. It is of the latest dispatch's code, or before the first of the whole trace. */
    [ATT_ROW_WARNING] = {"warning", "tp"},
    /* Name. */
    [ATT_ROW_GIVEN_LISTING] = {"given_listing", "p"},
    /* File, line plus 1, function, caller. */
    [ATT_ROW_FRAME] = {"frame", "tntn"},
    /* Address, size, text, frame. */
    [ATT_ROW_INSTRUCTION] = {"instruction", "nntn"},
    /* Code object, symbol. It takes the instructions since the last function. */
    [ATT_ROW_FUNCTION] = {"function", "nt"},
    /* Number, agent, process, path, form as it was found, bytes, synthetic, rank, has unpicked engines, has a
     * ui_output folder. */
    [ATT_ROW_DISPATCH] = {"dispatch", "nntpnnnnnn"},
    /* The members of struct att_recorder. */
    [ATT_ROW_CONTAINER] = {"container", "tt"},
    /* Name, stored size, engine, made header, omits instructions. */
    [ATT_ROW_STREAM] = {"stream", "pnnnn"},
    /* Name and size of a file of a ui_output folder. */
    [ATT_ROW_PART] = {"part", "pn"},
    /* The number of a picked engine of a ui_output folder. */
    [ATT_ROW_ENGINE] = {"engine", "n"},
    /* Kind, name. */
    [ATT_ROW_OWN_LISTING] = {"own_listing", "np"},
    /* Chip, GPU node, load guessed, code missing. */
    [ATT_ROW_CODE] = {"code", "tnnn"},
    /* Name. */
    [ATT_ROW_CODE_FILE] = {"code_file", "p"},
    /* Function, chip, whether it has resources, and the members of struct amdgpu_resources. */
    [ATT_ROW_ORIGIN] = {"origin", "ntnnnnnnnnnnn"},
    /* These start with a question's manner, code object and address. Then a function; a name; or a load's id, address,
     * size, and whether it is guessed or from results. */
    [ATT_ROW_PLACE] = {"place", "nnnn"},
    [ATT_ROW_KERNEL_NAME] = {"kernel_name", "nnnt"},
    [ATT_ROW_LOAD] = {"load", "nnnnnnnn"},
};

bool att_portable_find_index(struct arena *arena, const char *path, const char **index)
{
    const char *inside = path_join(arena, path, ATT_PORTABLE_INDEX);
    *index = inside && path_is_folder(path) && path_is_readable(inside) ? inside : NULL;
    return inside != NULL;
}

const char *att_portable_dispatch_folder(struct arena *arena, const char *copy, size_t dispatch)
{
    const char *name = arena_format(arena, "dispatch_%zu", dispatch);
    return name ? path_join(arena, copy, name) : NULL;
}

const char *att_portable_file(struct arena *arena, const char *copy, size_t dispatch, size_t file)
{
    const char *folder = att_portable_dispatch_folder(arena, copy, dispatch);
    return folder ? arena_format(arena, "%s/file_%zu", folder, file) : NULL;
}

const char *att_portable_own_listing(struct arena *arena, const char *copy, size_t dispatch, size_t kind)
{
    const char *folder = att_portable_dispatch_folder(arena, copy, dispatch);
    return folder ? arena_format(arena, "%s/listing_%zu", folder, kind) : NULL;
}

const char *att_portable_given_listing(struct arena *arena, const char *copy)
{
    return path_join(arena, copy, "listing");
}

const char *att_portable_root(struct arena *arena, const char *path, bool was_file)
{
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    const char *trimmed = arena_text(arena, path, length);
    return trimmed && was_file ? path_parent(arena, trimmed) : trimmed;
}

/* A root without a slash could also be a word of the sentence. */
static bool starts_with_root(const char *text, const char *root, bool is_whole_text)
{
    if (!text_starts(text, root) || text_equal(root, "/"))
        return false;
    char next = text[strlen(root)];
    if (next == '/' || (next == '\0' && is_whole_text))
        return true;
    return strchr(root, '/') && (next == '\0' || strchr(" :,;.", next));
}

void att_portable_hide_root(struct out *out, const char *text, const char *root)
{
    unsigned marks = 0;
    for (const char *at = text; *at;) {
        bool starts_word = at == text || at[-1] == ' ';
        if (starts_word && marks < MAX_MARKS && starts_with_root(at, root, at == text)) {
            out_char(out, root_mark);
            marks++;
            at += strlen(root);
        } else {
            out_char(out, (char)(*at == root_mark ? '?' : *at));
            at++;
        }
    }
}

void att_portable_restore_root(struct out *out, const char *text, const char *root)
{
    unsigned marks = 0;
    for (const char *at = text; *at; at++) {
        if (*at == root_mark && marks++ < MAX_MARKS)
            out_text(out, root);
        else
            out_char(out, *at);
    }
}
