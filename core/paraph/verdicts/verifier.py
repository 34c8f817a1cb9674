"""From signatures to verdicts: the few calls that every interface makes."""

import threading
from collections.abc import Sequence
from contextlib import suppress

from paraph.engines.choice import engine_kind, for_engine
from paraph.engines.description import Description, encodings
from paraph.engines.devices import choose_device
from paraph.engines.engine import Scores
from paraph.engines.matcher import Explanation
from paraph.engines.preparation import Preparer
from paraph.engines.template import Template
from paraph.errors import ModelError, ParaphError
from paraph.pages import find_signature
from paraph.reading.files import StrPath
from paraph.signatures import Kind, Scan, Signature, common_kind
from paraph.verdicts.fingerprints import Fingerprint
from paraph.verdicts.guarding import allowance, guarded
from paraph.verdicts.model import Model, find_model, load_model
from paraph.verdicts.reasons import Code, Reason
from paraph.verdicts.remarks import lacks_pen, remarks
from paraph.verdicts.verdict import Outcome, Policy, Verdict


class Verifier:
    """`engine` is a shipped engine's name or a model folder. `device` defaults to the GPU where there is one.

    The model for scans and the one for traces each load when first needed. Threads may share a verifier.
    """

    def __init__(self, engine: StrPath = "default", device: str | None = None) -> None:
        self.engine = engine
        self.device = choose_device(device)
        self._models: dict[Kind, Model] = {}
        self._loading = threading.Lock()

    def model(self, kind: Kind) -> Model:
        with self._loading:
            if kind not in self._models:
                self._models[kind] = load_model(find_model(self.engine, kind), self.device)
            return self._models[kind]

    def preparer(self) -> Preparer:
        """What workers can do ahead of time. Scans are what is slow to prepare."""
        with suppress(ModelError):  # which a scan will meet again, if one comes
            return Preparer.of(self.model(Kind.SCAN).engine.matcher)
        return Preparer()

    def build_template(self, references: Sequence[Signature], kind: Kind | None = None) -> Template:
        """A template from one or more genuine signatures, all scans or all traces.

        A template of scans takes any query, but one of traces only traces with timing. To check paper against
        traces, ask for `kind` scan: they are then drawn as ink.
        """
        if not references:
            raise ParaphError("A template needs at least one reference.")
        common_kind(references)
        engine = self.model(engine_kind(kind or Kind.TRACE, *references)).engine
        return engine.build_template(engine.describe(for_engine(engine.kind, _found(one)) for one in references))

    def verify(self, template: Template, query: Signature, policy: Policy = Policy.STANDARD) -> Verdict:
        return judge(self.model(template.kind), template, self._describe(template, query), policy)[0]

    def explain(self, template: Template, query: Signature) -> Explanation | None:
        return self.model(template.kind).engine.explain(template, self._describe(template, query)[0])

    def _describe(self, template: Template, query: Signature) -> list[Description]:
        return self.model(template.kind).engine.describe([for_engine(template.kind, _found(query))])


def _found(signature: Signature) -> Signature:
    """A program may hand in a whole page, which must never be judged as if it were a signature."""
    return find_signature([signature]) if isinstance(signature, Scan) and not signature.drawn else signature


def judge(
    model: Model, template: Template, queries: Sequence[Description], policy: Policy, chances: int = 1
) -> list[Verdict]:
    """Verdicts on queries that are already described. `chances` counts the writers whose they might pass for."""
    return (
        decide(model, template, queries, model.engine.score(template, queries), Policy(policy), chances)
        if queries
        else []
    )


def decide(
    model: Model, template: Template, queries: Sequence[Description], scores: Scores, policy: Policy, chances: int = 1
) -> list[Verdict]:
    """Verdicts on queries that are already scored."""
    verdicts, covers = [], model.engine.matcher.covers
    for query, score, is_copy, doubted in zip(
        queries, scores.fused.tolist(), scores.is_copy, scores.rests_on_doubt, strict=True
    ):
        drawn = query.drawn or template.references[0].drawn
        scale = ((drawn and model.across) or model.calibration).scale(len(template.references))
        ratio = scale.likelihood_ratio(score)
        grounds = (Reason(Code.STRENGTH, {"likelihood_ratio": ratio}), *remarks(template, query))
        verdict = Verdict(scale.outcome(score, policy), score, ratio, grounds, policy, template.model)
        if verdict.outcome is Outcome.REJECT and scale.outcome(score + allowance(template, query), policy) != "reject":
            verdict = verdict.for_review(Reason(Code.OBSCURED))
        is_copy = is_copy or (verdict.outcome is not Outcome.REJECT and _repeats_a_reference(template, query))
        if drawn:  # without a calibration of its own, a low score is no ground to reject either
            verdict = (verdict.at_best_review if model.across else verdict.for_review)(Reason(Code.DRAWN))
        verdict = guarded(verdict, template, query, scores.is_mixed)
        if doubted and verdict.outcome is Outcome.ACCEPT:
            verdict = verdict.at_best_review(Reason(Code.DOUBTED_REFERENCE))
        if lacks_pen(template, query):
            verdict = verdict.at_best_review(Reason(Code.NO_PEN))
        if is_copy:
            verdict = verdict.as_copy(Reason(Code.COPY_OF_REFERENCE))
        if verdict.outcome is Outcome.ACCEPT and not covers(encodings(template.references), query.encoding):
            verdict = verdict.at_best_review(Reason(Code.CUT_SHORT))
        if verdict.outcome is Outcome.ACCEPT and not scale.withstands(score, policy, chances):
            verdict = verdict.at_best_review(Reason(Code.MANY_SIGNATORIES, {"count": chances}))
        verdicts.append(verdict)
    return verdicts


def _repeats_a_reference(template: Template, query: Description) -> bool:
    own, *theirs = (Fingerprint.within(template.kind, one.encoding) for one in (query, *template.references))
    return own is not None and own.repeats_any([one for one in theirs if one])
