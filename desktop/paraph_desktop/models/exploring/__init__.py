"""The Lab, the map and the demo."""
