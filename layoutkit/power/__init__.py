"""Power plants: rows of boilers and engines, solar fields and nuclear reactors."""
