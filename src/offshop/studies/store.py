"""Finished runs, a JSON file each. Studies share them, and an interrupted study goes on from them."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from offshop.shop import InputError
from offshop.studies.runs import Outcome, Run, perform
from offshop.support.files import replacing, require_kind
from offshop.support.fingerprint import source_fingerprint
from offshop.support.parallel import finished
from offshop.support.progress import Progress

KIND, FORMAT_VERSION = "offshop study run", 1


@dataclass(frozen=True)
class Store:
    folder: Path
    workers: int | None
    cluster: str | None
    progress: Progress

    def path(self, run: Run) -> Path:
        """Names a run's file after its specification and the code, since a change to either can change the outcome."""
        text = json.dumps([run.specification(), source_fingerprint()], sort_keys=True)
        return self.folder / f"{hashlib.sha256(text.encode()).hexdigest()[:16]}.json"

    def complete(self, runs: Iterable[Run], task: str) -> None:
        """Performs those that have no file yet, in their order, and saves each as it finishes."""
        distinct = {self.path(run): run for run in runs}
        paths = [path for path, run in distinct.items() if not (path.exists() and self.outcome(run))]
        if not paths:
            return
        done = len(distinct) - len(paths)
        self.progress(task, done, len(distinct), "")
        missing = [distinct[path] for path in paths]
        for index, outcome in finished(perform, missing, self.workers, self.cluster, processes=True):
            record = {"kind": KIND, "format_version": FORMAT_VERSION}
            record |= {"specification": missing[index].specification(), "outcome": outcome}
            with replacing(paths[index]) as scratch:
                scratch.write_text(json.dumps(record, indent=1) + "\n")
            done += 1
            self.progress(task, done, len(distinct), "")

    def outcome(self, run: Run) -> Outcome:
        path = self.path(run)
        try:
            record = json.loads(path.read_text())
            require_kind(path, record, KIND, FORMAT_VERSION)
            if record["specification"] != run.specification():
                raise ValueError("it holds another run")
            return dict(record["outcome"])
        except InputError:
            raise
        except (OSError, LookupError, TypeError, ValueError) as error:
            raise InputError(f"{path}: a damaged run ({error}); delete it to run it again") from error
