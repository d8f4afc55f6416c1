"""Users' text, made safe to show."""

import re

# Control characters but for the tab and the line feed, and the marks that reorder the text round them.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def escaped(text: str) -> str:
    """With each character that a terminal would obey written out as its code."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)
