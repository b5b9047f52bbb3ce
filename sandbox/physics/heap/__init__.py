"""The quick, approximate step for heaps."""
