"""One file per kind of results: the shape that it must have, and the chapter that it becomes."""
