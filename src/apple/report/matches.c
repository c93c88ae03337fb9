#include "apple/report/matches.h"

#include "base/text.h"
#include "os/regex_syntax.h"

/* Patterns that were written for pykdebugparser use \d, which POSIX would take for a plain d. */
static void write_as_posix(struct out *out, const char *pattern)
{
    bool in_brackets = false;
    for (const char *at = pattern; *at; at++) {
        if (text_starts(at, "\\d")) {
            out_text(out, in_brackets ? "0-9" : "[0-9]");
            at++;
        } else if (text_starts(at, "\\D") && !in_brackets) {
            out_text(out, "[^0-9]");
            at++;
        } else if (at[0] == '\\' && at[1] && !in_brackets) {
            out_bytes(out, at, 2);
            at++;
        } else {
            in_brackets = *at == '[' || (in_brackets && *at != ']');
            out_char(out, *at);
        }
    }
}

static bool compile(regex_t *pattern, const tks_kdebug_match *match, tks_error *error)
{
    struct out posix = {0};
    write_as_posix(&posix, match->text);
    int flags = REGEX_SYNTAX | REG_NOSUB | (match->ignores_case ? REG_ICASE : 0);
    int problem = out_string(&posix) ? regcomp(pattern, out_string(&posix), flags) : REG_ESPACE;
    out_free(&posix);
    if (problem == 0)
        return true;
    if (problem == REG_ESPACE)
        return fail_memory(error);
    char reason[200];
    regerror(problem, pattern, reason, sizeof reason);
    return fail(error, TKS_ERROR_ARGUMENT, "\"%s\" is no POSIX extended regular expression: %s", match->text, reason);
}

bool kdebug_matches_init(struct kdebug_matches *matches, const tks_kdebug_match *list, size_t count, tks_error *error)
{
    if (count == 0)
        return true;
    *matches = (struct kdebug_matches){.list = list, .count = count, .patterns = calloc(count, sizeof(regex_t))};
    if (!matches->patterns)
        return fail_memory(error);
    for (const tks_kdebug_match *match = list; match < list + count; match++) {
        if (!match->text || (unsigned)match->kind > TKS_KDEBUG_REGEX)
            return fail(error, TKS_ERROR_ARGUMENT, "a match has no text, or is of an unknown kind");
        if (match->kind != TKS_KDEBUG_REGEX)
            continue;
        if (!compile(&matches->patterns[matches->pattern_count], match, error))
            return false;
        matches->pattern_count++;
    }
    return true;
}

bool kdebug_matches_keep(const struct kdebug_matches *matches, const char *line)
{
    for (const tks_kdebug_match *match = matches->list; match < matches->list + matches->count; match++) {
        if (match->kind == TKS_KDEBUG_REGEX)
            continue;
        bool holds = match->ignores_case ? text_holds_any_case(line, match->text) : strstr(line, match->text) != NULL;
        if (holds != (match->kind == TKS_KDEBUG_HOLDS))
            return false;
    }
    for (size_t i = 0; i < matches->pattern_count; i++)
        if (regexec(&matches->patterns[i], line, 0, NULL, 0) == 0)
            return true;
    return matches->pattern_count == 0;
}

void kdebug_matches_free(struct kdebug_matches *matches)
{
    for (size_t i = 0; i < matches->pattern_count; i++)
        regfree(&matches->patterns[i]);
    free(matches->patterns);
    out_free(&matches->line);
}
