"""Heat pipes for a finished layout on a planet where things freeze."""
