/* The public call that writes CT scripts. */
#include "npu/script/api_call.h"
#include "npu/setup/counter_file.h"
#include "npu/setup/ct_write.h"
#include "npu/setup/ini.h"
#include "os/atomic_file.h"
#include "os/folder.h"

enum { MAX_SCRIPTS_BYTES = 512 << 20 };

struct ct_file {
    const char *label;  /* what its name says of the kernel */
    uint32_t inference; /* 0 if it is for all */
    struct out text;
};

struct ct_job {
    tks_aie_ct_options options;
    struct aie_schedule schedule;
    ARRAY(struct ct_file) files;
    size_t instances; /* that were asked for */
    size_t bytes;
};

static bool read_ini(struct aie_call *call, const char *path, struct aie_settings *settings)
{
    settings->ini_folder = path_parent(&call->arena, path);
    if (!settings->ini_folder)
        return fail_memory(&call->failure);
    return aie_ini_read(input_of_file(path), settings, &call->arena, &call->warnings, &call->failure);
}

/* The file may give only the geometry, and then leaves the schedule empty. */
static bool read_counter_file(struct aie_call *call, struct ct_job *job, struct aie_geometry *geometry)
{
    struct aie_setup setup = {0};
    struct input input = input_of_file(job->options.counters);
    bool ok = aie_counter_file_read(input, job->options.dialect, geometry, &setup, &call->failure);
    if (ok && setup.counters.count > 0) {
        if (ARRAY_PUSH(&job->schedule.setups, setup))
            return true;
        ok = fail_memory(&call->failure);
    }
    aie_setup_free(&setup);
    return ok;
}

static bool choose_counters(struct aie_call *call, struct ct_job *job)
{
    const tks_aie_ct_options *options = &job->options;
    struct aie_geometry geometry = aie_ve2;
    struct aie_settings settings = {0};
    if (options->ini && !read_ini(call, options->ini, &settings))
        return false;
    if (options->counters && !read_counter_file(call, job, &geometry))
        return false;
    if (job->schedule.setups.count > 0)
        return true;
    if (options->dialect == TKS_AIE_DIALECT_PR35)
        warn(&call->warnings, "NOT_SET_UP",
             "a pr35 script only reads its counters; something else must set them up as the metric sets say");
    unsigned columns = options->columns ? options->columns : call->elf.columns;
    if (columns == 0)
        return fail(&call->failure, TKS_ERROR_INPUT, "%s does not say how wide its partition is; give --columns",
                    call->source.elf ? call->source.elf : call->source.csv);
    return aie_settings_apply(&settings, &geometry, columns, &job->schedule, &call->warnings, &call->failure);
}

static bool add_file(struct aie_call *call, struct ct_job *job, const struct aie_code *code,
                     const struct aie_setup *setup, struct ct_file file)
{
    if (!file.label || !ARRAY_PUSH(&job->files, file))
        return fail_memory(&call->failure);
    struct out *text = &ARRAY_LAST(&job->files)->text;
    if (!aie_ct_write(code, setup, job->options.dialect, text, &call->warnings, &call->failure))
        return false;
    job->bytes += text->text.count;
    if (job->bytes > MAX_SCRIPTS_BYTES)
        return fail(&call->failure, TKS_ERROR_INPUT,
                    "the scripts would pass the limit of %d MiB together; give --kernel", MAX_SCRIPTS_BYTES >> 20);
    return true;
}

/* `label` sets the instance apart from the others that get scripts; it is "" if there are none. */
static bool add_files(struct aie_call *call, struct ct_job *job, const struct aie_code *code, const char *label)
{
    const struct aie_schedule *schedule = &job->schedule;
    /* The counters come second, so that a program that cannot be traced at all is the first thing said. */
    if (!aie_ct_require_places(code, &call->failure))
        return false;
    if (schedule->setups.count == 0 && !choose_counters(call, job))
        return false;
    if (aie_schedule_is_plain(schedule))
        return add_file(call, job, code, schedule->setups.items, (struct ct_file){.label = label});
    const char *kernel = label[0] ? label : arena_text(&call->arena, code->label, strcspn(code->label, ":"));
    for (uint32_t i = 0; i < schedule->setups.count; i++) {
        const struct aie_setup *setup = &schedule->setups.items[i];
        struct ct_file file = {.label = kernel, .inference = schedule->first + i};
        if (setup->counters.count > 0 && !add_file(call, job, code, setup, file))
            return false;
    }
    return true;
}

/* An instance that cannot be traced is only a warning while another, or the CSV file, may give a script. */
static bool add_instance_file(struct aie_call *call, struct ct_job *job, const struct aie_code *code, const char *label)
{
    bool has_several = job->instances > 1;
    tks_error why;
    if ((has_several || call->source.csv) && !aie_ct_require_places(code, &why)) {
        warn(&call->warnings, "NOT_PROBED", "%s", why.message);
        return true;
    }
    return add_files(call, job, code, has_several ? label : "");
}

static bool add_elf_files(struct aie_call *call, struct ct_job *job)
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
        ok = aie_code_from_elf(&code, elf, instance, AIE_KEEP_TIMESTAMPS, &call->failure);
        ok = ok && add_instance_file(call, job, &code, instance->label);
        aie_code_free(&code);
    }
    return ok;
}

static bool add_csv_file(struct aie_call *call, struct ct_job *job)
{
    if (!call->source.csv)
        return fail(&call->failure, TKS_ERROR_INPUT, "no instance in %s can be traced", call->source.elf);
    struct aie_code code;
    bool ok = aie_code_from_csv(&code, input_of_file(call->source.csv), &call->warnings, &call->failure);
    code.is_aie4 = aie_elf_is_aie4(&call->elf);
    ok = ok && add_files(call, job, &code, "");
    aie_code_free(&code);
    return ok;
}

/* `taken` has the names so far. NULL when memory runs out. */
static const char *choose_path(struct aie_call *call, const struct ct_job *job, size_t index, struct map *taken)
{
    const tks_aie_ct_options *options = &job->options;
    const struct ct_file *file = &job->files.items[index];
    const char *name = file->inference
                           ? aie_ct_inference_name(&call->arena, options->slot, file->label, file->inference, "")
                           : aie_ct_name(&call->arena, options->dialect, options->slot, options->uid, file->label);
    /* Two labels can differ only in letters that a file name loses. */
    if (name && map_get(taken, name, strlen(name)))
        name = arena_format(&call->arena, "%.*s.%zu.ct", (int)(strlen(name) - strlen(".ct")), name, index);
    if (!name)
        return NULL;
    struct map_entry *entry = map_put(taken, name, strlen(name));
    if (!entry)
        return NULL;
    entry->value = taken; /* anything but NULL */
    return options->folder ? path_join(&call->arena, options->folder, name) : name;
}

static bool save_file(struct aie_call *call, const struct ct_job *job, size_t index, struct map *taken)
{
    const char *path = choose_path(call, job, index, taken);
    if (!path)
        return fail_memory(&call->failure);
    const struct out *text = &job->files.items[index].text;
    if (!file_save(path, text->text.items, text->text.count, &call->failure))
        return false;
    if (job->options.on_file)
        job->options.on_file(call->source.user, path);
    return true;
}

static bool save_files(struct aie_call *call, const struct ct_job *job)
{
    if (job->options.folder && !folder_create(job->options.folder, &call->failure))
        return false;
    struct map taken = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < job->files.count; i++)
        ok = save_file(call, job, i, &taken);
    map_free(&taken);
    return ok;
}

/* All scripts are made before the first is saved, so that bad input leaves no file behind. */
static bool write_scripts(struct aie_call *call, struct ct_job *job, const tks_aie_ct_options *options)
{
    if (!copy_sized(&job->options, sizeof job->options, options, &call->failure))
        return false;
    if (!call->source.elf && !call->source.csv)
        return aie_call_refuse(call, "an ELF or a CSV file of lines is needed");
    if (job->options.dialect > TKS_AIE_DIALECT_PR35)
        return aie_call_refuse(call, "there is no such dialect");
    if (!add_elf_files(call, job))
        return false;
    if (job->files.count == 0 && !add_csv_file(call, job))
        return false;
    return save_files(call, job);
}

tks_status tks_aie_write_ct(const tks_aie_source *source, const tks_aie_ct_options *options, tks_error *error)
{
    struct aie_call call;
    struct ct_job job = {0};
    if (aie_call_begin(&call, source))
        write_scripts(&call, &job, options);
    for (size_t i = 0; i < job.files.count; i++)
        out_free(&job.files.items[i].text);
    free(job.files.items);
    aie_schedule_free(&job.schedule);
    return aie_call_end(&call, error);
}
