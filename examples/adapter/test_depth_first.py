from compare.conformance import Conformance


class TestDepthFirst(Conformance):
    spec = "depth-first:descending=true"
