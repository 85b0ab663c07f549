/* The real actuators, their journal and their lock, on a sysfs tree and the NVML double. */
#include "rig.h"

#include "base/checksum.h"
#include "power/journal.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define JOURNAL "run/yoke/" CARD_0 ".journal"
#define MAX_FREQ(policy) CPUFREQ "policy" #policy "/scaling_max_freq"

static yk_grip *take(yk_part *part)
{
    yk_grip *grip = NULL;
    assert_ok(yk_grip_take(part, &grip));
    return grip;
}

static void add_everything(void)
{
    nvml_card_set(0, "power_limit 320");
    sysroot_add_amdgpu();
    sysroot_add_cpu();
}

static void assert_lowered(bool lowered)
{
    assert_exactly(nvml_card_get(0, "locked_clock"), lowered ? 900 : 0);
    assert_exactly(nvml_card_get(0, "power_limit"), lowered ? 210 : 320);
    assert_exactly(sysroot_number(AMDGPU "power1_cap"), lowered ? 150e6 : 200e6);
    assert_exactly(sysroot_number(MAX_FREQ(0)), lowered ? 1500000 : 3000000);
    assert_exactly(sysroot_number(MAX_FREQ(1)), lowered ? 1500000 : 3000000);
    assert_int_equal(sysroot_has(JOURNAL), lowered);
    assert_int_equal(sysroot_has("run/yoke/cpu.journal"), lowered);
}

static void on_signal(int number)
{
    yk_grips_abandon(); /* NOLINT(*-signal-handler,cert-sig30-c): it is made for this */
    signal(number, SIG_DFL);
    raise(number);
}

/* A child that lowers everything, and keeps at it until it has SIGUSR1, on which it exits. */
static pid_t start_holder(void)
{
    int ready[2];
    char byte;
    assert_int_equal(pipe(ready), 0);
    fflush(NULL);
    const pid_t child = fork();
    if (child) {
        close(ready[1]);
        assert_int_equal(read(ready[0], &byte, 1), 1);
        close(ready[0]);
        assert_lowered(true);
        return child;
    }
    sigset_t leave;
    sigemptyset(&leave);
    sigaddset(&leave, SIGUSR1);
    sigprocmask(SIG_BLOCK, &leave, NULL);
    signal(SIGTERM, on_signal);
    alarm(60);
    static yk_grip *nvidia, *amd, *cpu;
    if (yk_machine_open(&rig_machine) || yk_grip_take(rig_gpu(CARD_0), &nvidia) ||
        yk_grip_take(rig_gpu(AMD_PLACE), &amd) || yk_grip_take(rig_cpu(), &cpu) ||
        yk_grip_set(nvidia, YK_KNOB_CLOCK, 900) || yk_grip_set(nvidia, YK_KNOB_POWER, 210) ||
        yk_grip_set(amd, YK_KNOB_POWER, 150) || yk_grip_set(cpu, YK_KNOB_CLOCK, 1500) ||
        write(ready[1], "", 1) != 1)
        _exit(1);
    while (sigtimedwait(&leave, NULL, &(struct timespec){.tv_nsec = 1000000}) < 0)
        (void)yk_grip_set(nvidia, YK_KNOB_CLOCK, 900);
    exit(0);
}

static void end(pid_t child, int number)
{
    assert_int_equal(kill(child, number), 0);
    assert_int_equal(waitpid(child, NULL, 0), child);
}

static void note(void *said, bool well, const char *text)
{
    const yk_path before = *(yk_path *)said;
    *(yk_path *)said = yk_path_of("%s%s: %s\n", before.text, well ? "note" : "warning", text);
}

/* With NULL, it must say nothing. */
static void assert_recovery_says(const char *words)
{
    yk_path said = {""};
    yk_grips_recover(note, &said);
    if (words ? !strstr(said.text, words) : *said.text)
        fail_msg("recovery said \"%s\"", said.text);
}

static void nvml_is_set_to_its_own_steps_and_never_above_what_was_found(void **state)
{
    nvml_card_set(0, "power_limit 280.5");
    yk_grip *grip = take(rig_gpu(CARD_0));
    const yk_notches *clocks = yk_grip_notches(grip, YK_KNOB_CLOCK);
    assert_int_equal(clocks->count, 101);
    assert_exactly(clocks->values[0], 300);
    assert_exactly(clocks->values[100], 1800);
    assert_exactly(nvml_card_get(0, "sets"), 0);
    const double asked[] = {1000, 5, 5000}, locked[] = {990, 300, 0},
                 capped[] = {280.5, 100, 280.5};
    for (int i = 0; i < 3; i++) {
        assert_ok(yk_grip_set(grip, YK_KNOB_CLOCK, asked[i]));
        assert_ok(yk_grip_set(grip, YK_KNOB_POWER, asked[i]));
        assert_exactly(nvml_card_get(0, "locked_clock"), locked[i]);
        assert_exactly(nvml_card_get(0, "power_limit"), capped[i]);
    }
    assert_ok(yk_grip_set(grip, YK_KNOB_POWER, 200.9));
    assert_exactly(nvml_card_get(0, "power_limit"), 200);
    assert_ok(yk_grip_release(grip));
    assert_exactly(nvml_card_get(0, "power_limit"), 280.5);
    assert_false(sysroot_has(JOURNAL));
}

static void many_clocks_are_thinned(void **state)
{
    nvml_card_set(0, "clock_step 3");
    yk_grip *grip = take(rig_gpu(CARD_0));
    const yk_notches *clocks = yk_grip_notches(grip, YK_KNOB_CLOCK);
    assert_exactly(clocks->values[0], 300);
    assert_exactly(clocks->values[clocks->count - 1], 1800);
    for (int i = 1; i < clocks->count; i++)
        assert_near(clocks->values[i] - clocks->values[i - 1], 15, 12);
    assert_ok(yk_grip_release(grip));
}

static void each_cpufreq_policy_keeps_its_own_range_and_table(void **state)
{
    sysroot_add_cpu();
    sysroot_write(MAX_FREQ(1), "2200000\n");
    sysroot_write(CPUFREQ "policy1/scaling_available_frequencies", "3000000 2200000 1500000 \n");
    sysroot_write(CPUFREQ "policy1/scaling_min_freq", "1500000\n");
    yk_grip *grip = take(rig_cpu());
    assert_int_equal(yk_grip_notches(grip, YK_KNOB_POWER)->count, 0);
    assert_fails(yk_grip_set(grip, YK_KNOB_POWER, 50), YK_EUNSUPPORTED, "no power cap");
    const double asked[] = {2550, 2000, 900}, second[] = {2200000, 1500000, 1500000};
    for (int i = 0; i < 3; i++) {
        assert_ok(yk_grip_set(grip, YK_KNOB_CLOCK, asked[i]));
        assert_exactly(sysroot_number(MAX_FREQ(0)), i ? 1000 * asked[i] : 2500000);
        assert_exactly(sysroot_number(MAX_FREQ(1)), second[i]);
    }
    assert_ok(yk_grip_restore(grip));
    assert_exactly(sysroot_number(MAX_FREQ(0)), 3000000);
    assert_exactly(sysroot_number(MAX_FREQ(1)), 2200000);
    assert_ok(yk_grip_release(grip));
}

static void what_has_no_knob_is_refused_and_leaves_no_file(void **state)
{
    yk_grip *grip;
    assert_fails(yk_grip_take(rig_cpu(), &grip), YK_EUNSUPPORTED, "no clock or power cap");
    assert_fails(yk_grip_take(rig_gpu(CARD_0), &grip), YK_EUNSUPPORTED, "no clock or power cap");
    assert_false(sysroot_has("run"));
}

static void a_lack_of_rights_leaves_no_journal(void **state)
{
    add_everything();
    nvml_card_set(0, "fail_set 4");
    yk_grip *grip = take(rig_gpu(CARD_0));
    assert_fails(yk_grip_set(grip, YK_KNOB_CLOCK, 900), YK_EUNSUPPORTED, "run as root");
    nvml_card_set(0, "fail_set 3");
    assert_fails(yk_grip_set(grip, YK_KNOB_POWER, 200), YK_EUNSUPPORTED, "cannot set the power");
    assert_false(sysroot_has(JOURNAL));
    assert_ok(yk_grip_release(grip));
}

static void sysfs_without_rights_is_refused_at_once(void **state)
{
    sysroot_add_cpu();
    assert_int_equal(chmod(sysroot_path(MAX_FREQ(1)).text, 0444), 0);
    rig_drop_rights();
    yk_grip *grip;
    assert_fails(yk_grip_take(rig_cpu(), &grip), YK_EUNSUPPORTED, "Permission denied");
}

static void nothing_is_set_that_cannot_be_journalled(void **state)
{
    nvml_card_set(0, "");
    yk_grip *grip = take(rig_gpu(CARD_0));
    assert_int_equal(mkdir(sysroot_path(JOURNAL ".new").text, 0700), 0);
    assert_fails(yk_grip_set(grip, YK_KNOB_CLOCK, 900), YK_EIO, "cannot create");
    assert_ok(yk_grip_release(grip));
    assert_exactly(nvml_card_get(0, "sets"), 0);
}

static void a_lock_that_is_there_already_is_kept(void **state)
{
    nvml_card_set(0, "locked_clock 1200");
    yk_grip *grip = take(rig_gpu(CARD_0));
    assert_fails(yk_grip_set(grip, YK_KNOB_CLOCK, 900), YK_EUNSUPPORTED, "set already");
    assert_ok(yk_grip_set(grip, YK_KNOB_POWER, 150));
    assert_ok(yk_grip_release(grip));
    assert_exactly(nvml_card_get(0, "locked_clock"), 1200);
}

static void a_knob_that_someone_else_turns_is_given_up(void **state)
{
    nvml_card_set(0, "");
    yk_grip *grip = take(rig_gpu(CARD_0));
    assert_ok(yk_grip_set(grip, YK_KNOB_POWER, 250));
    assert_ok(yk_grip_set(grip, YK_KNOB_CLOCK, 900));
    nvml_card_set(0, "power_limit 270\nlocked_clock 1200");
    assert_fails(yk_grip_set(grip, YK_KNOB_POWER, 240), YK_EUNSUPPORTED, "something else");
    assert_ok(yk_grip_release(grip));
    assert_exactly(nvml_card_get(0, "power_limit"), 270);
    assert_exactly(nvml_card_get(0, "locked_clock"), 1200);
    assert_false(sysroot_has(JOURNAL));
}

static void what_someone_sets_before_the_first_change_is_kept(void **state)
{
    add_everything();
    yk_grip *card = take(rig_gpu(CARD_0)), *cpu = take(rig_cpu());
    nvml_card_set(0, "locked_clock 1200");
    sysroot_write(MAX_FREQ(1), "2000000\n");
    assert_fails(yk_grip_set(card, YK_KNOB_CLOCK, 900), YK_EUNSUPPORTED, "something else");
    assert_fails(yk_grip_set(cpu, YK_KNOB_CLOCK, 2500), YK_EUNSUPPORTED, "something else");
    assert_ok(yk_grip_release(card));
    assert_ok(yk_grip_release(cpu));
    assert_exactly(nvml_card_get(0, "sets"), 0);
    assert_exactly(sysroot_number(MAX_FREQ(1)), 2000000);
}

static void a_lock_that_was_lifted_is_not_lifted_again(void **state)
{
    nvml_card_set(0, "");
    yk_grip *grip = take(rig_gpu(CARD_0));
    assert_ok(yk_grip_set(grip, YK_KNOB_CLOCK, 900));
    assert_ok(yk_grip_set(grip, YK_KNOB_CLOCK, 1800));
    nvml_card_set(0, "locked_clock 1200");
    assert_ok(yk_grip_release(grip));
    assert_exactly(nvml_card_get(0, "locked_clock"), 1200);
}

static void a_passing_limit_of_the_kernels_does_not_lose_the_old_clock(void **state)
{
    sysroot_add_cpu();
    yk_grip *grip = take(rig_cpu());
    assert_ok(yk_grip_set(grip, YK_KNOB_CLOCK, 2000));
    sysroot_write(MAX_FREQ(0), "1000000\n");
    assert_ok(yk_grip_release(grip));
    assert_exactly(sysroot_number(MAX_FREQ(0)), 1000000);
    sysroot_write(MAX_FREQ(0), "2000000\n");
    assert_recovery_says("note: cpu: restored");
    assert_exactly(sysroot_number(MAX_FREQ(0)), 3000000);
}

static void a_lock_that_is_slow_to_show_is_still_lifted(void **state)
{
    nvml_card_set(0, "");
    yk_grip *grip = take(rig_gpu(CARD_0));
    assert_ok(yk_grip_set(grip, YK_KNOB_CLOCK, 1500));
    nvml_card_set(0, "shown_clock 1500");
    for (int clock = 1200; clock >= 600; clock -= 300)
        assert_ok(yk_grip_set(grip, YK_KNOB_CLOCK, clock));
    assert_exactly(nvml_card_get(0, "locked_clock"), 600);
    assert_ok(yk_grip_release(grip));
    assert_exactly(nvml_card_get(0, "locked_clock"), 0);
}

/* The kernel applies scaling_max_freq from a work queue. Here it does so at the third reading. */
static struct {
    int64_t asked, shown;
    int readings;
} late;

static int list_late(yk_part *part, yk_dial *dial)
{
    *dial = (yk_dial){.name = "policy0", .unit = 1, .low = 800, .high = 3000, .slack = 1};
    return 1;
}

static yk_status examine_late(yk_part *part, const yk_dial *dial, yk_notches *notches)
{
    yk_notches_add(notches, 1000);
    yk_notches_add(notches, 2000);
    return YK_OK;
}

static yk_status get_late(yk_part *part, const yk_dial *dial, int64_t *value)
{
    *value = late.shown = ++late.readings < 3 ? late.shown : late.asked;
    return YK_OK;
}

static yk_status put_late(yk_part *part, const yk_dial *dial, int64_t value)
{
    late.asked = value;
    late.readings = 0;
    return YK_OK;
}

static void a_ceiling_that_is_slow_to_show_is_still_put_back(void **state)
{
    static const yk_source source = {
        .list = list_late, .examine = examine_late, .get = get_late, .put = put_late};
    yk_part *part = yk_part_create(&source, yk_sysroot(), "cpu", 0);
    late.asked = late.shown = 3000;
    yk_grip *grip = take(part);
    assert_ok(yk_grip_set(grip, YK_KNOB_CLOCK, 2000));
    assert_ok(yk_grip_set(grip, YK_KNOB_CLOCK, 1000));
    assert_ok(yk_grip_release(grip));
    assert_int_equal(late.asked, 3000);
    yk_part_destroy(part);
}

static void a_lost_gpu_keeps_its_journal_until_it_is_back(void **state)
{
    nvml_card_set(0, "");
    yk_grip *grip = take(rig_gpu(CARD_0));
    assert_ok(yk_grip_set(grip, YK_KNOB_POWER, 200));
    nvml_card_set(0, "lost 1");
    assert_fails(yk_grip_set(grip, YK_KNOB_POWER, 150), YK_EDEVICE, "lost");
    assert_fails(yk_grip_release(grip), YK_EDEVICE, "The next run tries again");
    assert_recovery_says("the GPU is lost");
    nvml_card_set(0, "lost 0");
    assert_recovery_says("restored");
    assert_exactly(nvml_card_get(0, "power_limit"), 300);
}

static void settings_come_back_on_exit_and_on_a_signal(void **state)
{
    add_everything();
    end(start_holder(), SIGUSR1);
    assert_lowered(false);
    end(start_holder(), SIGTERM);
    assert_lowered(false);
}

static void the_next_run_restores_after_a_kill(void **state)
{
    add_everything();
    end(start_holder(), SIGKILL);
    assert_lowered(true);
    assert_recovery_says("note: the GPU at " CARD_0 ": restored");
    assert_lowered(false);
    assert_recovery_says(NULL);
}

static void a_run_that_takes_over_finds_the_first_settings(void **state)
{
    add_everything();
    end(start_holder(), SIGKILL);
    end(start_holder(), SIGTERM);
    assert_lowered(false);
}

static void a_part_has_one_holder(void **state)
{
    add_everything();
    const pid_t child = start_holder();
    yk_grip *grip;
    assert_fails(yk_grip_take(rig_cpu(), &grip), YK_ERETRY, yk_path_of("process %d ", child).text);
    assert_recovery_says(NULL);
    assert_lowered(true);
    end(child, SIGTERM);

    yk_grip *first = take(rig_cpu());
    assert_fails(yk_grip_take(rig_cpu(), &grip), YK_ERETRY, "in charge");
    assert_ok(yk_grip_release(first));

    const int another_users = open(sysroot_path(CPUFREQ).text, O_RDONLY | O_CLOEXEC);
    assert_int_equal(flock(another_users, LOCK_EX), 0);
    assert_fails(yk_grip_take(rig_cpu(), &grip), YK_ERETRY, "another user");
    close(another_users);
}

static void a_forked_child_restores_nothing(void **state)
{
    nvml_card_set(0, "");
    static yk_grip *grip;
    grip = take(rig_gpu(CARD_0));
    assert_ok(yk_grip_set(grip, YK_KNOB_CLOCK, 900));
    const pid_t child = fork();
    if (!child) {
        yk_grips_abandon();
        _exit(yk_grip_release(grip));
    }
    assert_int_equal(waitpid(child, NULL, 0), child);
    assert_exactly(nvml_card_get(0, "locked_clock"), 900);
    assert_fails(yk_grip_take(rig_gpu(CARD_0), &(yk_grip *){NULL}), YK_ERETRY, "in charge");
    assert_ok(yk_grip_release(grip));
}

#ifndef __SANITIZE_THREAD__
static void a_forked_child_starts_a_keeper_of_its_own(void **state)
{
    add_everything();
    assert_ok(yk_grip_release(take(rig_cpu())));
    end(start_holder(), SIGTERM);
    assert_lowered(false);
}
#endif

/* A claim that is not yet a grip's is unknown to the child's fork handler. */
static void a_child_that_has_the_locks_does_not_keep_them(void **state)
{
    sysroot_add_cpu();
    yk_claim claim;
    assert_ok(yk_claim_take(yk_sysroot(), "cpu", &claim));
    const pid_t child = fork();
    if (!child) {
        sleep(60);
        _exit(0);
    }
    assert_true(child > 0);
    yk_claim_drop(&claim);
    const yk_status again = yk_claim_take(yk_sysroot(), "cpu", &claim);
    end(child, SIGKILL);
    assert_ok(again);
    yk_claim_drop(&claim);
}

/* As a run that died has left it, with the card at 200 W. */
static void leave_journal(const char *title, const char *changes)
{
    const yk_path text = yk_path_of("%s\nboot first-boot\n%s\n", title, changes);
    nvml_card_set(0, "power_limit 200");
    sysroot_write(JOURNAL, "%send %016llx\n", text.text,
                  (unsigned long long)yk_checksum(text.text, strlen(text.text)));
}

#define LEAVE_JOURNAL() leave_journal("yoke settings 1", "power 300000 200000 200000")

static void assert_left_alone(const char *words)
{
    assert_recovery_says(words);
    assert_exactly(nvml_card_get(0, "sets"), 0);
}

static void a_death_between_the_journal_and_the_setting_loses_nothing(void **state)
{
    leave_journal("yoke settings 1", "power 300000 200000 150000");
    assert_recovery_says("restored");
    assert_exactly(nvml_card_get(0, "power_limit"), 300);
}

static void a_setting_that_was_changed_since_stays(void **state)
{
    LEAVE_JOURNAL();
    nvml_card_set(0, "power_limit 250");
    assert_left_alone("its power cap was 300 W before that run, and is now 250 W");
    assert_false(sysroot_has(JOURNAL));
}

static void a_journal_does_not_outlive_a_reboot(void **state)
{
    LEAVE_JOURNAL();
    sysroot_write("proc/sys/kernel/random/boot_id", "second-boot\n");
    assert_left_alone(NULL);
    assert_false(sysroot_has(JOURNAL));
}

static void a_damaged_journal_is_set_aside(void **state)
{
    struct stat status;
    LEAVE_JOURNAL();
    assert_int_equal(stat(sysroot_path(JOURNAL).text, &status), 0);
    for (off_t at = 0; at < status.st_size; at++) {
        LEAVE_JOURNAL();
        assert_int_equal(truncate(sysroot_path(JOURNAL).text, at), 0);
        assert_left_alone("is damaged");
        LEAVE_JOURNAL();
        const int fd = open(sysroot_path(JOURNAL).text, O_WRONLY | O_CLOEXEC);
        assert_int_equal(pwrite(fd, "#", 1, at), 1);
        close(fd);
        assert_left_alone("is damaged");
    }
    assert_true(sysroot_has(JOURNAL ".bad"));
    assert_recovery_says(NULL);
    leave_journal("yoke settings 2", "whatever");
    assert_left_alone("newer Yoke");
    assert_true(sysroot_has(JOURNAL));
}

static void a_journal_that_others_could_write_is_not_obeyed(void **state)
{
    const yk_path path = sysroot_path(JOURNAL), elsewhere = sysroot_path("elsewhere");
    LEAVE_JOURNAL();
    assert_int_equal(chmod(path.text, 0666), 0);
    assert_left_alone("another user");
    LEAVE_JOURNAL();
    assert_int_equal(rename(path.text, elsewhere.text) || symlink(elsewhere.text, path.text), 0);
    assert_left_alone("another user");
    assert_int_equal(link(elsewhere.text, path.text), 0);
    assert_left_alone("another user");
    LEAVE_JOURNAL();
    if (!chown(path.text, geteuid() + 1, 0)) /* which only root can */
        assert_left_alone("another user");

    LEAVE_JOURNAL();
    assert_int_equal(chmod(sysroot_path("run/yoke").text, 0777), 0);
    assert_left_alone("another user could write there");
    yk_grip *grip;
    assert_fails(yk_grip_take(rig_gpu(CARD_0), &grip), YK_EIO, "no place for journals");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        /* A holder starts a thread, which TSan refuses in a child of a process that has several. So
         * these come before this process takes a grip, which the last of them does. */
        RIG_TEST(settings_come_back_on_exit_and_on_a_signal),
        RIG_TEST(the_next_run_restores_after_a_kill),
        RIG_TEST(a_run_that_takes_over_finds_the_first_settings),
        RIG_TEST(a_part_has_one_holder),
        RIG_TEST(nvml_is_set_to_its_own_steps_and_never_above_what_was_found),
        RIG_TEST(many_clocks_are_thinned),
        RIG_TEST(each_cpufreq_policy_keeps_its_own_range_and_table),
        RIG_TEST(what_has_no_knob_is_refused_and_leaves_no_file),
        RIG_TEST(a_lack_of_rights_leaves_no_journal),
        RIG_TEST(sysfs_without_rights_is_refused_at_once),
        RIG_TEST(nothing_is_set_that_cannot_be_journalled),
        RIG_TEST(a_lock_that_is_there_already_is_kept),
        RIG_TEST(a_knob_that_someone_else_turns_is_given_up),
        RIG_TEST(what_someone_sets_before_the_first_change_is_kept),
        RIG_TEST(a_lock_that_was_lifted_is_not_lifted_again),
        RIG_TEST(a_passing_limit_of_the_kernels_does_not_lose_the_old_clock),
        RIG_TEST(a_lock_that_is_slow_to_show_is_still_lifted),
        RIG_TEST(a_ceiling_that_is_slow_to_show_is_still_put_back),
        RIG_TEST(a_lost_gpu_keeps_its_journal_until_it_is_back),
#ifndef __SANITIZE_THREAD__
        RIG_TEST(a_forked_child_starts_a_keeper_of_its_own),
#endif
        RIG_TEST(a_child_that_has_the_locks_does_not_keep_them),
        RIG_TEST(a_forked_child_restores_nothing),
        RIG_TEST(a_death_between_the_journal_and_the_setting_loses_nothing),
        RIG_TEST(a_setting_that_was_changed_since_stays),
        RIG_TEST(a_journal_does_not_outlive_a_reboot),
        RIG_TEST(a_damaged_journal_is_set_aside),
        RIG_TEST(a_journal_that_others_could_write_is_not_obeyed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
