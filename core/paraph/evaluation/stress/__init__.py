"""Signatures as a counter gets them: on forms and cheques, from other pens, scanners and tablets."""

from paraph.evaluation.stress.conditions import CHANGES

__all__ = ["CHANGES"]
