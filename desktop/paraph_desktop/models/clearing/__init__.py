"""A bank's day: documents at the counter, batches, and the queue."""
