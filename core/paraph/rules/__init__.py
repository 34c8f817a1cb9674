"""The bank's rules, as functions of plain values. None needs a database."""
