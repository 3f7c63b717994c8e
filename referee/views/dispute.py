"""What `dispute` says: the rulings that a game hangs on, and the outcome under each reading."""

from collections.abc import Iterator
from typing import Any

from referee.explain.dispute import Dispute, Reading
from referee.explain.parting import Contrast, Parting
from referee.i18n import _
from referee.model.ruleset import SETUP
from referee.notation.write import Writer
from referee.replay.outcome import Outcome
from referee.words.phrases import cite
from referee.words.problems import problem_text
from referee.words.report import Report, report
from referee.words.verdict import headline, score_list

_CONTRASTS = 4


def dispute_data(found: Dispute) -> dict[str, Any]:
    script = found.outcome.script
    writer, played = Writer(script.setting), report(found.outcome)
    rulings = [
        {
            "name": name,
            "sentence": writer.text(writer.ruleset.rulings[name].sentence),
            "in_force": script.setting.rulings[name],
            "readings": [_reading_data(reading, writer) for reading in readings],
        }
        for name, readings in found.readings.items()
    ]
    return _data(played, found.depends_on, rulings)


def unreadable_data(result: Report) -> dict[str, Any]:
    """`depends_on` is null and not empty, as nothing was tried."""
    return _data(result, None, [])


def _data(result: Report, depends_on: list[str] | None, rulings: list[dict[str, Any]]) -> dict[str, Any]:
    head = {key: getattr(result, key) for key in ("file", "game", "verdict", "problem")}
    return head | {"depends_on": depends_on, "rulings": rulings}


def _reading_data(reading: Reading, writer: Writer) -> dict[str, Any]:
    result, parted = report(reading.outcome), reading.parting
    return {
        "name": reading.name,
        "sentence": _sentence(reading, writer),
        "changes": reading.changes,
        "parts_at": parted
        and {"line": parted.line, "round": parted.round, "phase": parted.phase, "rule": parted.rule},
        "verdict": result.verdict,
        "problem": result.problem,
        "finished": result.finished and not result.problem,
        "winners": reading.winners,
        "scores": result.scores,
        "position": result.position,
    }


def dispute_lines(found: Dispute) -> Iterator[str]:
    script, names = found.outcome.script, found.depends_on
    writer = Writer(script.setting)
    if not found.readings:
        answer = _("this game has no rulings, so there is no other reading to try")
    elif names:
        answer = _("this game hangs on {rulings}").format(rulings=_(", ").join(names))
    else:
        answer = _("no other reading of any ruling changes anything")
    yield f"{script.log.file}: {answer}"
    if not names:
        yield from (f"  {line}" for line in _outcome(found.outcome))
    for name in names:
        yield ""
        yield f"{name}{_(': ')}{writer.text(writer.ruleset.rulings[name].sentence)}"
        yield from (f"  {line}" for line in _ruling(found.readings[name], writer))
    others = {name: readings for name, readings in found.readings.items() if name not in names}
    if names and others:
        yield ""
    yield from (line if names else f"  {line}" for line in _others(others))


def _ruling(readings: list[Reading], writer: Writer) -> Iterator[str]:
    played = next(reading for reading in readings if reading.in_force)
    yield _("{reading} (in force): {sentence}").format(
        reading=played.name, sentence=_sentence(played, writer)
    )
    yield from (f"  {line}" for line in _outcome(played.outcome))
    for reading in readings:
        if reading.in_force:
            continue
        yield f"{reading.name}{_(': ')}{_sentence(reading, writer)}"
        if not reading.changes:
            yield "  " + _("the same outcome")
            continue
        yield from (f"  {line}" for line in _outcome(reading.outcome))
        if reading.changes == ["position"]:
            yield "  " + _("only the position at the end is different")
        if reading.parting:
            yield from _parting(reading.parting, played.name, reading.name, writer)


def _sentence(reading: Reading, writer: Writer) -> str:
    return writer.text(writer.ruleset.rulings[reading.ruling].readings[reading.name])


def _outcome(outcome: Outcome) -> Iterator[str]:
    if not (problem := outcome.problem):
        result = report(outcome)
        yield f"{_('legal')}{_(': ')}{headline(result)} ({score_list(result, outcome)})"
        return
    verdict, message = _(problem.verdict), problem_text(Writer(outcome.script.setting), problem)
    yield (
        _("{verdict} at line {line}: {message}").format(verdict=verdict, line=problem.line, message=message)
        if problem.line
        else f"{verdict}: {message}"
    )
    yield _("the log can't be followed past there, so it gives no winner")


def _parting(parted: Parting, one: str, other: str, writer: Writer) -> Iterator[str]:
    if parted.phase is None:
        text = _("{one} and {other} part only in the scoring")
    elif parted.line is None:
        text = _("{one} and {other} part from the start")
    elif parted.phase == SETUP:
        text = _("{one} and {other} first part at line {line}, in set-up")
    else:
        text = _("{one} and {other} first part at line {line}, in round {round}, phase {phase}")
    yield text.format(
        one=one, other=other, line=parted.line, round=parted.round, phase=writer.name(parted.phase or "")
    )
    if parted.rule:
        yield f"  {cite(writer.ruleset, parted.rule)}"
    for contrast in parted.contrasts[:_CONTRASTS]:
        yield f"  {_contrast(contrast, one, other, writer)}"
    if (more := len(parted.contrasts) - _CONTRASTS) > 0:
        yield "  " + _("other differences: {count}").format(count=more)


def _contrast(contrast: Contrast, one: str, other: str, writer: Writer) -> str:
    what = writer.name(contrast.key)
    if contrast.player is not None:
        what = _("{player}'s {name}").format(player=contrast.player, name=what)
    sides = [
        (_(", ").join(items), name) for items, name in ((contrast.one, one), (contrast.other, other)) if items
    ]
    text = _("{value} under '{reading}'") if len(sides) > 1 else _("{value} only under '{reading}'")
    return what + _(": ") + _("; ").join(text.format(value=value, reading=name) for value, name in sides)


def _others(rulings: dict[str, list[Reading]]) -> Iterator[str]:
    idle = []
    for name, readings in rulings.items():
        if parted := next((reading.parting for reading in readings if reading.parting), None):
            yield _("{ruling} comes up in round {round}, but every reading ends the same").format(
                ruling=name, round=parted.round
            )
        else:
            idle.append(name)
    if idle:
        yield _("no difference at any point: {rulings}").format(rulings=_(", ").join(idle))
