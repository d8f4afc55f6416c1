"""What the game would make of a layout: what feeds what, what is piped to what, and what has power.

Entities are named by their places in `Layout.entities`. Nothing here is shared with the code that designs layouts.
"""
