"""Paraph as a bank gets it: installed outside the checkout, with no network."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import paraph

ROOT = Path(__file__).parents[2]
OFFLINE_MAIN = """
import sys
def forbid(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise RuntimeError("Paraph used the network")
sys.addaudithook(forbid)
import paraph_common
import paraph_models
from paraph.cli import app
assert all(module.__file__.startswith(sys.path[1]) for module in (app, paraph_common, paraph_models))
app.main()
"""


def pip(command, *arguments):
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--no-index"]
    subprocess.run([sys.executable, "-m", "pip", command, *options, *arguments], check=True)


@pytest.mark.parametrize(
    ("source", "corpus"), [("wheel", "online/svc2004-task2-test.zip"), ("git", "offline/cedar-test.zip")]
)
def test_an_installed_paraph_gives_verdicts(real_data, require, tmp_path, source, corpus):
    if source == "wheel":
        pip("wheel", "--wheel-dir", tmp_path, ROOT)
        pip("install", "--target", tmp_path / "site", *tmp_path.glob("*.whl"))
    else:
        require((ROOT / ".git").exists() and shutil.which("git"), "this is no git checkout, or git is not installed")
        pip("install", "--target", tmp_path / "site", f"git+{ROOT.as_uri()}")
    writer = paraph.read_corpus(real_data / corpus).writers[0]
    for name, file in zip("abcdefg", (*writer.genuine[:6], writer.forged[0]), strict=True):
        (tmp_path / name).write_bytes(file.read_bytes())
    command = [sys.executable, "-c", OFFLINE_MAIN, "compare", "f", "g", *(f"-r{name}" for name in "abcde"), "--json"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert result.returncode == 1, result.stderr
    genuine, forged = map(json.loads, result.stdout.splitlines())
    assert genuine["verdict"] != "reject" and forged["verdict"] != "accept"
    assert genuine["score"] > forged["score"]
