"""The tick simulator.

`build` turns a topology into the tables of `state`, and `kernels` run them. Nothing is visited on every tick: each
actor sleeps until the tick on which something can happen to it. `simulator` steps a world, and `steady` settles one.
"""
