"""The passes: rewritings of a problem that several adapters share.

Each module opens by defining the form that it produces. It has a name in `solvers.contract.Pass`,
by which an adapter lists it in its `passes`.
"""
