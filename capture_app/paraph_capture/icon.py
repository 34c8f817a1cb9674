"""The app's icon, for its window and its screens. `buildozer.spec` names the same file."""

from pathlib import Path

ICON = Path(__file__).with_name("icon.png")
