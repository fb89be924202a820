"""HTML and PDF reports, drawn from saved results alone."""
