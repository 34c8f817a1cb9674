"""Made-up writers, whose signatures can be shown and shared because they are nobody's."""

from paraph.synthetic.writer import SyntheticWriter

__all__ = ["SyntheticWriter"]
