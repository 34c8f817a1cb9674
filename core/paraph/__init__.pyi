# The package's names, for type checkers and for `lazy_loader`, which needs these imports to be relative.
from .engines.template import Template as Template
from .errors import ParaphError as ParaphError
from .reading.corpora.corpus import read_corpus as read_corpus
from .reading.files import decode_signature as decode_signature
from .reading.files import read_signature as read_signature
from .reading.files import read_signatures as read_signatures
from .signatures import Scan as Scan
from .signatures import Trace as Trace
from .verdicts.verdict import Outcome as Outcome
from .verdicts.verdict import Policy as Policy
from .verdicts.verdict import Verdict as Verdict
from .verdicts.verifier import Verifier as Verifier
