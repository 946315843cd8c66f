"""Tests, and the drivers that measure Swizzle against outside suites."""
