"""What a supervisor looks after."""
