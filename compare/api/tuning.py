"""`compare tune`: from its arguments to a tuning in a run folder. See compare/tuning."""

import contextlib
import time
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from compare.api import pickles, resuming
from compare.api.arguments import checking_arguments, fields_of, only_given, with_keywords
from compare.api.listener import Listener
from compare.api.loading import Tuning
from compare.api.recording import Recording, new_manifest
from compare.api.running import as_code
from compare.engine import machine
from compare.engine.environments import python_for
from compare.engine.lane import Lanes
from compare.engine.plan import Plan
from compare.engine.settings import MAX_JOBS, MAX_TIMEOUT, NOT_FOR_GATES, Settings, check_range
from compare.engine.specs import OneSolver, Spec, parse_spec
from compare.engine.worker import SolverState
from compare.errors import BadInput, CannotRun, unknown
from compare.flags import AnyPath, Names
from compare.puzzles.choice import Selection
from compare.puzzles.selection import select
from compare.readers.entry import Entry
from compare.runs.audit import audit
from compare.runs.manifest import MadeBy, Manifest, write_manifest
from compare.runs.record import load_record
from compare.runs.tuning import Aim, Stage, TuningState
from compare.runs.writer import Writer, refuse_if_taken
from compare.text import plural
from compare.tuning.conclusion import Advice
from compare.tuning.holdout import CONFIRMING_SEED, hold_out
from compare.tuning.lane import ConfigurationFailed, TunedWorker, TuningLane
from compare.tuning.ledger import Ledger
from compare.tuning.space import space_of
from compare.tuning.stored import StoredTuning
from solvers import Board

BUDGET = 300.0  # the default, in seconds
MIN_BUDGET = 5.0
# The budget must be at least this many times the time limit of one solve. Then no solve has to be
# stopped early to keep within the budget.
LIMITS_PER_BUDGET = 20
MAX_BUDGET = LIMITS_PER_BUDGET * MAX_TIMEOUT
# Before the search, the solver is loaded with this many of each option's first values, and with its
# last value, to check that it accepts them.
CHECKED_VALUES = 8


@checking_arguments
@with_keywords(Settings, without=NOT_FOR_GATES)
@with_keywords(Selection)
def tune(
    sets: Names = (),
    files: Names = (),
    solver: OneSolver | None = None,
    *,
    space: str | None = None,
    aim: str | None = None,
    budget: float | None = None,
    jobs: int | None = None,
    out: AnyPath | None = None,
    cluster: str | None = None,
    resume: AnyPath | None = None,
    command: str | None = None,
    listener: Listener | None = None,
    began: float | None = None,
    **flags: Any,
) -> Tuning:
    """Search for a solver's best options, and judge the winner on problems that were held out. The
    arguments are `compare tune`'s flags. The solver is a spec, a function or an adapter class.

    The budget counts from `began`, a time by `time.monotonic`. By default that is now.
    """
    began = began or time.monotonic()
    listener = listener or Listener()
    if find_spec("optuna") is None:
        raise CannotRun("tune needs Optuna: pip install optuna (the extra [tune])")
    what = {"sets": sets, "files": files, "solver": solver, "aim": aim}
    given = only_given(what | flags | {"budget": budget, "jobs": jobs, "out": out})
    if space is not None:
        given["space"] = space
    if jobs is not None:
        check_range("jobs", jobs, MAX_JOBS)
    if budget is not None and not MIN_BUDGET <= budget <= MAX_BUDGET:
        raise BadInput(
            f"--budget is a number of seconds from {MIN_BUDGET:g} to {MAX_BUDGET:,.0f}, "
            f"not {budget:g}"
        )
    if resume is not None:
        if given.keys() - {"budget", "jobs"}:
            raise BadInput(
                "--resume keeps the settings: only --budget, --jobs and --cluster go with it"
            )
        return _resume(Path(resume), budget, jobs, cluster, listener, began)

    if aim is not None and aim not in list(Aim):
        raise unknown("aim", aim, list(Aim))
    if out is not None:
        refuse_if_taken(Path(out))
    budget = budget or BUDGET
    settings = _settings(fields_of(Settings, given), budget)
    spec = parse_spec("cpsat" if solver is None else solver)
    selection = Selection(**fields_of(Selection, given))
    sources, entries = select(selection, listener.warn)
    entries, split = hold_out(entries, settings.seed)
    if aim == Aim.INTEGRAL and not any(entry.puzzle.sense for entry in entries):
        raise BadInput("--aim integral is for problems with an objective, and these have none")
    tried = space_of(spec, space, [entries[case] for case in split.search])

    command = command or as_code(given, "tune")
    manifest = new_manifest(command, [spec], settings, sources, entries, selection.shuffle, jobs)
    manifest.made_by = MadeBy.TUNE
    manifest.tuning = TuningState(
        budget,
        space={key: list(values) for key, values in tried.values.items()},
        first_guesses=[dict(guess) for guess in tried.first_guesses],
        split=split,
        aim=Aim(aim) if aim else None,
    )
    plan = _one_pass(entries, manifest)
    with contextlib.closing(Writer(Path(out) if out else None, "tune")) as writer:
        refuse_if_taken(writer.folder)  # Check again, now that the folder is locked.
        with pickles.stored(writer, [spec]):
            recording = TuningRecording(writer, manifest, spec, entries, listener, cluster, began)
            recording.has_own_space = space is None
            recording.begin(plan, entries)
            return recording.tuning


def _settings(flags: dict[str, Any], budget: float) -> Settings:
    most = budget / LIMITS_PER_BUDGET
    settings = Settings(timeout=min(Settings.timeout, most)).changed(**flags)
    if settings.timeout > most:
        raise BadInput(
            f"a budget of {budget:g} s is too small for solves of up to {settings.timeout:g} s: "
            f"give --budget {LIMITS_PER_BUDGET * settings.timeout:g} or more, or --timeout {most:g}"
        )
    # In a tuning, the column `repeat` holds each trial's seed, so it must reach the highest seed.
    return replace(settings, repeat=CONFIRMING_SEED, solver_seeds=CONFIRMING_SEED)


def _one_pass(entries: list[Entry], manifest: Manifest) -> Plan:
    """A placeholder plan. `Recording` needs one, but a tuning chooses its solves as it goes."""
    return Plan(entries, manifest.labels[:1], replace(manifest.settings, repeat=1))


def _resume(
    folder: Path,
    budget: float | None,
    jobs: int | None,
    cluster: str | None,
    listener: Listener,
    began: float,
) -> Tuning:
    with resuming.opened(folder, "resume", "tune") as writer:
        record = resuming.record_of(writer, "resume")
        manifest = record.manifest
        audit(record)
        stored = StoredTuning(record)
        state = stored.state
        # If there were too few held-out pairs for a verdict, a new budget runs the remaining ones.
        # That does not test the winner twice, since no verdict was given.
        if budget is not None and stored.conclusion.advice is Advice.TOO_FEW_PAIRS:
            state.stage = Stage.HELD_OUT
        if state.stage is Stage.DONE:
            listener.warn("This tuning is finished, so nothing more is run.")
            finished = Tuning(record)
            finished.write_report()
            return finished
        if budget is not None:
            state.budget = state.spent_s + budget
        resuming.check_sources(manifest)
        entries = resuming.unchanged_entries(record, "resume")
        resuming.note_resumption(manifest, jobs, has_work=True)
        spec = resuming.stored_spec(folder, manifest, 0)
        began -= state.spent_s
        recording = TuningRecording(writer, manifest, spec, entries, listener, cluster, began)
        recording.ledger = stored.ledger
        recording.finish(_one_pass(entries, manifest), entries)
        return recording.tuning


class TuningRecording(Recording):
    """Carries out a tuning in its run folder."""

    command = "tune"

    def __init__(
        self,
        writer: Writer,
        manifest: Manifest,
        spec: Spec,
        entries: list[Entry],
        listener: Listener,
        cluster: str | None,
        began: float,  # the time by `time.monotonic` from which the budget counts
    ) -> None:
        super().__init__(writer, manifest, [spec], listener, cluster)
        assert manifest.tuning is not None
        self.lanes.setup.lane_class = TuningLane
        self.state = manifest.tuning
        self.spec = spec
        self.entries = entries
        self.began = began
        self.ledger = Ledger(manifest.settings.timeout)
        # This is true if the values to try come from the adapter, and not from --space. A value
        # that the installed library refuses is then dropped, and is no error.
        self.has_own_space = False

    def load(self, board: Board | None) -> None:
        installing_since = time.monotonic()
        python_for(self.spec, self.listener.warn)
        self.began += time.monotonic() - installing_since  # Installing does not use up the budget.
        super().load(board)
        self.check_space(_worker_of(self.lanes))
        write_manifest(self.writer.folder, self.manifest)

    def check_space(self, worker: TunedWorker) -> None:
        """Load the solver with each option's values before the search. This finds invalid values
        early, and shows how many threads each value uses."""
        space = self.state.space
        self.note_threads(self.spec.label, worker)
        for key, values in list(space.items()):
            for value in dict.fromkeys([*values[:CHECKED_VALUES], values[-1]]):
                try:
                    worker.change_options({key: value})
                except ConfigurationFailed as refusal:
                    if not self.has_own_space:
                        raise BadInput(f"--space {key}={value}: {refusal.reason}") from None
                    values.remove(value)
                    continue
                self.note_threads(f"{key}={value}", worker)
            if not values:
                del space[key]
        if self.cluster in (None, "local"):
            self._leave_room_for_threads()

    def note_threads(self, name: str, worker: TunedWorker) -> None:
        """Record how many threads the worker's current configuration uses, so that the lanes leave
        room for them. Raises BadInput if this machine has too few cores."""
        facts, cores = worker.facts, machine.cores()
        assert facts is not None
        if facts.threads > cores and self.cluster in (None, "local"):
            raise BadInput(
                f"{name} uses {facts.threads} threads, and this machine has "
                f"{plural(cores, 'core')}, so its time would mean nothing"
            )
        if facts.threads != 1:
            self.lanes.setup.known.setdefault(name, SolverState(facts))

    def solve(self, plan: Plan) -> None:
        # These are imported late because they need Optuna, which is optional.
        from compare.tuning.runner import LaneTrialRunner
        from compare.tuning.tuner import Tuner

        with contextlib.closing(self.executor(has_work=True)) as executor:
            runner = LaneTrialRunner(
                executor,
                self.writer,
                self.manifest,
                self.spec,
                self.entries,
                self.ledger,
                self.began,
                store=self.store,
                tick=self.show_progress,
            )
            try:
                Tuner(self.state, self.ledger, runner, self.manifest.settings.seed).run()
            except KeyboardInterrupt:
                runner.save()
                raise

    def show_progress(self) -> None:
        leader = self.ledger.leader(self.state.leaders)
        gain = self.ledger.estimated_gain(leader, leader, self.state.aim or Aim.TIME)
        self.listener.searched(self.state, gain)

    def reopen(self) -> Tuning:
        """Load the tuning from its folder. The answers are not verified again, since that would use
        up budget."""
        self.tuning = Tuning(load_record(self.writer.folder))
        return self.tuning


def _worker_of(lanes: Lanes) -> TunedWorker:
    (lane,) = lanes.idle
    assert isinstance(lane, TuningLane)
    return lane.worker
