"""From text in any script to runs that Kivy can draw: each in one font, one script and one direction."""
