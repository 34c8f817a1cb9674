from statistics import median

import paraph
from paraph.evaluation.protocol import Protocol
from paraph.synthetic import SyntheticWriter
from paraph_capture.sessions import SessionStore
from paraph_capture.study import ENOUGH_TO_EVALUATE, Study

from .hand import events_of, written


def capture(store, writer, traces, forger=None):
    session = store.begin(store.plan(writer, len(traces), forger), may_be_imitated=True)
    for number, trace in enumerate(traces, 1):
        store.save(session, number, written(events_of(trace)).finish())


def judge(verifier, writer):
    genuine, forged = ([file.read() for file in files] for files in (writer.genuine, writer.forged))
    template = verifier.build_template(genuine[:5])
    return [verifier.verify(template, query) for query in genuine[5:] + forged]


def verdicts_before_and_after(verifier, writers, storage):
    store = SessionStore(storage)
    for writer in writers:
        capture(store, writer.name, [file.read() for file in writer.genuine])
        capture(store, writer.name, [file.read() for file in writer.forged], forger="forger")
    captured = paraph.read_corpus(store.corpus).writers
    return ([verdict for writer in side for verdict in judge(verifier, writer)] for side in (writers, captured))


def test_an_export_with_the_default_counts_gives_error_rates(run_paraph, tmp_path):
    store, study = SessionStore(tmp_path), Study()
    for seed in range(2):
        writer = SyntheticWriter(seed)
        capture(store, f"W{seed}", [writer.genuine_trace(n) for n in range(study.count)])
        capture(store, f"W{seed}", [writer.forged_trace(n) for n in range(study.attempts)], forger="F")

    [figures] = run_paraph("evaluate", store.export(), "--json").records

    assert Protocol().least_genuine == ENOUGH_TO_EVALUATE
    assert figures["writers"] == 2
    assert figures["eer_global"] < 50 > figures["eer_random"]


def test_real_traces_get_the_same_verdicts_after_the_pad_and_its_files(verifier, real_data, tmp_path):
    writers = paraph.read_corpus(real_data / "online" / "svc2004-task2-test.zip").writers[:3]

    before, after = verdicts_before_and_after(verifier, writers, tmp_path)

    changed = sum(one.outcome != other.outcome for one, other in zip(before, after, strict=True))
    assert changed <= 0.02 * len(before)  # a score may lie on a threshold
    assert median(abs(one.score - other.score) for one, other in zip(before, after, strict=True)) < 0.01
    assert {"accept", "reject"} <= {verdict.outcome for verdict in before}
