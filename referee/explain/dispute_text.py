"""What `dispute` says: the rulings that a game hangs on, and the outcome under each reading."""

from collections.abc import Iterator
from typing import Any

from referee.explain.dispute import Dispute, Reading
from referee.explain.parting import Contrast, Parting
from referee.explain.report import Report, report
from referee.explain.story.printer import passage_data
from referee.explain.verdict import headline, score_list
from referee.explain.words.phrases import cite, round_text, ruling_flag
from referee.explain.words.problems import problem_text
from referee.explain.words.speaker import Speaker, listed
from referee.i18n import _
from referee.logs.notation.write import Writer
from referee.replay.outcome import Outcome

_DIFFERENCES = 4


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
        "story": [passage_data(one, writer.setting.names) for one in reading.stories[1]],
        "story_in_force": [passage_data(one, writer.setting.names) for one in reading.stories[0]],
    }


def dispute_lines(found: Dispute) -> Iterator[str]:
    script, names = found.outcome.script, found.depends_on
    writer = Writer(script.setting)
    yield f"{script.log.file}: {_headline(found, writer)}"
    if all(one.changes in ([], ["position"]) for name in names for one in found.readings[name]):
        yield f"  {_outcome(found.outcome)}"
    for name in names:
        yield ""
        yield f"{writer.text(name, 'ruling')}{_(': ')}{writer.text(writer.ruleset.rulings[name].sentence)}"
        yield from (f"  {line}" for line in _ruling(found.readings[name], writer))
    if others := list(_others(found, writer)):
        yield from ("", *others) if names else (f"  {line}" for line in others)


def _headline(found: Dispute, writer: Writer) -> str:
    if not found.readings:
        return _("this game has no rulings, so there is no other reading to try")
    decisive = [name for name in found.depends_on if any(one.changes_result for one in found.readings[name])]
    rulings, others = (
        listed([_("'{move}'").format(move=writer.text(name, "ruling")) for name in names])
        for names in (decisive, [name for name in found.depends_on if name not in decisive])
    )
    if rulings and others:
        return _("the result hangs on {rulings}; only the last position hangs on {others}").format(
            rulings=rulings, others=others
        )
    if rulings:
        return _("the result hangs on {rulings}").format(rulings=rulings)
    if others:
        return _("no ruling changes the result; only the last position hangs on {others}").format(
            others=others
        )
    return _("no other reading of any ruling changes anything")


def _ruling(readings: list[Reading], writer: Writer) -> Iterator[str]:
    played = next(reading for reading in readings if reading.in_force)
    others = [reading for reading in readings if reading.changes]
    first = others[0]
    yield _("As ruled ({reading}): {sentence}").format(
        reading=writer.text(played.name, "reading"), sentence=_sentence(played, writer)
    )
    yield from (f"  {line}" for line in _side(first, 0, writer))
    for reading in others:
        flag = ruling_flag(writer.ruleset, reading.ruling, reading.name)
        yield _("Under the other reading ({flag}): {sentence}").format(
            flag=flag, sentence=_sentence(reading, writer)
        )
        yield from (f"  {line}" for line in _side(reading, 1, writer))
    if first.parting:
        yield _parting(first.parting)
        if first.parting.rule:
            yield cite(writer.ruleset, first.parting.rule)


def _side(reading: Reading, side: int, writer: Writer) -> Iterator[str]:
    """What happens on the table as played (0), or under the reading (1), and how that ends."""
    story, outcome = reading.stories[side], (reading.played, reading.outcome)[side]
    yield from (passage.text for passage in story[:_DIFFERENCES])
    if reading.parting and not any(reading.stories):
        yield from (_contrast(one, side, writer) for one in reading.parting.contrasts[:_DIFFERENCES])
    elif not story and not outcome.problem:
        yield _("That doesn't happen.") if side else _("Nothing else happens there.")
    if reading.changes != ["position"]:
        yield _outcome(outcome)


def _sentence(reading: Reading, writer: Writer) -> str:
    return writer.text(writer.ruleset.rulings[reading.ruling].readings[reading.name])


def _outcome(outcome: Outcome) -> str:
    if not (problem := outcome.problem):
        result = report(outcome)
        form = (
            _("In the end, {result} ({scores}).")
            if outcome.finished
            else _("The game isn't over, and the scores so far are {scores}.")
        )
        return form.format(result=headline(result), scores=score_list(result, outcome))
    verdict, message = _(problem.verdict), problem_text(Writer(outcome.script.setting), problem)
    form = _("{verdict} at line {line}: {message}") if problem.line else "{verdict}: {message}"
    return form.format(verdict=verdict, line=problem.line, message=message)


def _parting(parted: Parting) -> str:
    if parted.phase is None:
        return _("The readings part only in the scoring.")
    text = (
        _("The readings part in {when}, at line {line}.")
        if parted.line
        else _("The readings part in {when}.")
    )
    return text.format(when=round_text(parted.round), line=parted.line)


def _contrast(contrast: Contrast, side: int, writer: Writer) -> str:
    """For rules that leave the story alike, such as those that only keep a count."""
    speaker, items = Speaker(writer.setting), (contrast.one, contrast.other)[side]
    seat = None if contrast.player is None else writer.setting.names.index(contrast.player)
    what = speaker.owned(seat, speaker.word_for(contrast.key))
    form = _("{what} has {value}") if items else _("{what} lacks {value}")
    return speaker.whole(form.format(what=what, value=listed(items or contrast.one or contrast.other)))


def _others(found: Dispute, writer: Writer) -> Iterator[str]:
    for name, readings in found.readings.items():
        if name not in found.depends_on and (
            parted := next((one.parting for one in readings if one.parting), None)
        ):
            text = _("'{ruling}' comes up in round {round}, but every reading ends the same.")
            yield text.format(ruling=writer.text(name, "ruling"), round=parted.round)
