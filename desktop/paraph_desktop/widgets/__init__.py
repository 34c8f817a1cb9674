"""The parts that screens are built from. Each is handed its model, and follows it."""
