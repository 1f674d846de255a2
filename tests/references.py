"""Workers of the reference solvers that outlive a run, so that tests need not load them again."""

import os
from collections import defaultdict

import pytest

from compare.engine.launch import Launch
from compare.engine.reference import BRUTE_FORCE, Reference
from compare.engine.specs import parse_spec
from compare.engine.worker import Worker


class ReferencePool:
    def __init__(self):
        self.idle = defaultdict(list)  # by the name of the reference
        # These variables belong to no test, so `strays` does not count the pool's processes.
        self.launch = Launch(variables=dict(os.environ))

    def lend(self, name, reference):
        try:
            worker = self.idle[name].pop()
        except IndexError:
            worker = Worker(parse_spec(name), reference.memory, reference.stop, launch=self.launch)
        worker.memory, worker.stop, worker.say = reference.memory, reference.stop, reference.say
        reference.workers[name] = worker

    def take_back(self, name, reference):
        self.idle[name].append(reference.workers.pop(name))

    def close(self):
        for workers in self.idle.values():
            for worker in workers:
                worker.close()


@pytest.fixture(scope="session")
def reference_pool():
    pool = ReferencePool()
    yield pool
    pool.close()


@pytest.fixture
def shared_references(reference_pool, monkeypatch):
    """Runs in the process of the test put their questions to references that are already loaded."""
    ask = Reference.ask

    def ask_a_shared_worker(reference, name, *arguments):
        if name == BRUTE_FORCE:
            return ask(reference, name, *arguments)
        reference_pool.lend(name, reference)
        # If this is interrupted, the worker stays with the run, which ends it.
        replies = ask(reference, name, *arguments)
        reference_pool.take_back(name, reference)
        return replies

    monkeypatch.setattr(Reference, "ask", ask_a_shared_worker)
