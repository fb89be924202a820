"""Which parameter choices the theorems cover, and which of them is cheapest.

Every condition and bound is read from the claims; nothing here states one again.
"""
