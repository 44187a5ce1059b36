"""One colour for one thing, on every page. The hues are chosen to stay apart for colour-blind readers."""

CLASS_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#999933", "#8a63d2", "#a6761d")

# Terms that do the same job share a hue in every family.
CLASS_TERM, OBJECT_TERM, BACKGROUND_TERM = "#aa4499", "#1a9850", "#d9730d"
BOX_TERM, SECOND_BOX_TERM = "#3377dd", "#5aa9c9"

MASK = "#8696b0"
IDLE = f"{MASK}40"  # a faint category, for a state that most cells are in
OVERLAP = "#1398a6"  # IoU and what derives from it
INPUT = "#8a63d2"  # values that the network predicted
NEGATIVE, POSITIVE = "#3377dd", "#d6453d"  # signed maps: gradients and differences
FAULT = "#d6453d"  # lost, dropped or wrong


def class_colour(index: int) -> str:
    return CLASS_COLOURS[index % len(CLASS_COLOURS)]


def tint(colour: str, opacity: float) -> str:
    red, green, blue, own_opacity = bytes.fromhex(colour[1:].ljust(8, "f"))
    return f"rgba({red},{green},{blue},{opacity * (own_opacity / 255):g})"
