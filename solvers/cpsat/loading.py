"""Parses the bytes of a CP-SAT model, and makes a `CpModel` for the installed OR-Tools."""

from typing import Any

from solvers.contract import SolverFault, Unsupported


def parse(data: bytes) -> Any:
    """Parse a model's binary form. This imports protobuf, but not the solver's native code."""
    from google.protobuf.message import DecodeError
    from ortools.sat import cp_model_pb2

    try:
        proto = cp_model_pb2.CpModelProto.FromString(data)
    except DecodeError as error:
        raise SolverFault(f"it cannot be read as a CP-SAT model: {error!s:.300}") from None
    size = proto.ByteSize()
    proto.DiscardUnknownFields()
    # Some fields were unknown, and without them the model would be a different problem.
    if proto.ByteSize() < size:
        raise Unsupported("it has fields that the CP-SAT models of this OR-Tools do not have")
    return proto


def as_cp_model(proto: Any) -> Any:
    """A `CpModel` with a copy of a parsed proto."""
    from ortools.sat.python import cp_model

    model = cp_model.CpModel()
    if hasattr(model.proto, "CopyFrom"):
        model.proto.CopyFrom(proto)
    # From OR-Tools 9.15 on, the proto is a class of its own, which can be filled only from text.
    else:
        model.proto.parse_text_format(str(proto))
    return model


def read_exported(data: bytes) -> Any:
    """The `CpModel` in a file that `export_to_file` wrote, as text or as binary."""
    from google.protobuf import text_format
    from ortools.sat import cp_model_pb2

    if b"\x12" in data:  # Only the binary form has this byte, which starts each variable.
        return as_cp_model(parse(data))
    try:
        proto = text_format.Parse(data.decode("utf-8-sig", "replace"), cp_model_pb2.CpModelProto())
    except text_format.ParseError as error:
        raise SolverFault(f"it cannot be read as a CP-SAT model: {error!s:.300}") from None
    return as_cp_model(proto)
