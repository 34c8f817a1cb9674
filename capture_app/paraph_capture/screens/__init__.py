"""The Kivy screens. They draw pages and pass touches on; the logic lives outside."""
