"""Decides what a balancer does, in the model of Couëtoux, Gastaldi and Naves (arXiv 2404.05472)."""
