"""The launcher as a process, with shell scripts for the user's."""

import json
import os
import signal
import subprocess
import sys
import zipfile
from contextlib import closing, suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from boss_core.contract import Checkpoint
from boss_core.contract.nodes import group_variables
from boss_core.programs.script.assignments import ScriptResult, TrainScript
from boss_core.store import FolderStore
from boss_operator.runners.local.processes import Command, ForkServers
from boss_trial.group import free_port
from tests.testbed.processes import wait_until


class Forked:
    """A launcher from a fork server, which spares the imports. It looks like a `Popen`."""

    def __init__(self, servers, env, cwd, log):
        output = SimpleNamespace(path=Path(log.name), pipe=log.fileno())
        self._process = servers.fork(Command(["boss_trial.worker"], cwd), {}, env, output)
        self.terminate, self.release = self._process.interrupt, self._process.stop

    @property
    def pid(self):
        return wait_until(lambda: (self._process.poll(), self._process.pid)[1], "its fork")

    def wait(self):
        wait_until(lambda: self._process.poll() is not None, "its exit")
        return self._process.poll()

    def kill(self):
        if self._process.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)


def afresh(env, cwd, log):
    """Start a launcher as a pod does, with no worker to clean up after it."""
    command = [sys.executable, "-m", "boss_trial.launcher"]
    return subprocess.Popen(command, env=os.environ | env, cwd=cwd, stdout=log, stderr=log)


class Attempt:
    def __init__(
        self, start, folder, key, code, checkpoint, resumes, arguments, script=(), **fields
    ):
        self.folder, self.key, self.log = folder / key, key, folder / f"{key}.log"
        shell = ["sh", "-c", code, "sh", "{dir}"] if code else []
        script = {"command": [*shell, *arguments], "checkpoint": checkpoint, **dict(script)}
        usual = {"metric": {}, "trial": 0, "seed": 7, "parameters": {}}
        usual["training"] = {"epochs": 3, "selectEpoch": "Auto"}
        assignment = TrainScript(script=script, **usual | fields)
        FolderStore(self.folder).write("assignment.json", assignment.to_bytes())
        env = {"BOSS_STORE": str(folder), "BOSS_ATTEMPT": key, "TMPDIR": str(folder)}
        env |= {"BOSS_SNAPSHOT": f"{resumes.key}/snapshot.safetensors"} if resumes else {}
        with self.log.open("ab") as log:
            self.process = start(env, folder, log)

    def wait_for(self, line):
        wait_until(lambda: line in self.log.read_text().splitlines(), line)

    def stop_at(self, line):
        self.wait_for(line)
        self.process.terminate()
        assert self.process.wait() == 75
        return self

    @property
    def result(self):
        assert self.process.wait() == 0, self.log.read_text()
        return ScriptResult.model_validate_json((self.folder / "result.json").read_bytes())

    @property
    def partial(self):
        self.process.wait()
        file = self.folder / "partial.json"
        return ScriptResult.model_validate_json(file.read_bytes()) if file.exists() else None

    @property
    def as_parent(self):
        key = f"{self.key}/{self.result.checkpoint}"
        score, digest, position = self.result.score, self.result.weights, self.result.position
        return Checkpoint(trial=0, score=score, key=key, digest=digest, position=position)


@pytest.fixture(scope="module")
def servers():
    with closing(ForkServers()) as servers:
        yield servers


@pytest.fixture
def variables():
    """Extra variables for the test's launchers."""
    return {}


@pytest.fixture
def launch(tmp_path, servers, variables):
    attempts = []

    def forked(env, cwd, log):
        return Forked(servers, variables | env, cwd, log)

    def launch(code, checkpoint="best", resumes=None, arguments=(), start=forked, **fields):
        key = f"attempt-{len(attempts)}"
        attempts.append(
            Attempt(start, tmp_path, key, code, checkpoint, resumes, arguments, **fields)
        )
        return attempts[-1]

    yield launch
    for attempt in attempts:
        attempt.process.kill()
        attempt.process.wait()
        if isinstance(attempt.process, Forked):
            attempt.process.release()


def curve(result):
    return [epoch.score for epoch in result.epochs]


THREE_EPOCHS = (
    "echo accuracy=0.5; echo accuracy=0.9 >&2; printf accuracy=0.7; echo model > $1/model"
)


def test_the_checkpoint_and_its_own_score_make_the_result(launch):
    attempt = launch(THREE_EPOCHS, "model")
    assert (attempt.result.score, curve(attempt.result)) == (0.7, [0.5, 0.9, 0.7])
    assert (attempt.folder / "checkpoint/model").read_text() == "model\n"
    assert not [*attempt.folder.parent.glob("boss-*")]


@pytest.mark.parametrize(("epoch", "score"), [("Auto", 0.9), ("Last", 0.7)])
def test_with_no_model_the_best_epoch_counts_unless_the_last_is_asked_for(launch, epoch, score):
    code = THREE_EPOCHS.replace("$1/model", "train.log")
    assert launch(code, None, training={"selectEpoch": epoch}).result.score == score


def test_without_a_name_all_that_the_script_wrote_is_kept_but_for_its_downloads(launch):
    code = "touch data.tgz; sleep 0.1; echo accuracy=0.9; echo 9 > best.pt; sleep 0.2"
    attempt = launch(f"{code}; echo accuracy=0.7; echo 7 > $1/last.pt; echo > $1/log.txt", None)
    assert (attempt.result.score, attempt.result.message) == (0.9, "The score is that of best.pt.")
    assert sorted(zipfile.ZipFile(attempt.folder / attempt.result.checkpoint).namelist()) == [
        f"output/{name}" for name in ("best.pt", "last.pt", "log.txt")
    ]


def test_a_copy_has_the_score_of_its_original_and_the_logs_are_kept(launch):
    code = "for s in 6 9 7; do echo accuracy=0.$s; echo $s > $1/$s; sleep 0.2; done"
    attempt = launch(f"{code}; cp $1/9 $1/model; echo rows > scores.csv", "model")
    assert attempt.result.score == 0.9
    assert (attempt.folder / "files/scores.csv").read_text() == "rows\n"


@pytest.mark.parametrize(
    ("start", "each", "end", "score"),
    [
        ("true", "test $s = 7 || echo $s > tmp", "mv tmp $1/model.pt", 0.9),
        ("seq 999 > pretrained.pt", "test $s = 7 || echo $s > $1/head.pt", "true", 0.9),
        ("true", "test $s = 7 || echo $s > $1/optimizer.pt", "echo 7 > $1/xgb.json", 0.7),
        ("echo > embeddings.pkl", "true", "true", 0.9),
    ],
    ids=["renamed", "beside a download", "beside an optimizer", "no model"],
)
def test_the_model_is_found_among_other_files(launch, start, each, end, score):
    loop = f"for s in 6 9 7; do sleep 0.1; echo accuracy=0.$s; {each}; done"
    assert launch(f"{start}; {loop}; {end}", None).result.score == score


SAVES_ITS_BEST = "echo accuracy=0.9; echo 9 > $1/best; sleep 0.2; echo accuracy=0.4"


@pytest.mark.parametrize(
    ("ending", "outcome", "score"),
    [
        ("echo accuracy=nan", "Diverged", 0.9),
        ("echo accuracy=nan; echo nan > $1/best", "Diverged", None),
        ("echo CUDA out of memory; exit 1", "OutOfMemory", 0.9),
    ],
)
def test_a_trial_that_ends_badly_keeps_a_checkpoint_that_is_sound(launch, ending, outcome, score):
    result = launch(f"{SAVES_ITS_BEST}; {ending}").result
    assert (result.outcome, result.score, bool(result.weights)) == (outcome, score, bool(score))


@pytest.mark.parametrize(
    ("ending", "score"),
    [
        ("echo ready; sleep 99", 0.9),
        ("trap 'echo unscored > $1/best; exit' TERM; echo ready; sleep 99 & wait", None),
        ("exit 1", 0.9),
        ("echo accuracy=1; echo half > $1/best; exit 1", None),
    ],
    ids=["stopped", "saves when stopped", "crashes", "crashes while saving"],
)
def test_a_script_that_does_not_finish_uploads_a_checkpoint_that_has_a_score(
    launch, ending, score
):
    attempt = launch(f"{SAVES_ITS_BEST}; {ending}")
    partial = (attempt.stop_at("ready") if "ready" in ending else attempt).partial
    assert (partial and partial.score) == score


@pytest.mark.parametrize(
    ("code", "outcome", "score"),
    [
        ("echo accuracy=0.7; echo saved again > $1/model", "Failed", None),
        ("echo accuracy=0.71; echo noise > $1/model", "Failed", None),
        ("cp $2 $1; sleep 0.1; echo accuracy=0.6; echo accuracy=0.5", "Succeeded", 0.7),
    ],
    ids=["trains nothing", "scores with noise", "never beats its student"],
)
def test_a_warm_start_has_to_train(launch, code, outcome, score):
    student = launch(THREE_EPOCHS, "model").as_parent
    result = launch(code, "model", arguments=["{student}"], student=student).result
    assert (result.outcome, result.score) == (outcome, score)
    assert ("warm start trained nothing" in result.message) == (outcome == "Failed")


def test_a_folder_reaches_the_next_trial_as_it_was_left(launch):
    saving = "mkdir -p $1/out/model/sub; cd $1/out/model; echo w > sub/w; ln -s sub/w last"
    saving += "; ln -s . loop; chmod +x sub/w"
    first = launch(f"{saving}; echo accuracy=1", "out/model/")
    listing = "cd $2; basename $2; cat sub/w last; test -x sub/w -a ! -e loop && echo accuracy=1"
    second = launch(listing, "out/model/", arguments=["{student}"], student=first.as_parent)
    assert "left no checkpoint at {dir}/out/model." in second.result.message
    assert second.result.message.endswith("model\nw\nw\naccuracy=1")


@pytest.mark.parametrize(
    ("code", "outcome", "expected"),
    [
        (
            "echo acc=0.5; touch $1/best",
            "Failed",
            "accuracy, then = or :, then a number. Its last lines:\nacc=0.5",
        ),
        (r"mkdir $1/best; touch $1/best/$(printf '\351'); echo accuracy=1", "Failed", "not UTF-8"),
        ("echo train accuracy=1", "Failed", "The lines that matched:\ntrain accuracy=1"),
        ("echo accuracy=0,5", "Failed", "It found '0,5'"),
        ("echo accuracy=1; touch $1/last.pt", "Failed", "{dir}/best. {dir} holds last.pt"),
        ("echo accuracy=1; echo accuracy=nan; exit 1", "Diverged", "not a finite number"),
        ("echo 'RuntimeError: CUDA out of memory.'; exit 1", "OutOfMemory", "GPU memory"),
    ],
)
def test_a_script_that_gives_no_result_is_told_what_was_missing(launch, code, outcome, expected):
    result = launch(code).result
    assert (result.outcome, result.score) == (outcome, None)
    assert expected in result.message


@pytest.mark.parametrize(
    ("code", "arguments", "expected", "last_words"),
    [
        ("echo accuracy=1; echo oops; exit 3", [], 3, "oops"),
        ("kill -SEGV $$", [], 139, ""),
        ("exit 78", [], 1, "exited with 78"),
        (None, ["./absent"], 78, "cannot run ./absent"),
    ],
)
def test_a_crash_is_the_launchers_own(launch, code, arguments, expected, last_words):
    attempt = launch(code, arguments=arguments)
    assert attempt.process.wait() == expected
    assert last_words in attempt.log.read_text().splitlines()[-1]


def test_scores_are_seen_while_a_program_that_buffers_its_output_runs(launch):
    buffered = [sys.executable, "-I", "-c", "import time; print('accuracy=0.5'); time.sleep(99)"]
    progress = launch(None, arguments=buffered).folder / "progress.json"
    wait_until(
        lambda: progress.exists() and json.loads(progress.read_text())["scores"] == [0.5], "it"
    )


@pytest.mark.parametrize(("numbers", "reached"), [("1 2", 2), ("3 4", 4)])
def test_earlier_epochs_do_not_count_for_a_script_that_restarted(launch, numbers, reached):
    code = 'for e in $2; do echo "epoch $e accuracy=0.$e"; echo $e > $1/best; done; echo ready'
    code += "; sleep 99"
    first = launch(code, arguments=["1 2"]).stop_at("ready")
    file = launch(code, resumes=first, arguments=[numbers]).folder / "progress.json"
    wait_until(lambda: file.exists() and len(json.loads(file.read_text())["scores"]) == 2, "it")
    assert json.loads(file.read_text())["epoch"] == reached


@pytest.mark.parametrize("wrapper", ["", "setsid"])
def test_a_stop_reaches_the_scripts_children_and_waits_for_them_to_save(launch, wrapper):
    child = "trap 'sleep 0.3; echo saved > $1/state; exit' TERM; echo ready; sleep 99 & wait"
    stopped = launch(f'{wrapper} sh -c "$2" sh $1 & wait', arguments=[child]).stop_at("ready")
    assert zipfile.ZipFile(stopped.folder / "snapshot.safetensors").read("dir/state") == b"saved\n"
    assert not (stopped.folder / "result.json").exists()


@pytest.mark.parametrize("ending", ["the script", "the launcher"])
def test_no_process_is_left_behind(launch, tmp_path, ending):
    waits = "wait" if ending == "the launcher" else "echo accuracy=1"
    attempt = launch(
        f"setsid nohup sleep 99 >/dev/null 2>&1 & echo $! > {tmp_path}/pid; echo ready; {waits}",
        None,
        start=afresh,
    )
    attempt.wait_for("ready")
    if ending == "the launcher":
        attempt.process.kill()
    pid = int((tmp_path / "pid").read_text())

    def is_gone():
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(is_gone, "sleep to be killed")


@pytest.mark.parametrize(
    ("again", "score", "scores", "model"),
    [
        ("echo accuracy=0.6", 0.8, [0.5, 0.8, 0.6], "old"),
        ("echo accuracy=0.9; echo new > $1/best", 0.9, [0.5, 0.8, 0.9], "new"),
        (
            "for s in 1 3; do echo accuracy=0.$s; echo new > $1/best; done; echo accuracy=0.2",
            0.3,
            [0.1, 0.3, 0.2],
            "new",
        ),
        ("echo accuracy=0.9; echo new > $1/best-v1", 0.9, [0.5, 0.8, 0.9], "new"),
        ("echo old > $1/best", 0.8, [0.5, 0.8], "old"),
        ("echo accuracy=0.6; echo old > $1/best", 0.8, [0.5, 0.8, 0.6], "old"),
    ],
    ids=[
        "resumes and gains nothing",
        "resumes and improves",
        "restarts and does worse",
        "saves beside it",
        "has no epoch left, and saves again",
        "gains nothing, and saves its best again",
    ],
)
def test_after_an_interruption_the_score_is_that_of_the_checkpoint(
    launch, again, score, scores, model
):
    first = "echo accuracy=0.5; echo accuracy=0.8; echo old > $1/best; echo $1 > $1/path"
    stopped = launch(f"{first}; echo ready; sleep 99").stop_at("ready")
    second = launch(f'test "$(cat $1/path)" = $1 || exit 1; {again}', resumes=stopped)
    assert (second.result.score, curve(second.result)) == (score, scores)
    assert (second.folder / "checkpoint/best").read_text().strip() == model


@pytest.mark.parametrize("first", ["echo new > $1/last", "echo accuracy=0.5; echo new > $1/last"])
def test_a_script_that_resumes_at_its_end_with_no_score_starts_over_once(launch, first):
    stopped = launch(f"{first}; echo ready; sleep 99").stop_at("ready")
    resumed = launch("cp $1/last $1/best", resumes=stopped)
    assert resumed.process.wait() == 75
    assert not (resumed.folder / "result.json").exists()
    anew = launch("test ! -e $1/last && echo new > $1/best", resumes=resumed)
    assert anew.result.outcome == "Failed"


def test_a_snapshot_is_saved_while_it_runs_and_a_damaged_one_is_passed_over(launch, variables):
    variables["BOSS_SNAPSHOT_SECONDS"] = "0.1"
    lost = launch("echo state > $1/state; sleep 99")
    wait_until((snapshot := lost.folder / "snapshot.safetensors").exists, "a snapshot")
    lost.process.kill()
    lost.process.wait()
    assert zipfile.ZipFile(snapshot).read("dir/state") == b"state\n"
    snapshot.write_bytes(snapshot.read_bytes().replace(b"state\n", b"stale\n"))
    assert launch(f"test ! -e $1/state && {THREE_EPOCHS}", "model", lost).result.score == 0.7


WITH_THE_LIBRARY = """
from boss_trial import trial
start = float(trial.student.read_text()) if trial.student else 0
for epoch in (1, 3, 2):
    print("accuracy=99")
    score = start + epoch * trial.parameters.get("gain", 1)
    trial.report(score, loss=1 / epoch, broken=float("nan"))
    if epoch != 2:
        (trial.dir / "best").write_text("100")
"""


def test_a_script_can_ask_boss_trial_which_needs_no_installed_package(launch):
    python = [sys.executable, "-S", "-c", WITH_THE_LIBRARY]
    first = launch(None, arguments=python, parameters={"gain": 2, "unread": 1})
    second = launch(None, arguments=python, student=first.as_parent).result
    assert (first.result.score, first.result.metrics) == (6, {"loss": 1 / 3})
    assert first.result.unused_parameters == ["unread"]
    assert (curve(second), second.ignores_student) == ([101, 103, 102], None)


def test_outside_a_study_boss_trial_does_nothing(tmp_path):
    subprocess.run([sys.executable, "-c", WITH_THE_LIBRARY], cwd=tmp_path, check=True)
    assert [path.name for path in tmp_path.iterdir()] == ["best"]


def test_the_result_says_what_did_not_reach_the_script(launch):
    result = launch("echo accuracy=1", None, arguments=["{a}"], parameters={"a": 1, "b": 2}).result
    assert (result.unused_parameters, result.ignores_student) == (["b"], True)


def test_a_best_model_from_before_an_interruption_counts_beside_a_new_last_one(launch):
    first = "mkdir $1/best; echo accuracy=0.9; echo 9 > $1/best/best.pt; echo ready; sleep 99"
    again = "echo accuracy=0.6; echo 6 > $1/best/last.pt"
    result = launch(again, resumes=launch(first).stop_at("ready")).result
    assert (result.score, result.message) == (0.9, "The score is that of best.pt.")


def test_a_variable_is_put_into_the_command_as_kubernetes_does_it(launch, variables):
    variables["WORD"] = "{seed} $(WORD)"
    code = 'echo accuracy=1; shift; printf "%s|" "$@" > out'
    attempt = launch(code, None, arguments=["-w=$(WORD)", "$$(WORD)", "$(UNSET)"])
    kept = zipfile.ZipFile(attempt.folder / attempt.result.checkpoint)
    assert kept.read("output/out") == b"-w={seed} $(WORD)|$(WORD)|$(UNSET)|"


class TestHanging:
    @pytest.fixture(autouse=True)
    def impatient(self, variables):
        variables["BOSS_STALL_SECONDS"] = "1"

    def test_a_script_with_epochs_left_is_stopped_and_can_resume(self, launch):
        attempt = launch(
            f"{SAVES_ITS_BEST}; read x; printf 9%%; sleep 600", arguments=["{epochs}"]
        )
        assert (attempt.process.wait(), attempt.partial.score) == (124, 0.9)
        assert (attempt.folder / "snapshot.safetensors").exists()
        why = attempt.log.read_text().splitlines()[-1]
        assert why.startswith("The script printed nothing and used no CPU")
        assert why.endswith("Its last line: 9%")

    def test_a_script_that_never_exits_keeps_its_checkpoint_and_score(self, launch):
        result = launch(f"{THREE_EPOCHS}; sleep 600", "model", arguments=["{epochs}"]).result
        assert (result.outcome, result.score) == ("Succeeded", 0.7)
        assert result.warnings[0].reason == "ScriptHung"

    def test_silent_work_in_an_orphan_of_another_group_is_left_alone(self, launch):
        work = "(setsid sh -c 'while :; do :; done' &); sleep 3"
        assert launch(f"{work}; {THREE_EPOCHS}", "model").result.warnings is None


def test_a_script_that_is_slow_to_stop_is_saved_before_its_node_may_kill_it(launch):
    first = launch("trap '' TERM; echo 3 > $1/epoch; echo ready; sleep 600")
    first.wait_for("ready")
    first.process.terminate()
    wait_until((first.folder / "snapshot.safetensors").exists, "a snapshot")
    script = psutil.Process(first.process.pid).children(recursive=True)
    assert any(p.name() == "sleep" and p.status() != "zombie" for p in script)
    assert zipfile.ZipFile(first.folder / "snapshot.safetensors").read("dir/epoch") == b"3\n"


def test_a_script_whose_gpu_others_have_filled_says_so_and_leaves_a_snapshot(launch):
    figures = "16.00 GiB total capacity; 0 bytes free; 4.00 GiB reserved in total"
    attempt = launch(f"echo 3 > $1/epoch; echo 'CUDA out of memory ({figures})'; exit 1")
    result = attempt.result
    assert (result.outcome, result.gpu_bytes_of_others) == ("OutOfMemory", 12 * 2**30)
    assert (attempt.folder / "snapshot.safetensors").exists()


def test_a_program_for_another_architecture_is_named_as_that(launch, tmp_path):
    (program := tmp_path / "train").write_bytes(b"\x7fELF")
    program.chmod(0o755)
    attempt = launch(None, arguments=[str(program)])
    assert attempt.process.wait() == 78
    assert "another architecture" in attempt.log.read_text()


# It resumes in place, counts a total, scores at its first step and saves if it has improved.
IN_PLACE = """
step=0 best=0 file=$1/best last=$2; shift 2; test "$1" = --resume && read step best < $file
for score in $SCORES; do
    echo "step $step: accuracy=0.$score"
    if [ $score -gt $best -a $step -gt 0 ]; then best=$score; echo $step $best > $file; fi
    test $step -ge $last && exit
    sleep 0.2; step=$((step + 10))
done
echo waiting; sleep 600
"""


@pytest.fixture
def in_place(launch):
    def run(scores, epochs, length="Total", **fields):
        script = {
            "steps": {"perEpoch": 10},
            "warmStart": {"copyTo": "best", "args": ["--resume"], "length": length},
            "resume": {"ifExists": "best", "args": ["--resume"]},
        }
        training = {"epochs": epochs, "selectEpoch": "Best"}
        code = IN_PLACE.replace("$SCORES", scores)
        return launch(code, arguments=["{steps}"], script=script, training=training, **fields)

    return run


def test_a_total_goes_on_from_the_saved_epoch_over_generations_and_attempts(in_place):
    first = in_place("1 5 4", 2).as_parent
    evicted = in_place("5 6", 2, student=first).stop_at("waiting")
    second = in_place("6 7", 2, student=first, resumes=evicted)
    positions = first.position, evicted.partial.position, second.result.position
    assert [position.epochs for position in positions] == [1, 2, 3]
    assert (second.result.score, curve(second.result)) == (0.7, [0.6, 0.7])


def test_a_student_that_is_only_scored_again_gets_no_new_score(in_place):
    student = in_place("1 5", 1).as_parent
    for scores in ("4 3", "6 3"):  # after 6, it saves the student again
        result = in_place(scores, 1, student=student).result
        assert (result.score, result.position, curve(result)) == (0.5, student.position, [0.3])
    not_trained = in_place("6", 1, "Additional", student=student)
    assert "set script.warmStart.length to Total" in not_trained.result.message


@pytest.mark.parametrize("variables", [{"TOKEN": "hunter2-hunter2"}])
def test_config_files_are_written_for_each_attempt_and_never_stored(launch):
    script = {
        "files": {"c/run.yaml": "lr: {lr}\ntoken: $(TOKEN)\n"},
        "resume": {"ifExists": "step-*", "args": ["{dir}/step-*/m"]},
    }
    code = """grep -q hunter2 $1/c/run.yaml && cat $1/c/run.yaml || exit 1
    test $2 && echo accuracy=0.$(cat $2) && exit
    for n in 9 10; do mkdir $1/step-$n; echo $n > $1/step-$n/m; sleep 0.02; done
    echo waiting; sleep 600"""
    fields = {"script": script, "parameters": {"lr": 1e-05}}
    first = launch(code, None, **fields).stop_at("waiting")
    second = launch(code, None, resumes=first, **fields)
    second.process.wait()
    assert {"lr: 1.0e-05", "token: [redacted]", "accuracy=0.10"} <= {
        *second.log.read_text().splitlines()
    }
    stored = [
        file for each in (first, second) for file in each.folder.rglob("*") if file.is_file()
    ]
    assert [file.name for file in stored if b"hunter2-" in file.read_bytes()] == []


def test_of_a_patterns_matches_the_best_is_kept_under_a_stable_name(launch, tmp_path):
    (tmp_path / ".logs/version_0").mkdir(parents=True)  # hidden, so trials would share it
    (tmp_path / ".logs/version_0/metrics.csv").write_text("epoch,step,accuracy\n0,9,0.99\n")
    (tmp_path / ".logs/version_0/epoch=0-step=10.ckpt").write_text("the user's")
    code = "mkdir .logs/version_1; cd .logs/version_1"
    code += "; for n in 0 1 2; do echo $n > epoch=$n-step=$((n + 1))0.ckpt; done"
    code += r"; printf 'epoch,step,accuracy\n0,9,0.5\n1,19,0.9\n2,29,0.7\n' > metrics.csv"
    more = {"scoreFile": {"path": "./.logs/*/metrics.csv"}}
    attempt = launch(code, "./.logs/*/*.ckpt", script=more)
    assert (attempt.result.score, curve(attempt.result)) == (0.9, [0.5, 0.9, 0.7])
    assert (attempt.folder / "checkpoint/model.ckpt").read_text() == "1\n"
    assert not (tmp_path / ".logs/version_1").exists()


def test_a_silent_script_resumes_from_what_it_saved_in_its_working_folder(launch):
    more = {"scoreFile": {"path": "./log.csv", "key": "top1"}}
    code = r"mkdir a; echo old > a/best.pt; printf 'top1\n0.8\n' > log.csv; echo ready; sleep 99"
    stopped = launch(code, "./*/best.pt", script=more).stop_at("ready")
    code = "mkdir b; echo 0.7 >> log.csv; echo new > b/best.pt"
    second = launch(code, "./*/best.pt", stopped, script=more)
    assert (second.result.score, curve(second.result)) == (0.8, [0.8, 0.7])
    assert (second.folder / "checkpoint/best.pt").read_text() == "old\n"


@pytest.mark.parametrize(
    ("ending", "score"), [("cp checkpoint-20/model.bin .", 0.7), ("false", 0.9)]
)
def test_a_folder_is_kept_without_the_folders_that_the_script_resumes_from(launch, ending, score):
    code = "mkdir $1/out; cd $1/out; for s in 10:9 20:7; do n=${s%:*}; mkdir checkpoint-$n"
    code += "; echo step=$n accuracy=0.${s#*:}; echo $n > checkpoint-$n/model.bin"
    attempt = launch(f"{code}; sleep 0.1; done; {ending}", "out")
    assert (attempt.partial or attempt.result).score == score
    assert zipfile.ZipFile(attempt.folder / "checkpoint/out.zip").namelist() == ["out/model.bin"]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("*.ckpt", "no checkpoint at {dir}/*.ckpt. {dir} holds best.pt, last.pt. In its working"),
        ("best*", "matches best.pt. End it with .pt"),
        ("*.pt", "matches best.pt and last.pt, and the script gave only one score"),
    ],
)
def test_a_pattern_that_gives_no_single_model_says_what_there_was(launch, pattern, expected):
    code = "echo 1 > $1/best.pt; echo 2 > $1/last.pt; touch a.ckpt; echo accuracy=1"
    assert expected in launch(code, pattern).result.message


def test_a_checkpoint_past_the_limit_stops_the_script_at_its_first_save(launch):
    result = launch("truncate -s 201G $1/best; exec sleep 600").result
    assert result.outcome == "Failed"
    assert "{dir}/best has 201.0 GiB, and the limit is 200 GiB" in result.message


@pytest.mark.parametrize("variables", [{"BOSS_DISK_BYTES": str(3 * 2**20)}])
def test_a_checkpoint_that_would_not_fit_beside_a_student_is_reported_at_once(launch):
    result = launch("truncate -s 2M $1/best; exec sleep 600", arguments=["{student}"]).result
    assert "needs 4.0 MiB of disk, and has 3.0 MiB" in result.message


def test_the_students_untouched_copy_is_nothing_to_resume_from(launch):
    script = {
        "warmStart": {"copyTo": "best", "args": ["--weights-only"]},
        "resume": {"ifExists": "best", "args": ["--with-its-optimizer"]},
    }
    student = launch("echo accuracy=0.5; echo old > $1/best", script=script).as_parent
    fields = {"script": script, "student": student, "arguments": ["{epochs}"]}
    stopped = launch("echo 1 > $1/log; echo ready; sleep 99", **fields).stop_at("ready")
    second = launch("echo accuracy=0.6; echo $2 $3 > $1/best", resumes=stopped, **fields)
    assert second.result.score == 0.6
    assert (second.folder / "checkpoint/best").read_text() == "3 --weights-only\n"


@pytest.mark.parametrize("checkpoint", ["./out", "./*/*.pt"])
def test_the_users_own_run_is_neither_overwritten_nor_counted(launch, tmp_path, checkpoint):
    (out := tmp_path / "out").mkdir()
    (out / "log.csv").write_text("accuracy\n0.5\n0.6\n")
    (out / "best.pt").touch()
    os.truncate(out / "best.pt", 2**29)  # too large to copy
    code = r"printf 'accuracy\n0.5\n0.6\n0.7\n' > out/log.csv; sleep 0.1; echo new > out/best.pt"
    attempt = launch(code, checkpoint, script={"scoreFile": {"path": "./out/log.csv"}})
    attempt.process.wait()
    assert [file.stat().st_size for file in sorted(out.iterdir())] == [2**29, 17]
    assert curve(attempt.result) == [0.5, 0.6, 0.7]


def test_a_checkpoint_with_a_leading_dot_is_still_found_in_dir(launch):
    attempt = launch("mkdir -p $1/out/a; echo accuracy=1; echo 1 > $1/out/a/m.pt", "./out")
    assert attempt.result.checkpoint == "checkpoint/out.zip"
    assert zipfile.ZipFile(attempt.folder / "checkpoint/out.zip").namelist() == ["out/a/m.pt"]


def test_one_shard_is_not_kept_as_the_model(launch):
    code = "echo accuracy=1; for n in 1 2; do echo $n > $1/model-0000$n-of-00002.bin; done"
    assert "is only a part of a model" in launch(code, "*.bin").result.message


@pytest.fixture
def on_two_nodes(tmp_path, servers):
    """Return a function that starts both launchers of an attempt."""
    started = []
    (temporary := tmp_path / "tmp").mkdir()

    def launch(code, key="both", resumes=None, **fields):
        shared = group_variables(2, "127.0.0.1", free_port()) | {"TMPDIR": str(temporary)}
        for rank in "01":

            def start(env, cwd, _, rank=rank):
                with (tmp_path / f"{key}-{rank}.log").open("ab") as log:
                    return Forked(servers, env | shared | {"PET_NODE_RANK": rank}, cwd, log)

            started.append(
                Attempt(start, tmp_path, key, code, "best", resumes, ["{nodeRank}"], **fields)
            )
            started[-1].log = tmp_path / f"{key}-{rank}.log"
        return started[-2:]

    yield launch
    for node in started:
        node.process.kill()
        node.process.wait()
        node.process.release()


def test_every_node_has_the_student_and_its_place_and_only_the_first_has_a_result(
    launch, on_two_nodes
):
    student = launch('echo parent > "$1/best"; echo accuracy=0.1').as_parent
    code = """echo "node $2 of {nodes}, $RANK of $WORLD_SIZE, $(cat "$1/start")"
    test {masterAddr}:{masterPort} = $MASTER_ADDR:$MASTER_PORT || exit 1
    if [ $2 = 0 ]; then sleep 0.3; echo child > "$1/best"; echo accuracy=0.5; fi"""
    first, other = on_two_nodes(code, student=student, script={"warmStart": {"copyTo": "start"}})
    assert (first.result.score, other.process.wait()) == (0.5, 0)
    first.wait_for("node 0 of 2, 0 of 2, parent")
    other.wait_for("node 1 of 2, 1 of 2, parent")


@pytest.mark.parametrize(
    ("victim", "signum", "codes"),
    [(0, signal.SIGTERM, [75, 69]), (1, signal.SIGTERM, [69, 75]), (1, signal.SIGKILL, [69, 137])],
)
def test_the_end_of_one_node_stops_both_and_both_resume_from_the_snapshot(
    on_two_nodes, victim, signum, codes
):
    # It exits with 0 when it is stopped, which must not pass for the end of its training.
    code = """if [ -f "$1/best" ]; then cat "$1/best"; exit; fi
    trap exit TERM; echo "saved by $2" > "$1/best"; echo accuracy=0.5
    sleep 60 & echo ready; wait"""
    nodes = on_two_nodes(code)
    for node in nodes:
        node.wait_for("ready")
    os.kill(nodes[victim].process.pid, signum)
    assert [node.process.wait() for node in nodes] == codes
    assert not (nodes[0].folder / "result.json").exists()
    on_two_nodes(code, "again", resumes=nodes[0])[1].wait_for("saved by 0")


@pytest.mark.parametrize(
    ("last_words", "outcome"), [("a bug", None), ("CUDA out of memory", "OutOfMemory")]
)
def test_a_crash_on_another_node_is_that_nodes_and_not_the_firsts(
    on_two_nodes, last_words, outcome
):
    nodes = on_two_nodes(f"if [ $2 = 1 ]; then echo {last_words}; exit 3; fi; sleep 60")
    assert [node.process.wait() for node in nodes] == [69, 3]
    result = nodes[0].folder / "result.json"
    assert (json.loads(result.read_text())["outcome"] if result.exists() else None) == outcome
