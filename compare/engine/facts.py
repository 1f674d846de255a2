"""What is known of a loaded solver, and whether it is still the same one."""

from dataclasses import dataclass, field


@dataclass
class Facts:
    """What a worker says of the solver that it has really loaded."""

    version: str
    digest: str  # of the solver's own files
    counts: bool
    deterministic: bool
    floor_s: float
    startup_s: float = 0.0
    files: list[str] = field(default_factory=list)
    found: dict[str, str] = field(default_factory=dict)  # such as the form that a function takes

    def change_from(self, before: "Facts") -> str:
        if self.version != before.version:
            return f"its library is {self.version}, not {before.version}"
        return "its files have changed" if self.digest != before.digest else ""
