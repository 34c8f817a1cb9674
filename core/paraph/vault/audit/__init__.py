"""The audit trail, and the proof that it and the records are whole."""
