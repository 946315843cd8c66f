"""One file a suite. Each defines one subclass of `Suite`, which the driver finds by the name of the file."""
