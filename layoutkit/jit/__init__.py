"""Compiled kernels: their decorators, their cache on disk, and the records that they work on."""
