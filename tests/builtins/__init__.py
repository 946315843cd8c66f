"""Tests of the built-in functions, variables and extensions."""
