from dataclasses import replace

import pytest

from paraph.synthetic import SyntheticWriter
from paraph_common.tools import Tool

WRITER = SyntheticWriter(1)


def signed(number, tool):
    return replace(WRITER.genuine_trace(number), metadata={"tool": tool} if tool else {})


def outcome(verifier, enrolled, presented):
    template = verifier.build_template([signed(number, enrolled) for number in range(5)])
    return verifier.verify(template, signed(5, presented)).outcome


@pytest.mark.parametrize("tool", [*sorted(set(Tool) - {Tool.STYLUS}), "mouse", "Touch", "trackpad"])
def test_only_a_pen_is_accepted_against_a_pens_specimens(verifier, tool):
    assert outcome(verifier, Tool.STYLUS, tool) == "review"


@pytest.mark.parametrize("tool", [Tool.STYLUS, "pen", "S Pen", "Apple Pencil", None])
def test_a_pen_is_known_by_any_of_its_names(verifier, tool):
    assert outcome(verifier, Tool.STYLUS, tool) == "accept"


def test_a_writer_who_enrolled_with_a_pointer_may_sign_with_one(verifier):
    assert outcome(verifier, Tool.POINTER, Tool.POINTER) == "accept"
