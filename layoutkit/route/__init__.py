"""Belts and pipes on a tile grid."""
