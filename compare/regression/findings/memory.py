"""Findings on how much memory the new version uses, compared with the old one."""

from compare.regression.findings.base import Finding
from compare.regression.verdicts import FindingKind


class MoreMemory(Finding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.LARGER
    old_mb: float
    new_mb: float

    def reason(self) -> str:
        return (
            f"its memory went from {self.old_mb:,.1f} MB to {self.new_mb:,.1f} MB, "
            f"{self.new_mb / self.old_mb:.2f} times as much"
        )


class MemoryNotMeasured(Finding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.CANNOT_TELL

    def reason(self) -> str:
        return "memory was not measured on both sides"
