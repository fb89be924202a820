"""One gradient estimator per file. Every method steps x ← prox(x − η·v)."""
