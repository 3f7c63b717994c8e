"""The tree of steps for authors, as `explain --trace` and as JSON: what each rule saw and changed."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from referee.engine.trace import ChangeKind
from referee.explain.changes import describe_changes_for_authors, describe_event
from referee.explain.steps import Step, StepTree, build_tree, written_line
from referee.explain.words.owed import moment_text, round_text
from referee.explain.words.result import describe_result, ending_text
from referee.explain.words.rules import citation, rule_notes
from referee.explain.words.speaker import Speaker, indented
from referee.i18n import N_, _
from referee.language.model.ruleset import Ruleset
from referee.language.model.terms import Role, Topic
from referee.language.model.types import NUMBER
from referee.language.model.values import is_known
from referee.logs.notation.write import Writer
from referee.replay.events import Automatic, Event, LeftOutAs
from referee.replay.outcome import Outcome

_CHANGES_LISTED = 10
_WHY_FILLED = {
    LeftOutAs.PASS: N_("a pass may be left out"),
    LeftOutAs.SECRET: N_("a secret move may be left out"),
    LeftOutAs.UNWRITTEN: N_("it wasn't written down"),
    LeftOutAs.IMPLIED: N_("it had one possible answer"),
}


def _is_satisfied(step: Step) -> bool:
    """Whether a step is a requirement that was met."""
    return step.firing.role is Role.CHECK and step.firing.fits and not step.firing.broke


def _is_idle(step: Step) -> bool:
    """Whether a step's rule didn't apply."""
    return not (step.firing.fits or step.firing.broke)


def drop_repeats(writer: Writer, tree: StepTree) -> StepTree:
    """Drops values already shown in the phase, and passed checks of rules shown elsewhere in the event."""
    seen = set[tuple[object, ...]]()

    def is_new(step: Step) -> bool:
        event, firing = step.event, step.firing
        if firing.role is not Role.VALUE:
            return True
        key = (event.round, event.phase, firing.rule, *step.values_seen(writer), _result(writer, step))
        new = key not in seen
        seen.add(key)
        return new

    def without_checks(steps: list[Step]) -> list[Step]:
        others = {step.firing.rule for step in steps if not _is_satisfied(step)}
        last = {step.firing.rule: step for step in steps if step.firing.rule not in others}
        return [step for step in steps if not _is_satisfied(step) or last.get(step.firing.rule) is step]

    return {event: without_checks(list(filter(is_new, steps))) for event, steps in tree.items()}


def headline(writer: Writer, event: Event) -> str:
    """Describes an event. For a filled-in move, it adds why the log may leave the move out."""
    if not (event.move and event.filled):
        return describe_event(writer, event)
    return _("{player}: {move} (filled in, as {why})").format(
        player=_name(writer, event.move.seat), move=_move(writer, event), why=_(_WHY_FILLED[event.filled])
    )


def event_data(writer: Writer, event: Event, steps: list[Step]) -> dict[str, Any]:
    """An event and its steps as JSON."""
    return {
        "what": event.what,
        "line": written_line(event),
        "round": event.round,
        "phase": event.phase,
        "player": _name(writer, event.move.seat if event.move else None),
        "move": _move(writer, event),
        "filled": event.filled,
        "headline": headline(writer, event),
        "steps": [_step_data(writer, step) for step in steps],
    }


def _step_data(writer: Writer, step: Step) -> dict[str, Any]:
    """A step as JSON. `rule`, `standing` and `outcome` are the same in every language."""
    firing, applied = step.firing, "satisfied" if _is_satisfied(step) else "applied"
    unbroken = applied if firing.fits else "not applied"
    cut = [_("more happened than can be told here")] if firing.cut else []
    return {
        "rule": firing.rule,
        "standing": step.rule.standing,
        "sentence": writer.sentence(firing.rule),
        "outcome": "broken" if firing.broke else unbroken,
        "player": _name(writer, firing.seat),
        "depth": firing.depth,
        "subject": _subject(writer, step),
        "saw": step.values_seen(writer),
        "changes": describe_changes_for_authors(writer, firing.changes) + cut,
        "gave": _result(writer, step),
        "broke": writer.message(firing.broke) if firing.broke else None,
        "outranked": step.outranked,
        "rulings": firing.rulings,
    }


def _name(writer: Writer, seat: int | None) -> str | None:
    return None if seat is None else writer.setting.names[seat]


def _move(writer: Writer, event: Event) -> str | None:
    return writer.move(event.move.kind, event.move.values) if event.move else None


def _result(writer: Writer, step: Step) -> str | None:
    gave = step.firing.gave
    return f"{writer.name(step.rule.home.name)} = {writer.fact(gave)}" if gave else None


def _subject(writer: Writer, step: Step) -> str | None:
    """The piece that a step's chain is about, as it was before the chain."""
    about = step.chain.firing.about if step.chain else ()
    pieces = (f for f in about if f.type.core.name in writer.ruleset.pieces and f.value is not None)
    return next((writer.value(fact.type, fact.value) for fact in pieces), None)


class TracePrinter:
    """Lays out steps as lines of text. It gives a rule's sentence only the first time."""

    def __init__(self, writer: Writer) -> None:
        self.writer, self.ruleset = writer, writer.ruleset
        self.cited: set[str] = set()

    def cite(self, rule: str) -> str:
        """A rule in full, or only its name if it has been cited before."""
        if rule in self.cited:
            return rule
        self.cited.add(rule)
        # An author knows a rule by its name in the ruleset, whatever the language.
        _translated, standing, sentence, _notes = citation(self.ruleset, rule)
        return _("{rule} ({standing}): {sentence}").format(rule=rule, standing=standing, sentence=sentence)

    def rule_lines(self, rule: str, tree: StepTree) -> Iterator[str]:
        """Lines for a queried rule: its sentence, its condition if that ever failed, and its notes."""
        if rule not in self.cited:
            yield self.cite(rule)
        if any(step.firing.rule == rule and _is_idle(step) for steps in tree.values() for step in steps):
            whens = (line.text for line in self.ruleset.tree.whens(rule))
            yield _("{rule} applies only: {condition}").format(rule=rule, condition="; ".join(whens))
        yield from rule_notes(self.writer, rule)

    def tree_lines(self, tree: StepTree, tried: int | None = None) -> Iterator[str]:
        """Every event, under its round and phase. Moves on the line `tried` aren't in the log."""
        heading: tuple[int, str | None] | None = None
        for (round_, bare), events in groupby(tree, lambda e: (e.round, bool(e.filled and not tree[e]))):
            if bare:
                if not heading or heading[0] != round_:
                    heading = (round_, None)
                    yield f"{round_text(round_)}:"
                yield f"  {self._filled_line(events)}"
                continue
            for event in events:
                lines = self._event_lines(event, tree[event], tried)
                # In a game of one phase, naming it says nothing.
                phase = event.phase if len(self.ruleset.phases) > 1 else None
                if lines and heading != (round_, phase):
                    heading = (round_, phase)
                    yield f"{moment_text(self.writer, round_, phase)}:"
                yield from indented(lines)

    def _filled_line(self, events: Iterable[Event]) -> str:
        """One line for a run of moves that were filled in and did nothing."""
        turns = groupby((event.move for event in events if event.move), lambda move: move.seat)
        moves = (
            f"{_name(self.writer, seat)}: {'; '.join(self.writer.move(m.kind, m.values) for m in own)}"
            for seat, own in turns
        )
        return _("filled in: {moves}").format(moves=" · ".join(moves))

    def _event_lines(self, event: Event, steps: list[Step], tried: int | None) -> list[str]:
        lines, checks = [], list(filter(_is_satisfied, steps))
        if checks and len(steps) > 1:
            lines = [_("it keeps to {rules}").format(rules=_(", ").join(step.firing.rule for step in checks))]
            steps = [step for step in steps if step not in checks]
        for (seat, _chain), chain in groupby(steps, lambda step: (_owner(step), step.chain)):
            lines += self._chain_lines(_name(self.writer, seat), list(chain))
        if isinstance(event, Automatic):
            return lines
        head, line = headline(self.writer, event), written_line(event)
        if line not in (None, tried):
            head = _("line {line}: {text}").format(line=line, text=head)
        return [head, *indented(lines)]

    def _chain_lines(self, player: str | None, steps: list[Step]) -> list[str]:
        """Lines for one player's or piece's steps, headed by its name unless the event is a move."""
        lines = [line for step in steps for line in self.step_lines(step)]
        subject = _subject(self.writer, steps[0])
        if steps[0].event.move or not (player or subject) or not lines:
            return lines
        if len(lines) == 1 and player:
            return lines if player in lines[0] else [f"{player}{_(': ')}{lines[0]}"]
        whose = _("{player}'s {name}").format(player=player, name=subject)
        return [f"{whose if player and subject else player or subject}:", *indented(lines)]

    def step_lines(self, step: Step) -> list[str]:
        """One step: its rule, what it saw and did, and the rules that it outranked."""
        data, is_first = _step_data(self.writer, step), step.firing.rule not in self.cited
        head, form = self.cite(step.firing.rule), _("ruling {name} = {reading}")
        rulings = [form.format(name=name, reading=reading) for name, reading in data["rulings"].items()]
        seen = _("; ").join([*data["saw"], *rulings])
        result = _("; ").join(filter(None, [*data["changes"], data["gave"], data["broke"]]))
        both = _("{seen}, so {result}").format(seen=seen, result=result)
        detail = both if seen and result else seen or result
        if _is_idle(step):
            head = _("didn't apply: {rule}").format(rule=head)
        if detail:
            lines = [head, f"  {detail}"] if is_first else [f"{head}{_(': ')}{detail}"]
        else:
            # Omit a rule, once cited, that only triggers others: their lines show what it did.
            lines = [head] if is_first or data["outranked"] or not step.children else []
        return lines + indented(_("it outranks {rule}").format(rule=self.cite(r)) for r in data["outranked"])


def _owner(step: Step) -> int | None:
    """The seat that a step belongs to, or None for a computed value outside any piece's chain."""
    return None if step.firing.role is Role.VALUE and not step.chain else step.firing.seat


# ---- Why the scores are what they are. The replay must have been traced.


def scored_fields(ruleset: Ruleset) -> set[str]:
    """The names of the state that scoring reads."""
    rules = (rule for rule in ruleset.rules.values() if rule.home.topic is Topic.SCORING)
    return {name for rule in rules for name in rule.reads}


def scores_data(outcome: Outcome, only: int | None) -> dict[str, Any]:
    """The result and the scores as JSON, for all players or for `only` one."""
    writer, players = Writer(outcome.resolved.setting), {}
    names, winning = writer.setting.names, writer.ruleset.winning
    for seat, (text, score) in enumerate(zip(describe_result(outcome).scores, outcome.scores, strict=True)):
        if only in (None, seat):
            parts = zip(score.parts if score else (), text.parts, strict=True)
            players[text.player] = {
                "score": text.total,
                "out": text.out,
                "sum": [{"rule": one.rule, "label": said[0], "points": one.points} for one, said in parts],
                "steps": [_step_data(writer, step) for step in _scoring_steps(outcome, seat)],
                "counts": list(_counts(outcome, seat)),
            }
    return {
        "finished": outcome.finished,
        "round": outcome.state.round,
        "ended_by": outcome.state.ended or None,
        "winners": [names[winner] for winner in outcome.result.winners],
        "rule": winning.rule if winning else None,
        "contests": [
            {"by": rank.label, "highest": rank.highest, "values": {names[s]: v for s, v in values.items()}}
            for rank, values in outcome.result.contests
        ],
        "players": players,
    }


def _scoring_steps(outcome: Outcome, seat: int) -> Iterator[Step]:
    """The steps that gave a player's score, or that show why there is none."""
    ruleset, scored = outcome.resolved.setting.ruleset, outcome.replay.history[-1]
    for step in build_tree(ruleset, [scored])[scored]:
        *_inner, root = step.path_to_root()
        if ruleset.winning and root.firing.rule == ruleset.winning.rule:
            # The winning rule is shown once for everybody, so show it here only if it excludes this player.
            shown = not root.firing.fits
        else:
            shown = root.firing.fits or outcome.scores[seat] is None
        if root.firing.seat == seat and shown and (step is root or step.is_main):
            yield step


def _counts(outcome: Outcome, seat: int) -> Iterator[dict[str, Any]]:
    """Each of a player's numbers that scoring reads, with its changes."""
    ruleset, scored = outcome.state.ruleset, scored_fields(outcome.state.ruleset)
    for name, field in ruleset.player_fields.items():
        value = outcome.state.players[seat][field.index]
        if name in scored and not field.noted and field.type.name == NUMBER.name and is_known(value):
            yield {"name": name, "value": value, "changes": list(_count_changes(outcome, seat, name))}


def _count_changes(outcome: Outcome, seat: int, name: str) -> Iterator[dict[str, Any]]:
    """How one number changed. One rule's changes in a round count as one."""
    changes = (
        (event, firing.rule, change)
        for event in outcome.replay.history
        for firing in event.firings
        for change in firing.changes
        if change[:3] == (ChangeKind.SET, seat, name) and is_known([change.before, change.after])
    )
    for (round_, rule), group in groupby(changes, lambda found: (found[0].round, found[1])):
        events, _rules, run = zip(*group, strict=True)
        line = written_line(events[-1]) if events[-1].move else None
        yield {"round": round_, "line": line, "rule": rule, "from": run[0].before, "to": run[-1].after}


def traced_score_lines(printer: TracePrinter, outcome: Outcome, only: int | None) -> Iterator[str]:
    """Lines for each score and its rules, then the result. Gives more detail if `only` picks a player."""
    scores = describe_result(outcome).scores
    for seat in range(len(scores)) if only is None else [only]:
        yield scores[seat].sentence
        for step in _scoring_steps(outcome, seat):
            if _is_idle(step) or step.firing.gave:
                yield from indented(printer.step_lines(step))
            elif step.firing.rule not in printer.cited:
                yield f"  {printer.cite(step.firing.rule)}"
        if only is not None:
            yield from indented(_count_lines(printer.writer, _counts(outcome, seat), _CHANGES_LISTED))
        elif scores[seat].out:
            spent = [count for count in _counts(outcome, seat) if not count["value"]]
            yield from indented(_count_lines(printer.writer, spent, 1))
    if not outcome.finished:
        yield _("The game isn't over, so nobody has won yet.")
        return
    ended, rule = ending_text(outcome), outcome.state.ended
    yield _("{ended}, by {rule}").format(ended=ended, rule=printer.cite(rule)) if rule else ended
    yield Speaker(outcome.resolved.setting).as_sentence(describe_result(outcome).explained)
    if winning := printer.ruleset.winning:
        yield f"  {printer.cite(winning.rule)}"


def _count_lines(writer: Writer, counts: Iterable[dict[str, Any]], most: int) -> Iterator[str]:
    """One line for the numbers that never changed, and one for each other with its last few changes."""
    pairs = [(f"{writer.name(count['name'])} = {count['value']}", count["changes"]) for count in counts]
    if steady := [head for head, changes in pairs if not changes]:
        yield _("; ").join(steady)
    for head, changes in pairs:
        if changes:
            more = "…; " if 1 < most < len(changes) else ""
            yield f"{head}: {more}{_('; ').join(map(_change_text, changes[-most:]))}"


def _change_text(change: dict[str, Any]) -> str:
    on_line = _("{before} → {after} on line {line} ({rule})")
    form = on_line if change["line"] else _("{before} → {after} in {when} ({rule})")
    return form.format(before=change["from"], after=change["to"], when=round_text(change["round"]), **change)
