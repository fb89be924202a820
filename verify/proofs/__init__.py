def proof_of(claim):
    return None
