import errno
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest
import spacy

from spacy_tallor import InputError
from spacy_tallor.runtime.loading import load_pipeline
from spacy_tallor.storage import run_folder as output
from spacy_tallor.storage.files import replacing
from spacy_tallor.storage.run_folder import FEEDBACK, REPORT, RULES, check_output, write_output

MODEL = "pipeline/span_tagger/model"
CHANGES = {"os.rename", "os.remove", "os.rmdir", "os.mkdir"}

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="Kills a forked process.")


class Pipeline:
    def __init__(self, version, component="span_tagger"):
        self.version, self.component = version, component

    def to_disk(self, path):
        (path / self.component).mkdir(parents=True)
        (path / self.component / "model").write_text(self.version)
        (path / "config.cfg").touch()


def write(folder, version, names=(RULES, REPORT), component="span_tagger"):
    files = dict.fromkeys(names, lambda path: path.write_text(version))
    return write_output(folder, Pipeline(version, component), files)


def contents(folder):
    unread = ("checksums.json", "config.cfg")
    paths = (p for p in folder.rglob("*") if p.is_file() and p.name not in unread)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in paths}


def whole(version, names=(RULES, REPORT)):
    return dict.fromkeys([MODEL, *names], version)


def killed(step, function, *args):
    """Run a function in a process that dies before its nth change to the disk. Say if it did."""
    if not (child := os.fork()):
        steps = count()

        def die(event, details):
            creates = event == "open" and details[2] & os.O_CREAT
            if (creates or event in CHANGES) and next(steps) == step:
                os._exit(9)

        sys.addaudithook(die)
        try:
            function(*args)
            os._exit(0)
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, 9)
    return status == 9


@pytest.fixture(params=["as the system does", "by two renames"])
def swapping(request, monkeypatch):
    if request.param == "by two renames":
        monkeypatch.setattr(output, "exchange", lambda *_: False)


@needs_fork
@pytest.mark.parametrize(("edited", "names"), [(False, (RULES, REPORT)), (True, ())])
def test_a_kill_at_any_moment_leaves_one_whole_output(tmp_path, swapping, edited, names):
    old, new = whole("old"), whole("new", names)
    if edited:
        old |= {RULES: "old, edited", "pipeline/notes": "mine"}
        new |= {"rules.kept-1.jsonl": "old, edited", "pipeline/notes": "mine"}
    outcomes = []
    for step in count():
        write(folder := tmp_path / str(step), "old")
        for name, text in old.items():
            (folder / name).write_text(text)
        if not killed(step, write, folder, "new", names):
            break
        left = contents(folder)
        assert {left[name][:3] for name in (RULES, REPORT) if name in left} <= {left.get(MODEL)}
        check_output(folder)
        outcomes.append({k: v for k, v in contents(folder).items() if k != ".tallor-lock"})
        assert outcomes[-1] in (old, new)
    assert (outcomes[0], outcomes[-1], contents(folder)) == (old, new, new)


def test_a_failure_of_any_rename_leaves_one_whole_output(tmp_path, swapping, monkeypatch):
    def rename(path, target, real=Path.rename):
        if next(calls) == 0:
            raise OSError(errno.EACCES, "Permission denied")
        return real(path, target)

    for step in range(6):
        write(folder := tmp_path / str(step), "old")
        calls = count(-step)
        with monkeypatch.context() as patch, pytest.raises(InputError, match="Permission denied"):
            patch.setattr(Path, "rename", rename)
            write(folder, "new")
        check_output(folder)
        assert contents(folder) in (whole("old"), whole("new"))


@needs_fork
def test_loading_brings_back_the_pipeline_of_a_killed_run(tmp_path, monkeypatch):
    def rename(path, target, real=Path.rename):
        return os._exit(9) if target == tmp_path / "pipeline" else real(path, target)

    write_output(tmp_path, spacy.blank("de"), {})
    with monkeypatch.context() as patch:
        patch.setattr(output, "exchange", lambda *_: False)
        patch.setattr(Path, "rename", rename)
        assert killed(-1, write, tmp_path, "new")
    assert load_pipeline(tmp_path / "pipeline").lang == "de"


def test_a_full_disk_leaves_the_earlier_output_whole(tmp_path):
    def fill(path):
        path.write_text("ne")
        raise OSError(errno.ENOSPC, "No space left on device")

    write(tmp_path, "old")
    with pytest.raises(InputError, match=r"No space left on device\. Make room"):
        write_output(tmp_path, Pipeline("new"), {RULES: fill})
    assert contents(tmp_path) == whole("old")


def test_runs_that_share_an_output_take_turns(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        kept = list(pool.map(lambda version: write(tmp_path, version), "abcdefgh"))
    assert kept == [[]] * 8
    assert contents(tmp_path) in map(whole, "abcdefgh")


def test_a_live_draft_is_not_taken_for_a_stale_one(tmp_path):
    def look_and_write(path):
        check_output(tmp_path)
        path.write_text("new")

    write_output(tmp_path, Pipeline("new"), {RULES: look_and_write})
    assert contents(tmp_path) == whole("new", [RULES])


def test_training_removes_the_rules_and_report_but_not_feedback(tmp_path):
    write(tmp_path, "old", (RULES, REPORT, FEEDBACK))
    write(tmp_path, "new", (), "dep_trigger_ner")
    assert contents(tmp_path) == {"pipeline/dep_trigger_ner/model": "new", FEEDBACK: "old"}


def test_edited_files_are_kept_under_new_names(tmp_path):
    write(tmp_path, "0", (RULES, FEEDBACK))
    for run in "12":
        for name in (RULES, FEEDBACK, MODEL):
            (tmp_path / name).write_text(f"edit {run}")
        check_output(tmp_path)
        kept = write(tmp_path, run, (RULES, FEEDBACK))
    names = ["feedback.kept-{}.tsv", "pipeline.kept-{}/span_tagger/model", "rules.kept-{}.jsonl"]
    edits = {name.format(run): f"edit {run}" for name in names for run in "12"}
    assert contents(tmp_path) == whole("2", (RULES, FEEDBACK)) | edits
    assert kept == [tmp_path / name.format(2).split("/")[0] for name in names]


def test_the_users_files_stay_even_inside_the_pipeline(tmp_path):
    write(tmp_path, "old")
    (tmp_path / "pipeline" / "more").mkdir()
    mine = dict.fromkeys(["notes", "pipeline/more/notes", "pipeline/span_tagger/notes"], "mine")
    for name, text in mine.items():
        (tmp_path / name).write_text(text)
    for version in ("new", "newer"):
        assert write(tmp_path, version, component="dep_trigger_ner") == []
    assert contents(tmp_path).items() >= mine.items()


def test_a_link_to_a_pipeline_is_kept(tmp_path):
    write(tmp_path / "first", "old")
    (tmp_path / "pipeline").symlink_to("first/pipeline")
    assert write(tmp_path, "new") == [tmp_path / "pipeline.kept-1"]
    assert contents(tmp_path / "first") == whole("old")


def test_a_tagger_that_no_run_saved_is_kept_whole(tmp_path):
    Pipeline("mine").to_disk(tmp_path / "pipeline")
    check_output(tmp_path)
    assert write(tmp_path, "new") == [tmp_path / "pipeline.kept-1"]
    assert contents(tmp_path) == whole("new") | {"pipeline.kept-1/span_tagger/model": "mine"}


@pytest.mark.parametrize(
    ("name", "ours"),
    [
        (RULES, '{"id": "1f", "label": "A", "condition": "", "version": 1}'),
        (REPORT, '<!doctype html><meta name="generator" content="spacy_tallor">'),
        (FEEDBACK, "# spacy_tallor feedback\n"),
    ],
)
def test_other_work_under_our_names_is_refused(tmp_path, name, ours):
    (tmp_path / name).write_text(ours)
    check_output(tmp_path)
    (tmp_path / name).write_text("mine")
    check_output(tmp_path, names=())
    with pytest.raises(InputError, match="Move it, or choose another output"):
        check_output(tmp_path)


def test_a_file_is_no_output_folder(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Cannot write to"):
        check_output(tmp_path / "file" / "out")


@needs_fork
def test_a_killed_writer_of_one_file_leaves_nothing_behind_the_next(tmp_path):
    def replace(text):
        with replacing(tmp_path / "file") as draft:
            draft.write_text(text)

    replace("old")
    for step in count():
        if not killed(step, replace, "new"):
            break
        assert (tmp_path / "file").read_text() in ("old", "new")
        replace("old")
        assert contents(tmp_path) == {"file": "old"}
    assert contents(tmp_path) == {"file": "new"}
