"""Scenes, scores and problems as lines of text. A rule's sentence is given only the first time."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from referee.engine.state import Setting
from referee.explain.story.steps import RuleAtWork, Scene, TraceBuilder, Upshot
from referee.explain.words.owed import moment_text, round_text
from referee.i18n import _
from referee.language.model.ruleset import Role

_CHANGES_LISTED = 10


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]


class TracePrinter(TraceBuilder):
    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.cited: set[str] = set()

    def cite(self, rule: str) -> str:
        if rule in self.cited:
            return rule
        self.cited.add(rule)
        words = {"standing": _(self.ruleset.rules[rule].standing), "sentence": self.sentence(rule)}
        return _("{rule} ({standing}): {sentence}").format(rule=rule, **words)

    def rule_notes(self, rule: str, scenes: Sequence[Scene] = ()) -> Iterator[str]:
        """The rule itself, unless it has been given, and what the ruleset adds about it."""
        if rule not in self.cited:
            yield self.cite(rule)
        if any(
            step.rule == rule and step.outcome is Upshot.NOT_APPLIED
            for scene in scenes
            for step in scene.steps
        ):
            whens = (line.text for line in self.tree.whens(rule))
            yield _("{rule} applies only: {condition}").format(rule=rule, condition="; ".join(whens))
        for standing, text in self.ruleset.rules[rule].notes:
            form = _("note on {rule} ({standing}): {text}") if standing else _("note on {rule}: {text}")
            yield form.format(rule=rule, standing=_(standing) if standing else "", text=self.text(text))

    # ---- Steps

    def step_lines(self, step: RuleAtWork) -> list[str]:
        fresh, detail = step.rule not in self.cited, step.detail
        head = self.cite(step.rule)
        if step.outcome is Upshot.NOT_APPLIED:
            head = _("didn't apply: {rule}").format(rule=head)
        if fresh or (not detail and (step.outranked or not step.node.children)):
            lines = [head, f"  {detail}"] if detail else [head]
        else:
            lines = [f"{head}{_(': ')}{detail}"] if detail else []
        return lines + _indented(_("it outranks {rule}").format(rule=self.cite(r)) for r in step.outranked)

    def _steps(self, scene: Scene) -> Iterator[str]:
        satisfied = [step for step in scene.steps if step.outcome is Upshot.SATISFIED]
        others = [step for step in scene.steps if step.outcome is not Upshot.SATISFIED]
        if len(satisfied) > 1 or (satisfied and others):
            yield _("it keeps to {rules}").format(rules=_(", ").join(step.rule for step in satisfied))
        else:
            others = scene.steps
        for (player, _thread), group in groupby(others, lambda step: (self._owner(step), step.node.thread)):
            steps = list(group)
            lines = [line for step in steps for line in self.step_lines(step)]
            subject = steps[0].subject
            if scene.move or not (player or subject) or not lines:
                yield from lines
            elif len(lines) == 1 and player:
                yield lines[0] if player in lines[0] else f"{player}{_(': ')}{lines[0]}"
            else:
                whose = _("{player}'s {name}").format(player=player, name=subject)
                yield f"{whose if player and subject else player or subject}:"
                yield from _indented(lines)

    def _owner(self, step: RuleAtWork) -> str | None:
        """A value is worked out for whoever asks, and is nobody's in particular."""
        return None if step.node.firing.role is Role.VALUE and not step.node.thread else step.player

    # ---- Scenes

    def scene_lines(self, scenes: list[Scene], tried: int | None = None) -> Iterator[str]:
        """`tried` is the line number of moves that aren't in the log."""
        place: tuple[int, str | None] | None = None
        for (round_, bare), group in groupby(scenes, lambda s: (s.round, bool(s.filled and not s.steps))):
            if bare:
                if not place or place[0] != round_:
                    place = (round_, None)
                    yield f"{round_text(round_)}:"
                yield f"  {_filled_in(list(group))}"
                continue
            for scene in group:
                lines = list(self._steps(scene))
                if not scene.is_automatic:
                    numbered = _("line {line}: {text}").format(line=scene.line, text=scene.headline)
                    lines = [
                        numbered if scene.line not in (None, tried) else scene.headline,
                        *_indented(lines),
                    ]
                # In a game of one phase, naming it says nothing.
                phase = scene.phase if len(self.ruleset.phases) > 1 else None
                if lines and place != (place := (round_, phase)):
                    yield f"{moment_text(self, round_, phase)}:"
                yield from _indented(lines)

    # ---- Scores

    def score_lines(self, scores: dict[str, Any], in_full: bool) -> Iterator[str]:
        for name, player in scores["players"].items():
            yield _score_headline(name, player, scores["finished"])
            for step in player["steps"]:
                if step.outcome is Upshot.NOT_APPLIED or step.gave:
                    yield from _indented(self.step_lines(step))
                elif step.rule not in self.cited:
                    yield f"  {self.cite(step.rule)}"
            counts = [c for c in player["counts"] if in_full or (player["out"] and not c["value"])]
            if steady := [f"{self.name(c['name'])} = {c['value']}" for c in counts if not c["changes"]]:
                yield f"  {_('; ').join(steady)}"
            yield from (
                f"  {self._count(c, _CHANGES_LISTED if in_full else 1)}" for c in counts if c["changes"]
            )
        if not scores["finished"]:
            yield _("The game isn't over, so nobody has won yet.")
            return
        ended = _("The game ended in round {round}").format(round=scores["round"])
        yield (
            _("{ended}, by {rule}").format(ended=ended, rule=self.cite(scores["ended_by"]))
            if scores["ended_by"]
            else ended
        )
        yield self._winners(scores)
        if scores["rule"]:
            yield f"  {self.cite(scores['rule'])}"

    def _count(self, count: dict[str, Any], most: int) -> str:
        steps = []
        for change in count["changes"][-most:]:
            form = (
                _("{before} → {after} on line {line} ({rule})")
                if change["line"]
                else _("{before} → {after} in {when} ({rule})")
            )
            steps.append(
                form.format(
                    before=change["from"], after=change["to"], when=round_text(change["round"]), **change
                )
            )
        head = f"{self.name(count['name'])} = {count['value']}"
        more = "…; " if 1 < most < len(count["changes"]) else ""
        return f"{head}: {more}{_('; ').join(steps)}"

    def _winners(self, scores: dict[str, Any]) -> str:
        winners, contests = scores["winners"], []
        form = _("{players} wins") if len(winners) == 1 else _("{players} share the win")
        head = form.format(players=_(", ").join(winners)) if winners else _("Nobody wins")
        for contest in scores["contests"]:
            form = _("highest {what} ({values})") if contest["highest"] else _("lowest {what} ({values})")
            values = _(", ").join(f"{name} {value}" for name, value in contest["values"].items())
            contests.append(form.format(what=self.name(contest["by"]), values=values))
        if not contests:
            return (
                _("{result}: nobody else is in the running.").format(result=head)
                if len(winners) == 1 and scores["rule"]
                else head
            )
        return _("{result}, going by {contests}.").format(
            result=head, contests=_(", tied; then ").join(contests)
        )


def _filled_in(scenes: list[Scene]) -> str:
    turns = groupby(scenes, lambda scene: scene.player)
    moves = (f"{player}: {'; '.join(scene.move or '' for scene in own)}" for player, own in turns)
    return _("filled in: {moves}").format(moves=" · ".join(moves))


def _score_headline(name: str, player: dict[str, Any], finished: bool) -> str:
    if player["score"] is None:
        form = (
            _("{player} is out, and has no score.")
            if player["out"]
            else _("{player}'s score rests on a value that the log doesn't give.")
        )
        return form.format(player=name)
    form = _("{player} scores {score}") if finished else _("{player} scores {score} so far")
    parts = " + ".join(_("{points} for {label}").format(**part) for part in player["sum"])
    return form.format(player=name, score=player["score"]) + (f" = {parts}" if parts else "")
