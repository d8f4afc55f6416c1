"""Large factories, composed of parts that stand alone."""
