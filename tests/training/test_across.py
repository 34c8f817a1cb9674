import pytest

import paraph
from paraph.synthetic import SyntheticWriter


def test_a_model_calibrated_on_scans_and_traces_judges_across_kinds_by_that_calibration(
    run_paraph, make_corpus, tmp_path, verifier
):
    scans, traces = (make_corpus(tmp_path / kind, kind, (10, 11), genuine=10, forged=5) for kind in ("scan", "trace"))

    result = run_paraph("calibrate", scans, "--traces", traces, "--out", tmp_path / "model")

    assert result.status == 0, result.err
    calibrated, writer = paraph.Verifier(tmp_path / "model"), SyntheticWriter(1)
    model, shipped = calibrated.model("scan"), verifier.model("scan")
    assert model.calibration == shipped.calibration
    assert model.across.scale(3).cap == 2 * 2 * 5  # writers × directions × queries

    template = calibrated.build_template([writer.genuine_scan(number) for number in range(3)])
    for query, used, unused in (
        (writer.genuine_trace(5), model.across, model.calibration),
        (writer.genuine_scan(5), model.calibration, model.across),
    ):
        verdict = calibrated.verify(template, query)
        assert verdict.likelihood_ratio == pytest.approx(used.scale(3).likelihood_ratio(verdict.score))
        assert verdict.likelihood_ratio != pytest.approx(unused.scale(3).likelihood_ratio(verdict.score))
