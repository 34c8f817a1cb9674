"""A bank's day: batches, the queue of what is undecided, the outcomes and the overview."""
