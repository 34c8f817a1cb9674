"""What to say of a file that is no signature at all."""

import re

NO_SIGNATURE = "this is neither an image nor a trace that Paraph reads"
SAVE_AS_CSV = 'save it as "CSV UTF-8"'
UTF_16 = re.compile(rb"\xff\xfe|\xfe\xff|(?:[\t-~]\0){8}|(?:\0[\t-~]){8}")
KINDS = [
    (re.compile(start, re.DOTALL), problem)
    for start, problem in (
        # A record's length, then the type 01 in ASCII or EBCDIC.
        (rb"\0\0\0P(01|\xf0\xf1)", "this is an X9.37 file of cheques, not one signature; `paraph batch` clears it"),
        (
            rb"PK\x03\x04.{0,4096}(xl/|opendocument\.spreadsheet)",
            f"this is a spreadsheet; if it is a trace, {SAVE_AS_CSV}",
        ),
        (rb"PK\x03\x04", "this is a zip archive or an office document; give the image or the trace that is in it"),
    )
]
CONTROL = re.compile(rb"[\0-\x08\x0e-\x19\x1c-\x1f]")
LOOKED_AT = 4096  # bytes
MOST_CONTROL = 0.02  # of a text's bytes; random bytes have five times as many


def binary_problem(data: bytes) -> str | None:
    """What these bytes are instead of a trace, or None if they are text."""
    if known := next((problem for start, problem in KINDS if start.match(data)), None):
        return known
    head = data[:LOOKED_AT]
    if not UTF_16.match(data) and len(CONTROL.findall(head)) > MOST_CONTROL * len(head):
        return f"{NO_SIGNATURE}, but a binary file of another format"
    return None
