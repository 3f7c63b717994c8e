"""Compiles phases, the rules that run by themselves, scoring and the picture."""

from collections.abc import Collection, Iterator

from referee.checker.rules import RULES, Rules
from referee.checker.statements import EFFECTS, FLOW, check_line
from referee.codegen.code import Body
from referee.errors import suggest
from referee.i18n import _
from referee.model import types
from referee.model.ruleset import PASS, Phase, Rank, Reaction, Step, Winning
from referee.syntax.mistakes import MistakeFound, Node, Word

_STEPS = ("must", "may")


def reach(compiler: Rules, functions: Collection[str], seen: set[str]) -> Iterator[Body]:
    """The functions, and every action that they can set off, but for those already `seen`."""
    waiting = list(functions)
    while waiting:
        if (name := waiting.pop()) not in seen and (body := compiler.module.bodies.get(name)):
            seen.add(name)
            waiting += body.actions
            yield body


def reactions(compiler: Rules, block: Node, role: str = "effect") -> list[Reaction]:
    """A function for each rule in the block. Actions must be compiled already."""
    allowed, where = (
        (EFFECTS, _("among effects"))
        if role == "effect"
        else (FLOW | {"require"}, _("in a rule about positions"))
    )
    found = []
    for node in compiler.rules_in(block.body, _("in this block")):
        with compiler.function(node.place) as body, compiler.mistakes, compiler.rule(node, role) as lines:
            compiler.statements(lines, allowed, where)
        if any(inner.uses_player for inner in reach(compiler, [body.name], set())):
            compiler.declared.per_player.add(node)
        found.append(Reaction(body.name, node in compiler.declared.per_player))
    return found


def phase(compiler: Rules, node: Node) -> Phase:
    result = Phase(str(node.name), in_turn=node.parts[1].kind == "in_turn")
    if result.in_turn and (first := node.parts[1].parts[0]):
        with compiler.function(node.place) as body:
            body.emit(f"return {compiler.allowed(compiler.typed(first, types.PLAYER), types.PLAYER)}")
        if body.uses_player:
            raise MistakeFound(_("it is nobody's turn yet, so this can't speak of the player"), first)
        result.first = body.name
    compiler.rules_in(node.body, _("in a phase"), (*_STEPS, "at_start", "at_end"))
    for line in node.body:
        with compiler.mistakes:
            if line.kind in ("at_start", "at_end"):
                (result.start if line.kind == "at_start" else result.end).extend(reactions(compiler, line))
            elif line.kind in _STEPS:
                result.steps.append(_step(compiler, line, None, None, len(result.steps) + 1))
            elif line.kind in RULES:
                result.steps += _steps(compiler, line, len(result.steps))
    return result


def _steps(compiler: Rules, node: Node, before: int) -> list[Step]:
    """A rule's `when` decides for all its steps at once."""
    with compiler.function(node.place) as body:
        with compiler.rule(node, "step") as lines:
            body.emit("return True")
        body.emit("return False")
    if not any(line.kind in (*_STEPS, "broken") for line in lines):
        message = _(
            "a rule in a phase needs 'must' or 'may'; put others under 'at the start' or 'at the end'"
        )
        raise MistakeFound(message, node)
    guard = body.name if any(line.kind == "when" for line in node.body) else None
    steps = []
    for index, line in enumerate(lines):
        check_line(line, _STEPS, _("among a phase's moves"))
        steps.append(_step(compiler, line, str(node.name), None if index else guard, before + len(lines)))
    return steps


def _step(compiler: Rules, line: Node, rule: str | None, guard: str | None, skip_to: int) -> Step:
    moves = []
    for choice in line.parts[0].parts:
        if compiler.move_types_of(choice.name) or choice.parts[1]:
            raise MistakeFound(_("a move that is about something comes up only through 'ask'"), choice)
        moves.append(str(choice.name))
    if line.kind == "may":
        compiler.declared.used.add(("move", PASS))
        moves.append(PASS)
    optional = None
    if line.kind == "must" and line.parts[1]:
        with compiler.function(line.place) as body:
            body.emit(f"return {compiler.condition(line.parts[1])}")
        optional = body.name
    if hint := line.parts[-1]:
        compiler.ruleset.texts.setdefault(("", str(hint)), hint.place)
    return Step(tuple(dict.fromkeys(moves)), rule, guard, skip_to, optional, hint and str(hint))


def note_offers(compiler: Rules) -> None:
    """Works out the moves that can come up in each phase. What is asked at its end is owed in the next."""
    ruleset = compiler.ruleset
    after = [reaction.function for reaction in ruleset.after_move]

    def closure(own: set[str], reactions: list[Reaction]) -> set[str]:
        functions, moves, new = [reaction.function for reaction in reactions], set[str](), own
        seen: set[str] = set()
        while new or functions:
            functions += [ruleset.moves[name].apply or "" for name in new] + (
                after if new and not moves else []
            )
            moves |= new
            new = {name for body in reach(compiler, functions, seen) for name in body.asks} - moves
            functions = []
        return moves

    for index, current in enumerate(ruleset.phases):
        carried = ruleset.phases[index - 1].end if index else []
        if index == ruleset.first_phase:
            carried = carried + ruleset.phases[-1].end + ruleset.after_round
        own = {name for step in current.steps for name in step.moves}
        current.offers = frozenset(closure(own, current.start + carried))


def scoring(compiler: Rules, block: Node) -> None:
    ruleset = compiler.ruleset
    for node in compiler.rules_in(block.body, _("in this block")):
        wins = [line for line in node.body if line.kind == "win"]
        with (
            compiler.function(node.place, "out") as body,
            compiler.mistakes,
            compiler.rule(node, "score") as lines,
        ):
            allowed = ("win",) if wins else FLOW | {"score"}
            compiler.statements(
                [line for line in lines if line not in wins], allowed, _("in this scoring rule")
            )
            body.emit("return True")
        if not wins:
            ruleset.scoring.append(body.name)
        for line in wins:
            with compiler.mistakes:
                if ruleset.winning:
                    other = ruleset.rules[ruleset.winning.rule].place
                    raise MistakeFound(
                        _("the rule at {place} already says who wins").format(place=other), line, other
                    )
                ranks = [_rank(compiler, rank) for rank in _ranks(line.parts[0])]
                shared = _one_of(line.parts[1], ("shared", "drawn"))
                ruleset.winning = Winning(str(node.name), body.name, ranks, shared)


def _ranks(node: Node) -> list[Node]:
    return [rank for part in node.parts for rank in (_ranks(part) if part.kind == "ranks" else [part])]


def _rank(compiler: Rules, node: Node) -> Rank:
    highest = _one_of(node.name, ("highest", "lowest"))
    with compiler.function(node.place) as body:
        body.parameters.append(body.parameter("score", types.NUMBER))
        body.emit(f"return {compiler.allowed(compiler.typed(node.parts[1], types.NUMBER), types.NUMBER)}")
    return Rank(node.parts[1].text, highest, body.name)


def _one_of(word: Word, pair: tuple[str, str]) -> bool:
    if word not in pair:
        raise MistakeFound(_("'{word}' doesn't belong here").format(word=word) + suggest(word, pair), word)
    return word == pair[0]


def picture(compiler: Rules, block: Node) -> None:
    """Each line is drawn by itself, so that the game's things and each player's can share a block."""
    groups: list[list[Node]] = []
    for line in block.body:
        if groups and line.kind == "otherwise":
            groups[-1].append(line)
        else:
            groups.append([line])
    for lines in groups:
        with compiler.function(lines[0].place, "out") as body:
            allowed = FLOW | {"draw"}
            with compiler.mistakes:
                check_line(lines[0], allowed - {"let"}, _("at the top of a picture"))
                compiler.statements(lines, allowed, _("in a picture"))
        compiler.ruleset.picture.append(Reaction(body.name, body.uses_player))
        compiler.ruleset.pictured |= body.reads
