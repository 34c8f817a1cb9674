"""What the app knows and does, without Qt. A model changes on the GUI thread only, and then says so."""
