"""The README's commands run as they are written there, in order."""

import runpy
import shlex
import subprocess
from pathlib import Path
from unittest.mock import Mock

import pytest

from paraph_desktop.models.exploring.demo_bank import A_DAY

ROOT = Path(__file__).parents[2]

# What a command calls that would stay open. tests/desktop and tests/capture work those windows.
STAYS_OPEN = {
    "demo": "paraph_desktop.app.demo",
    "desktop": "paraph_desktop.app.main",
    "capture": "paraph_capture.app.main",
    "serve": "uvicorn.Server.run",
}
# The exit status, by how a line's comment starts. A batch holds forgeries, and any other command is simply done.
PROMISES = {"accepted": 0, "not accepted": 1}


@pytest.fixture
def type_line(run_paraph, tmp_path, monkeypatch):
    """A shell, as far as the README needs one."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("paraph.cli.apps.has_display", lambda: True)
    monkeypatch.setenv("PARAPH_OPERATOR", "ada")
    monkeypatch.setenv("PARAPH_PASSWORD", "a long password")

    def run(line):
        match shlex.split(line, comments=True):
            case [] | ["python", "run.py", "test"]:
                pass
            case ["cd", folder]:
                monkeypatch.chdir(folder)
            case ["export", setting]:
                monkeypatch.setenv(*setting.split("=", 1))
            case ["paraph", name, *arguments] | ["python", "run.py", name, *arguments]:
                if name in STAYS_OPEN:
                    monkeypatch.setattr(STAYS_OPEN[name], opened := Mock())
                finished, comment = run_paraph(name, *arguments), line.partition("# ")[2]
                promised = (status for start, status in PROMISES.items() if comment.startswith(start))
                assert finished.status == next(promised, int(name == "batch")), (line, finished)
                assert name not in STAYS_OPEN or opened.called
            case _:
                pytest.fail(f"This test cannot run {line!r}")

    return run


@pytest.mark.usefixtures("_away_from_home")
def test_the_commands_run_and_give_the_verdicts_that_they_promise(readme, type_line, run_paraph):
    for line in "".join(readme.examples("sh")).splitlines():
        type_line(line)

    listed, cleared = (run_paraph("batch", name, "--json").records for name in ("queries.csv", "day.x937"))
    assert [row["verdict"] == "accept" for row in listed] == ["genuine" in row["file"] for row in listed]
    assert not [one for one, cheque in zip(A_DAY, cleared, strict=True) if one.forged and cheque["verdict"] == "accept"]


@pytest.mark.parametrize("mine", ["samples", "samples/day.x937", "samples/letter.txt"])
def test_samples_take_only_a_new_or_empty_folder(run_paraph, tmp_path, mine):
    (tmp_path / mine).parent.mkdir(exist_ok=True)
    (tmp_path / mine).write_bytes(b"Dear Sir")
    refused = run_paraph("samples", tmp_path / "samples")
    assert refused.status == 2 and "not an empty folder" in refused.err
    assert [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()] == [b"Dear Sir"]


@pytest.mark.parametrize(
    ("calls", "installed"), [("test demo test demo", [".[dev]"]), ("demo test demo", [".", ".[dev]"])]
)
def test_run_py_installs_again_only_when_the_requirements_change(tmp_path, monkeypatch, calls, installed):
    (tmp_path / "run.py").write_bytes((ROOT / "run.py").read_bytes())
    (tmp_path / "pyproject.toml").write_text("old")
    monkeypatch.setattr("venv.create", lambda folder, with_pip: folder.mkdir(exist_ok=True))
    monkeypatch.setattr(subprocess, "call", call := Mock(return_value=0))
    main = runpy.run_path(str(tmp_path / "run.py"))["main"]

    for command in calls.split():
        main([command])
    (tmp_path / "pyproject.toml").write_text("new")
    main(["demo"])

    assert [one.args[0][-1] for one in call.call_args_list if "pip" in one.args[0]] == [*installed, "."]
