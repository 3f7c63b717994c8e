"""The top and the foot of the page: the verdict, the sums, and the rulings that mattered."""

from pathlib import Path
from typing import NamedTuple

from referee.explain.dispute import Reading, dispute
from referee.explain.parting import Parting
from referee.explain.report import Report, report
from referee.explain.verdict import headline, score_list
from referee.explain.words.phrases import cite
from referee.explain.words.problems import problem_text
from referee.explain.words.result import result_text
from referee.i18n import _
from referee.logs.notation.write import Writer, title
from referee.render.page.steps import Frame
from referee.render.page.words import tone
from referee.replay.outcome import Outcome


class Masthead(NamedTuple):
    """`link` is the words of a link to the last step."""

    title: str
    about: list[str]
    verdict: str
    tone: str
    result: str
    link: str
    notes: list[str]


class Sum(NamedTuple):
    name: str
    total: str
    won: bool
    parts: list[tuple[str, int]]


class Tried(NamedTuple):
    """The game under one reading. `parting` is where it first goes another way."""

    name: str
    sentence: str
    in_force: bool
    result: str
    parting: Parting | None


class Mattered(NamedTuple):
    name: str
    sentence: str
    readings: list[Tried]


class Finale(NamedTuple):
    heading: str
    sums: list[Sum]
    remarks: list[str]
    rulings: list[Mattered]
    other_rulings: str
    warnings: list[tuple[int | None, str, str]]
    caveats: list[str]


def heading(outcome: Outcome, result: Report) -> Masthead:
    log, setting, problem = outcome.script.log, outcome.script.setting, outcome.problem
    game, notes = title(setting.ruleset), log.get("notes", [])
    # The page is for others, who have no need of the folders on this machine.
    about = [game if log.get("title") else Path(log.file).name, _(", ").join(setting.names), log.get("date")]
    link = _("See line {line}").format(line=problem.line) if problem and problem.line else ""
    return Masthead(
        str(log.get("title", game)),
        [str(part) for part in about if part and part != "-"],
        _(result.verdict),
        tone(result.verdict),
        problem_text(Writer(setting), problem) if problem else _result(outcome, result),
        link,
        [str(note) for note in (notes if isinstance(notes, list) else [notes])],
    )


def ending(outcome: Outcome, result: Report, last: Frame) -> Finale:
    writer, found = Writer(outcome.script.setting), dispute(outcome.script, outcome)
    # A log with a problem has no result, even if the problem comes after the end.
    final = result.finished and not result.problem
    sums = [
        Sum(
            name,
            last.score(seat),
            final and name in result.winners,
            [(part.label, part.points) for part in result.sums.get(name, ())],
        )
        for seat, name in enumerate(writer.setting.names)
    ]
    remarks = []
    if final and (tie := result.tie_break):
        remarks += [result_text(outcome), cite(writer.ruleset, tie.rule)]
    if result.unchecked:
        lines = _(", ").join(map(str, dict.fromkeys(waiting.line for waiting in result.unchecked)))
        remarks.append(
            _("not checked yet, as they wait for other players: lines {lines}").format(lines=lines)
        )
    rulings = [
        Mattered(
            writer.text(name, "ruling"),
            writer.text(writer.ruleset.rulings[name].sentence),
            [_tried(reading, writer) for reading in found.readings[name]],
        )
        for name in found.depends_on
    ]
    others = _(", ").join(
        writer.text(name, "ruling") for name in found.readings if name not in found.depends_on
    )
    return Finale(
        _("Final scores") if final else _("Scores where the replay stops"),
        sums,
        remarks,
        rulings,
        others and _("This game ends the same under every reading of: {rulings}.").format(rulings=others),
        [(w.line, _("line {line}").format(line=w.line), w.message) for w in result.warnings],
        result.caveats,
    )


def _result(outcome: Outcome, result: Report) -> str:
    return _("{result} ({scores})").format(result=headline(result), scores=score_list(result, outcome))


def _tried(reading: Reading, writer: Writer) -> Tried:
    if not reading.in_force and not reading.changes:
        result = _("the same outcome")
    elif problem := reading.outcome.problem:
        text = _("{verdict} at line {line}: {message}") if problem.line else "{verdict}: {message}"
        result = text.format(
            verdict=_(problem.verdict), line=problem.line, message=problem_text(writer, problem)
        )
    else:
        result = _result(reading.outcome, report(reading.outcome))
        if reading.changes == ["position"]:
            result += _("; ") + _("only the position at the end is different")
    parted = reading.parting if reading.changes else None
    return Tried(
        writer.text(reading.name, "reading"),
        writer.text(writer.ruleset.rulings[reading.ruling].readings[reading.name]),
        reading.in_force,
        result,
        parted if parted and parted.phase else None,
    )
