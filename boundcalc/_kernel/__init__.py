"""All that "proved" trusts, besides the readers, the function table and the evaluators.

It does no search. `certificate.replay` reads a stored proof, and `proofs.check` accepts or rejects
it. docs/kernel.md lists the rules.
"""
