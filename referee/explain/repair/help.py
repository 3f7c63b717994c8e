"""What `check` adds to a verdict other than legal. It never changes the verdict, and its time is bounded."""

from contextlib import suppress

from referee.errors import Unreadable
from referee.explain.repair.budget import Budget, OutOfTime, try_out
from referee.explain.report import Record
from referee.language.model.values import Unseen
from referee.replay.outcome import Outcome
from referee.replay.problems import Verdict

SECONDS = 2.0


def extra_help(outcome: Outcome, suggest: bool = False) -> Record:
    found = Record()
    if not outcome.begun:
        return found
    if outcome.verdict == Verdict.UNDETERMINED:
        from referee.explain.repair.unknowns import unknown_help

        found["unknown"] = unknown_help(outcome, Budget(SECONDS))
    if outcome.verdict == Verdict.ILLEGAL:
        from referee.explain.fouls import foul_help

        with suppress(Unreadable, Unseen):
            found.update(foul_help(outcome))
            found["because"] = [Record(reason) for reason in found["because"]]
    if outcome.verdict in (Verdict.ILLEGAL, Verdict.MISMATCH):
        found["rulings"] = saving_rulings(outcome, Budget(SECONDS))
        if suggest:
            from referee.explain.repair.search import find_slips
            from referee.explain.repair.suggestions import slip_help

            found.update(slip_help(outcome.script, find_slips(outcome)))
    return found


def saving_rulings(outcome: Outcome, budget: Budget) -> list[Record]:
    """The readings under which the whole log is legal, of those that there is time to try."""
    script, found = outcome.script, []
    line = (outcome.problem and outcome.problem.line) or 0
    with suppress(OutOfTime):
        for name, ruling in script.setting.ruleset.rulings.items():
            for reading in ruling.readings:
                if reading != script.setting.rulings[name]:
                    other = try_out(script.under({name: reading}), script.entries, budget)
                    if not other.problem and all(entry.line != line for entry in other.replay.unchecked):
                        found.append(Record(ruling=name, reading=reading))
    return found
