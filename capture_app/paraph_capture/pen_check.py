"""What a pen really delivers, for the first contact with a new device."""

from paraph_capture.pad import Pad

# Below this, quick loops lose their shape. The public training corpora have 100 or 200 samples a second.
GOOD_RATE = 90


def readings(pad: Pad) -> dict[str, str]:
    """A label and a value for each thing worth knowing about the ink on the pad."""
    names = ("Device", "Tool", "Sample rate", "Pressure", "Timing", "Unit")
    if (pointer := pad.pointer) is None:
        return dict.fromkeys(names, "–")
    strokes = [[mark.sample for mark in stroke if mark.sample.pressure] for stroke in pad.strokes]
    seconds = sum(stroke[-1].time - stroke[0].time for stroke in strokes)
    rate = sum(len(stroke) - 1 for stroke in strokes) / seconds if seconds else 0.0
    levels = {sample.pressure for stroke in strokes for sample in stroke}
    values = (
        pointer.device,
        pointer.tool.capitalize(),
        f"{rate:.0f} a second" + ("" if rate >= GOOD_RATE else " (low)"),
        f"{min(levels):.2f} to {max(levels):.2f}, {len(levels)} levels" if len(levels) > 1 else "None",
        "The pen’s own" if pointer.has_clock else "Estimated",
        "Millimetres" if pad.unit == "mm" else "Pixels",
    )
    return dict(zip(names, values, strict=True))
