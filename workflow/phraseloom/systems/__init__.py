"""A system's folder: building, storing, finding, loading and packing it."""
