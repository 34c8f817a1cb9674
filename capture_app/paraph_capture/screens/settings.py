"""A study's settings. Each change is kept at once, and holds for the capture sessions that start after it."""

from dataclasses import replace
from functools import partial
from typing import Any

from kivy.metrics import dp
from kivy.uix.stacklayout import StackLayout

from paraph_capture import pages
from paraph_capture.kiosk import Kiosk
from paraph_capture.screens import theme
from paraph_capture.screens.screen import FormScreen
from paraph_capture.screens.widgets import Entry, Field, Stepper, Text
from paraph_capture.study import CONSENTS, ENOUGH_TO_EVALUATE, MAX_COUNT, Study
from paraph_capture.wording import LANGUAGES, Phrase, Wording

EXCERPT = 64  # characters


class SettingsScreen(FormScreen):
    def __init__(self, kiosk: Kiosk, title: str) -> None:
        super().__init__(kiosk, title)
        self.study = Study()
        self.attempt(lambda: setattr(self, "study", kiosk.store.study.read()))

    def keep(self, study: Study) -> None:
        self.kiosk.store.study.write(study)
        self.study = study

    def entry(self, name: str, phrase: Phrase) -> Entry:
        text = " ".join(self.study.wording(phrase).split())
        excerpt = text if len(text) <= EXCERPT else text[:EXCERPT].rsplit(" ", 1)[0] + "…"
        return Entry(name, excerpt, self.opener(pages.Rewording(phrase)))


class StudyScreen(SettingsScreen):
    def __init__(self, kiosk: Kiosk, page: pages.StudySettings) -> None:
        super().__init__(kiosk, "Study settings")
        languages = StackLayout(spacing=dp(6), size_hint_y=None)
        languages.bind(minimum_height=languages.setter("height"))
        for code, name in LANGUAGES.items():
            choose = partial(self._choose, code)
            languages.add_widget(self.button(name, choose, "primary" if code == self.study.language else "plain"))
        self.body.add(
            Stepper("Signatures from each writer", self.study.count, MAX_COUNT, self._count),
            Stepper("Attempts from each forger", self.study.attempts, MAX_COUNT, lambda n: self._change(attempts=n)),
            Text("Participants’ language", 14, theme.QUIET),
            languages,
            *(self.entry(name, phrase) for phrase, name in CONSENTS.items()),
            Entry("Other wording", "Headings, buttons and messages", self.opener(pages.PhraseList())),
        )

    def _change(self, **changes: Any) -> None:
        self.attempt(lambda: self.keep(replace(self.study, **changes)))

    def _count(self, count: int) -> None:
        self.say(f"Evaluation needs {ENOUGH_TO_EVALUATE} from each writer in all." * (count < ENOUGH_TO_EVALUATE))
        self._change(count=count)

    def _choose(self, language: str) -> None:
        self.keep(replace(self.study, language=language))
        self.kiosk.open(pages.StudySettings())


class PhraseListScreen(SettingsScreen):
    def __init__(self, kiosk: Kiosk, page: pages.PhraseList) -> None:
        super().__init__(kiosk, "Other wording")
        self.body.add(*(self.entry(phrase.value, phrase) for phrase in Phrase if phrase not in CONSENTS))


class RewordingScreen(SettingsScreen):
    def __init__(self, kiosk: Kiosk, page: pages.Rewording) -> None:
        phrase = page.phrase
        super().__init__(kiosk, CONSENTS.get(phrase, phrase.value))
        language = self.study.language
        field = Field(f"Wording: {LANGUAGES[language]}", text=self.study.wording(phrase), multiline=phrase in CONSENTS)
        self.body.add(field)
        if phrase in CONSENTS:
            self.body.add(Text("Earlier capture sessions keep the wording that was agreed to.", 15, theme.QUIET))

        def save() -> None:
            self.keep(self.study.reworded(phrase, field.value))
            kiosk.go_back()

        self.offer("Standard text", lambda: setattr(field.input, "text", Wording(language)(phrase)))
        self.offer("Save", save, "primary")
