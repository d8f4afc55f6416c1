"""Routing by A*, with nets that negotiate for tiles."""
