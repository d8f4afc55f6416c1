"""Recycling lines, which take scrap apart, sort out what a factory needs and destroy the rest."""
