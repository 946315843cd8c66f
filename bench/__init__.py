"""The benchmark grid; docs/performance.md has its figures."""
