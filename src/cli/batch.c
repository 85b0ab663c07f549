/* yoke batch */
#include "cli/batch.h"

#include "cli/signals.h"

#include <string.h>

static yk_status check(const cli_settings *settings)
{
    if (settings->operands.count > 1)
        return YK_FAIL(YK_EINVAL, "batch takes one list of jobs, but was also given '%s'",
                       settings->operands.items[1]);
    if (settings->jobs > CLI_SEATS)
        return YK_FAIL(YK_EINVAL, "--jobs takes 1 to %d", CLI_SEATS);
    return YK_OK;
}

yk_status cli_job_parse(cli_job *job)
{
    const size_t skipped = job->word_count && !strcmp(job->words[0], "yoke");
    char **words = job->words + skipped;
    const size_t count = job->word_count - skipped;
    cli_naming naming;
    YK_TRY(cli_find_command(words, count, &naming));
    if (!naming.command || (naming.command->bit & ~(unsigned)(CLI_JOBS | CLI_GRAPH)))
        return YK_FAIL(YK_EINVAL,
                       "'%s' is not a job; give kmeans, knn, dedup, similar, bayes, mlp, slide, "
                       "predict or run",
                       naming.name);
    for (size_t i = 0; i < count; i++) {
        if (words[i][0] && !words[i][strspn(words[i], "<>|&;")] &&
            strcmp(words[i - 1], "--delimiter") != 0)
            return YK_FAIL(YK_EINVAL, "'%s' needs a shell, and there is none; name a file with -o",
                           words[i]);
    }
    return cli_parse(naming.command, words + naming.words, count - naming.words, &job->settings);
}

static yk_status prepare(const cli_jobs *jobs, cli_job *job, const cli_settings *batch)
{
    cli_settings *settings = &job->settings;
    const yk_status parsed = cli_job_parse(job);
    if (parsed != YK_OK) {
        cli_job_guess_outputs(job);
        return parsed;
    }
    if (settings->help)
        return YK_FAIL(YK_EINVAL, "--help does no work; run 'yoke %s --help' by itself",
                       settings->command->name);
    if (settings->dot || settings->schema || settings->check)
        return YK_FAIL(YK_EINVAL, "--dot, --schema and --check do no work; run them by themselves");
    YK_TRY(cli_job_claim_files(jobs, job, batch));
    if (settings->runtime_option)
        return YK_FAIL(YK_EINVAL, "%s applies to all jobs; give it to 'yoke batch' itself",
                       settings->runtime_option);
    bool has_output = batch->json;
    for (cli_role role = 0; role < CLI_ROLES; role++)
        has_output |= settings->outputs[role] != NULL;
    for (size_t i = 0; i < job->use_count; i++)
        has_output |= job->uses[i].written;
    if (!has_output)
        return YK_FAIL(YK_EINVAL, "its result has nowhere to go; name a file with -o, or give "
                                  "--json to 'yoke batch' itself");
    settings->json = true; /* which keeps the result from standard output */
    settings->quiet |= batch->quiet;
    settings->keep_formulas |= batch->keep_formulas;
    return YK_OK;
}

static void report_job(cli_json *json, const cli_job *job)
{
    static const char *const states[] = {
        [CLI_JOB_DONE] = "done", [CLI_JOB_FAILED] = "failed", [CLI_JOB_SKIPPED] = "skipped"};
    const bool summed_up = job->state == CLI_JOB_DONE && job->summary && job->summary[0];
    cli_json_open(json, NULL, '{');
    cli_json_text(json, "name", job->name);
    cli_json_text(json, "status", states[job->state]);
    cli_json_integer(json, "attempts", job->attempts);
    cli_json_text(json, "error", job->error);
    if (cli_cluster()) {
        cli_json_open(json, "device_seconds", '[');
        for (int rank = 0; rank < yk_cluster_size(cli_cluster()); rank++)
            cli_json_number(json, NULL, job->allocated ? job->allocated[rank] : 0);
        cli_json_close(json, ']');
    }
    cli_json_insert(json, "summary", summed_up ? job->summary : "null");
    cli_json_close(json, '}');
}

static yk_status report(cli_run *run, const cli_jobs *jobs)
{
    const cli_job *first_failed = NULL;
    int64_t done = 0;
    for (const cli_job *job = jobs->at; job < jobs->at + jobs->count; job++) {
        done += job->state == CLI_JOB_DONE;
        if (job->state != CLI_JOB_DONE && !first_failed)
            first_failed = job;
    }
    const cli_words all = cli_count((int64_t)jobs->count, "job");
    CLI_SAY(run, "Finished %s of %s in %s", cli_number(done).text, all.text, cli_elapsed(run).text);
    if (cli_report_runtime(run)) {
        cli_json_open(&run->json, "jobs", '[');
        for (size_t i = 0; i < jobs->count; i++)
            report_job(&run->json, &jobs->at[i]);
        cli_json_close(&run->json, ']');
    }
    if (!first_failed)
        return YK_OK;
    return YK_FAIL(YK_EFAILED, "%s of %s did not finish; the first is '%s'",
                   cli_number((int64_t)jobs->count - done).text, all.text, first_failed->name);
}

static yk_status lead(cli_run *run, yk_channel *orders, cli_broker *broker)
{
    cli_jobs jobs;
    yk_status status = cli_jobs_read(run->settings->operands.items[0], &jobs);
    if (status == YK_OK) {
        for (cli_job *job = jobs.at; job < jobs.at + jobs.count; job++) {
            if (prepare(&jobs, job, run->settings) != YK_OK)
                cli_job_fail(run, job, CLI_JOB_FAILED);
        }
        status = cli_jobs_start_saving(run, &jobs);
    }
    if (status == YK_OK) {
        run->saved_jobs = jobs.journal ? &jobs : NULL;
        cli_jobs_run(run, &jobs, orders, broker);
        run->saved_jobs = NULL;
        status = report(run, &jobs);
    }
    cli_jobs_end_saving(&jobs);
    cli_jobs_release(&jobs);
    return status;
}

static yk_status run_batch(cli_run *run)
{
    yk_channel *orders;
    YK_TRY(cli_orders_open(run, &orders));
    cli_broker *broker;
    yk_status status = cli_broker_open(run, &broker);
    if (status == YK_OK)
        status = cli_leads() ? lead(run, orders, broker) : cli_orders_follow(run, orders, broker);
    cli_broker_close(broker);
    cli_orders_close(orders);
    return status;
}

const cli_command cli_batch = {
    .name = "batch",
    .bit = CLI_BATCH,
    .usage = "JOBS.json",
    .operands = {"a list of jobs"},
    .summary = "run several jobs under one budget",
    .description = "Runs several jobs at once, on the same threads and under one budget, and gives "
                   "GPUs to the jobs that gain most. JOBS.json lists their command lines. A job "
                   "that reads an earlier one's output waits for it. If a job fails, the others go "
                   "on, and the exit code is 1.",
    .examples =
        "# where jobs.json holds:\n"
        "#   [\"kmeans a.npy -k 100 -o labels.npy\",\n"
        "#    {\"name\": \"similar\", \"command\": \"knn search b.npy -k 5 -o near.npy\"}]\n"
        "yoke batch jobs.json --memory 4G\n"
        "# with each job's summary, and a page that shows who ran where\n"
        "yoke batch jobs.json --json --report batch.html\n",
    .check = check,
    .run = run_batch,
};
