"""The command `solvers`."""


def solvers() -> None:
    """List the solvers, with their versions and options."""
    from compare.api import describing

    for description in describing.solvers().values():
        print(description, end="\n\n")
    print("Your own: --solver file.py:function, file.py:Class.method, cmd:COMMAND or pipe:COMMAND.")
