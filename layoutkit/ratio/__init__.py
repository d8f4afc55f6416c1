"""Machine counts and flows, in exact fractions."""
