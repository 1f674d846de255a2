"""The passes: rewritings of a problem that several adapters share.

Each module opens by defining the form that it produces. Each pass has a name in
`solvers.contract.Pass`, and an adapter lists the names of those that it uses in its `passes`.
"""
