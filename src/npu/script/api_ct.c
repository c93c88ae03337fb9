/* The public calls of aie_script.h. */
#include "tickscope/aie_script.h"

#include "base/text.h"
#include "npu/script/compile.h"
#include "npu/setup/counter_file.h"
#include "npu/setup/ct_write.h"
#include "npu/setup/ini.h"
#include "os/atomic_file.h"
#include "os/folder.h"

struct call {
    tks_aie_source source;
    struct aie_elf elf;
    struct warnings warnings;
    struct arena arena;
    tks_error failure;
};

static bool begin(struct call *call, const tks_aie_source *source)
{
    *call = (struct call){0};
    if (!copy_sized(&call->source, sizeof call->source, source, &call->failure))
        return false;
    return !call->source.elf || (aie_elf_open(&call->elf, input_of_file(call->source.elf), &call->failure) &&
                                 aie_elf_require_kernel(&call->elf, call->source.kernel, &call->failure));
}

static tks_status end(struct call *call, tks_error *error)
{
    if (!warnings_deliver(&call->warnings, call->source.on_warning, call->source.user) &&
        call->failure.status == TKS_OK)
        fail_memory(&call->failure);
    aie_elf_close(&call->elf);
    arena_free(&call->arena);
    return error_hand_over(&call->failure, error);
}

static bool require(struct call *call, bool condition, const char *message)
{
    return condition || fail(&call->failure, TKS_ERROR_ARGUMENT, "%s", message);
}

typedef bool location_fn(void *user, const tks_aie_location *location);

static bool visit_locations(struct call *call, const struct aie_instance *instance, const struct aie_code *code,
                            location_fn *visit)
{
    const struct aie_place **places = aie_code_by_uc(code);
    bool ok = places || fail_memory(&call->failure);
    for (size_t i = 0; ok && i < code->places.count; i++) {
        const struct aie_place *place = places[i];
        tks_aie_location location = {.kernel = instance->kernel,
                                     .instance = instance->name,
                                     .file = place->source ? place->source->path : NULL,
                                     .name = place->name,
                                     .description = place->description,
                                     .uc = place->uc,
                                     .line = place->line,
                                     .page = place->page,
                                     .offset = place->offset,
                                     .id = place->has_id ? (int64_t)place->id : -1};
        ok = visit(call->source.user, &location) || fail_stopped(&call->failure);
    }
    free(places);
    return ok;
}

tks_status tks_aie_locations(const tks_aie_source *source, location_fn *visit, tks_error *error)
{
    struct call call;
    bool ok = begin(&call, source) && require(&call, call.source.elf && visit, "an ELF and a callback are needed");
    for (size_t i = 0; ok && i < call.elf.instances.count; i++) {
        const struct aie_instance *instance = &call.elf.instances.items[i];
        if (!aie_instance_matches(instance, call.source.kernel))
            continue;
        struct aie_code code;
        ok = aie_code_from_elf(&code, &call.elf, instance, AIE_KEEP_TIMESTAMPS, &call.failure) &&
             visit_locations(&call, instance, &code, visit);
        if (ok && code.origin == AIE_FROM_WALK)
            warn(&call.warnings, "NO_DUMP", "%s %s", code.name, aie_code_why_unmapped(&code));
        aie_code_free(&code);
    }
    return end(&call, error);
}

enum { MAX_SCRIPTS_BYTES = 512 << 20 };

struct ct_file {
    const char *label;
    struct out text;
};

struct ct_job {
    tks_aie_ct_options options;
    struct aie_setup setup;
    ARRAY(struct ct_file) files;
    size_t instances; /* that were asked for */
    size_t bytes;
};

static bool choose_counters(struct call *call, struct ct_job *job)
{
    const tks_aie_ct_options *options = &job->options;
    struct aie_geometry geometry = aie_ve2;
    struct aie_settings settings = {0};
    if ((options->ini &&
         !aie_ini_read(input_of_file(options->ini), &settings, &call->arena, &call->warnings, &call->failure)) ||
        (options->counters && !aie_counter_file_read(input_of_file(options->counters), options->dialect, &geometry,
                                                     &job->setup, &call->failure)))
        return false;
    if (job->setup.counters.count > 0)
        return true;
    if (options->dialect == TKS_AIE_DIALECT_PR35)
        warn(&call->warnings, "NOT_SET_UP",
             "a pr35 script only reads its counters; something else must set them up as the metric sets say");
    unsigned columns = options->columns ? options->columns : call->elf.columns;
    if (columns == 0)
        return fail(&call->failure, TKS_ERROR_INPUT, "%s does not say how wide its partition is; give --columns",
                    call->source.elf ? call->source.elf : call->source.csv);
    return aie_settings_apply(&settings, &geometry, columns, &job->setup, &call->warnings, &call->failure);
}

static bool add_file(struct call *call, struct ct_job *job, const struct aie_code *code, const char *label)
{
    struct ct_file file = {.label = label};
    /* The counters come second, so that a program that cannot be traced at all is the first thing said. */
    bool ok = aie_ct_require_places(code, &call->failure) &&
              (job->setup.counters.count || choose_counters(call, job)) &&
              aie_ct_write(code, &job->setup, job->options.dialect, &file.text, &call->warnings, &call->failure) &&
              ((job->bytes += file.text.text.count) <= MAX_SCRIPTS_BYTES ||
               fail(&call->failure, TKS_ERROR_INPUT,
                    "the scripts would pass the limit of %d MiB together; give --kernel", MAX_SCRIPTS_BYTES >> 20)) &&
              (ARRAY_PUSH(&job->files, file) || fail_memory(&call->failure));
    if (!ok)
        out_free(&file.text);
    return ok;
}

static bool add_elf_files(struct call *call, struct ct_job *job)
{
    const struct aie_elf *elf = &call->elf;
    for (size_t i = 0; i < elf->instances.count; i++)
        job->instances += aie_instance_matches(&elf->instances.items[i], call->source.kernel);
    bool ok = true;
    for (size_t i = 0; ok && i < elf->instances.count; i++) {
        const struct aie_instance *instance = &elf->instances.items[i];
        if (!aie_instance_matches(instance, call->source.kernel))
            continue;
        struct aie_code code;
        tks_error why;
        ok = aie_code_from_elf(&code, elf, instance, AIE_KEEP_TIMESTAMPS, &call->failure);
        if (ok && (job->instances > 1 || call->source.csv) && !aie_ct_require_places(&code, &why))
            warn(&call->warnings, "NOT_PROBED", "%s", why.message);
        else if (ok)
            ok = add_file(call, job, &code, job->instances > 1 ? instance->label : "");
        aie_code_free(&code);
    }
    return ok;
}

static bool add_csv_file(struct call *call, struct ct_job *job)
{
    if (!call->source.csv)
        return fail(&call->failure, TKS_ERROR_INPUT, "no instance in %s can be traced", call->source.elf);
    struct aie_code code;
    bool ok = aie_code_from_csv(&code, input_of_file(call->source.csv), &call->warnings, &call->failure);
    code.is_aie4 = aie_elf_is_aie4(&call->elf);
    ok = ok && add_file(call, job, &code, "");
    aie_code_free(&code);
    return ok;
}

static bool save_files(struct call *call, const struct ct_job *job)
{
    const tks_aie_ct_options *options = &job->options;
    struct map names = {0};
    bool ok = !options->folder || folder_create(options->folder, &call->failure);
    for (size_t i = 0; ok && i < job->files.count; i++) {
        const struct ct_file *file = &job->files.items[i];
        const char *name = aie_ct_name(&call->arena, options->dialect, options->slot, options->uid, file->label);
        /* Two labels can differ only in letters that a file name loses. */
        if (name && map_get(&names, name, strlen(name)))
            name = arena_format(&call->arena, "%.*s.%zu.ct", (int)strlen(name) - 3, name, i);
        struct map_entry *entry = name ? map_put(&names, name, strlen(name)) : NULL;
        const char *path = entry && options->folder ? path_join(&call->arena, options->folder, name) : name;
        if (!(ok = (entry && path) || fail_memory(&call->failure)))
            break;
        entry->value = call;
        ok = file_save(path, file->text.text.items, file->text.text.count, &call->failure);
        if (ok && options->on_file)
            options->on_file(call->source.user, path);
    }
    map_free(&names);
    return ok;
}

tks_status tks_aie_write_ct(const tks_aie_source *source, const tks_aie_ct_options *options, tks_error *error)
{
    struct call call;
    struct ct_job job = {0};
    if (begin(&call, source) && copy_sized(&job.options, sizeof job.options, options, &call.failure) &&
        require(&call, call.source.elf || call.source.csv, "an ELF or a CSV file of lines is needed") &&
        require(&call, job.options.dialect <= TKS_AIE_DIALECT_PR35, "there is no such dialect") &&
        add_elf_files(&call, &job) && (job.files.count > 0 || add_csv_file(&call, &job)))
        save_files(&call, &job);
    for (size_t i = 0; i < job.files.count; i++)
        out_free(&job.files.items[i].text);
    free(job.files.items);
    aie_setup_free(&job.setup);
    return end(&call, error);
}

static bool load_script(struct call *call, const char *path, struct aie_script *script)
{
    const tks_aie_source *source = &call->source;
    struct aie_code code = {0};
    bool ok = require(call, path && !source->elf != !source->map, "give a script, and either its ELF or its map") &&
              aie_script_read(script, input_of_file(path), &call->failure) &&
              (source->elf ? aie_script_bind_elf(script, &call->elf, source->kernel, &call->warnings, &call->failure)
                           : aie_code_from_map(&code, input_of_file(source->map), &call->failure) &&
                                 aie_script_bind(script, &code, &call->failure)) &&
              aie_script_check(script, &call->failure);
    aie_code_free(&code);
    return ok;
}

tks_status tks_aie_check(const char *path, const tks_aie_source *source,
                         void (*visit)(void *user, const tks_aie_finding *finding), tks_error *error)
{
    struct call call;
    struct aie_script script = {0};
    if (begin(&call, source) && require(&call, visit, "a callback is needed") && load_script(&call, path, &script))
        for (size_t i = 0; i < script.findings.count; i++)
            visit(call.source.user, &script.findings.items[i]);
    aie_script_free(&script);
    return end(&call, error);
}

tks_status tks_aie_compile(const char *path, const tks_aie_source *source, uint64_t address, const char *output,
                           tks_error *error)
{
    struct call call;
    struct aie_script script = {0};
    struct aie_control_buffer buffer = {0};
    bool ok =
        begin(&call, source) && require(&call, output, "an output file is needed") && load_script(&call, path, &script);
    for (size_t i = 0; ok && i < script.findings.count; i++) {
        const tks_aie_finding *finding = &script.findings.items[i];
        if (finding->severity != TKS_AIE_FATAL)
            warn(&call.warnings, finding->code, "%s:%u: %s; %s", path, finding->line, finding->message,
                 finding->remedy);
    }
    if (ok && aie_script_require_sound(&script, &call.failure) && aie_compile(&script, address, &buffer, &call.failure))
        file_save(output, buffer.words.items, buffer.words.count * sizeof *buffer.words.items, &call.failure);
    aie_control_buffer_free(&buffer);
    aie_script_free(&script);
    return end(&call, error);
}
