"""Drivers that score Swizzle on outside test suites; docs/conformance.md is their manual."""
