"""Who may use the vault, and with which settings."""
