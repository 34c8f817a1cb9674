from paraph.verdicts.measured import measured_rates


def test_rates_are_quoted_for_the_shipped_models_and_no_other(verifier, signer):
    kind = signer.genuine(0).kind
    assert measured_rates(kind, verifier.model(kind).engine.model)
    assert measured_rates(kind, "0" * 16) == []
