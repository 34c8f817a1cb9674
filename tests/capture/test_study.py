import json
import tomllib
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from paraph_capture import wording
from paraph_capture.errors import CaptureError
from paraph_capture.replay import REST_SECONDS, Replay
from paraph_capture.sessions import SessionStore
from paraph_capture.study import Study
from paraph_capture.wording import BLANK, LANGUAGES, Phrase, Wording

from .hand import stroke, written


def test_a_capture_session_records_the_wording_that_was_shown_whatever_the_settings_become(tmp_path):
    study = Study(count=12, language="hi").reworded(Phrase.WRITER_CONSENT, " अध्ययन {7}\n\nदूसरा ")
    SessionStore(tmp_path).study.write(study)
    store = SessionStore(tmp_path)
    plan = store.plan("W17")

    store.study.write(Study())
    store.begin(plan, may_be_imitated=True)

    with zipfile.ZipFile(store.export()) as archive:
        [record] = json.loads(archive.read("consent.json"))
    assert (record["count"], record["language"]) == (12, "hi")
    assert record["consent"] == f"अध्ययन {{7}}\n\nदूसरा\n\n{Wording('hi')(Phrase.IMITATION_CONSENT)}"


def test_each_language_keeps_its_own_edits():
    study = replace(Study().reworded(Phrase.DONE, "Next"), language="fr").reworded(Phrase.CLEAR, "Gommer")

    assert [study.wording(phrase) for phrase in (Phrase.DONE, Phrase.CLEAR)] == ["Valider", "Gommer"]
    assert replace(study, language="en").wording(Phrase.DONE) == "Next"


@pytest.mark.parametrize("language", sorted(LANGUAGES.keys() - {"en", "und"}))
def test_a_translation_has_every_phrase_with_its_blanks(language):
    texts = tomllib.loads((Path(wording.__file__).with_name("languages") / f"{language}.toml").read_text("utf-8"))
    blanks = {name: set(BLANK.findall(text)) for name, text in texts.items()}
    assert blanks == {phrase.name: set(BLANK.findall(phrase)) for phrase in Phrase}


@pytest.mark.parametrize(
    ("phrase", "text"), [(Phrase.WRITER_CONSENT, " \n"), (Phrase.WRITER_CONSENT, "x" * 4001), (Phrase.WRITER, "Writer")]
)
def test_wording_that_is_empty_too_long_or_without_its_blank_is_refused(phrase, text):
    with pytest.raises(CaptureError, match=r"characters|Keep \{code\}"):
        Study().reworded(phrase, text)


@pytest.mark.parametrize("data", ["", "[]", '{"count": 0}', '{"language": "../x"}', '{"edits": {"en": {"DONE": 1}}}'])
def test_damaged_settings_start_no_capture_session(tmp_path, data):
    (tmp_path / "study.json").write_text(data)
    with pytest.raises(CaptureError, match="settings are damaged"):
        SessionStore(tmp_path).plan("W17")


def test_a_paused_replay_stands_still_and_goes_on_from_there():
    first, second = written(stroke()).finish(), written(stroke(), stroke(start=1001)).finish()
    replay = Replay([first, second], iter([0, 0.1, 60, 60.1, 60.3 + REST_SECONDS]).__next__)

    seen = []
    for replay.paused in (False, True, False, False):
        replay.advance()
        seen.append((replay.recording is first, round(replay.seconds, 3)))

    assert seen == [(True, 0.1), (True, 0.1), (True, 0.2), (False, 0)]
