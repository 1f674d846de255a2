"""The messages between the engine and a worker."""

import pytest

from solvers.worker import wire

MESSAGES = [
    wire.Loaded({"version": "1"}),
    wire.LoadFailed("no such option", "BadOption"),
    wire.Reply("", 0.5, 0.25, solutions=((1, 2),), counters={"guesses": 3}),
    wire.Reply("error", 0, 0, note="failed"),
    wire.Clock.ON,
    wire.Clock.OFF,
    wire.Caveats("tuned"),
    wire.Point(0.1, (1, "red", 0.5), objective=2.5),
    wire.HeldPoint("a/file"),
    wire.EndOfTurn(True, {"takes": "rows"}, False),
]


def test_each_message_arrives_as_it_was_sent_however_the_pipe_cuts_them():
    data = b"".join(wire.pack(wire.encode(message)) for message in MESSAGES)
    buffer, arrived = bytearray(), []
    for start in range(0, len(data), 7):
        buffer += data[start : start + 7]
        arrived += map(wire.decode, wire.unpack(buffer))
    assert arrived == MESSAGES
    assert list(map(type, arrived)) == list(map(type, MESSAGES))


@pytest.mark.parametrize("scribble", [7, "hello", ["point"], {}])
def test_anything_else_is_no_message(scribble):
    with pytest.raises(ValueError):
        wire.decode(scribble)
