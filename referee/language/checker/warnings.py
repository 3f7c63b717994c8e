"""Finds warnings for a valid ruleset: likely slips, unused declarations and unreachable rules."""

from collections.abc import Collection, Iterator, Mapping

from referee.errors import Mistake
from referee.i18n import N_, _
from referee.language.checker.declare import Declarations
from referee.language.checker.rules import RuleChecker
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model import terms
from referee.language.model.nodes import Binding, Meaning, Node, Word
from referee.language.model.ruleset import RulesetWarning, Slot, Supply
from referee.language.model.terms import PASS
from referee.language.model.tree import Tree, declarations_in, with_amending_rules
from referee.language.model.types import PLAYER

# Declarations that run only if something else refers to them.
_CALLED = (ln.MoveLine, ln.ActionLine, ln.DefineLine)
_NAMED_APART = (ln.OptionLine, ln.ActionLine, ln.MoveLine)
_IN_ORDER = (ln.ActionLine, ln.AfterMoveLine, ln.AfterRoundLine, ln.AtStartLine, ln.AtEndLine)


def find_pitfalls(checker: RuleChecker, emptied: Collection[ln.Line]) -> Iterator[RulesetWarning]:
    """Yields warnings about valid lines that are probably slips. Also sets `Rule.emptied`."""
    for line in checker.tree.lines():
        if isinstance(line, ln.RulePart) and line in emptied and not line.logic:
            checker.ruleset.rules[line.name].emptied = True
            message = N_(
                "the rule '{name}' now does nothing, since 'replace' takes its old lines away too. To change "
                'only its words, write: reword rule {name} "…". To be rid of it, write: drop rule {name}'
            )
            yield RulesetWarning(message, {"name": line.name}, line.place)
        elif isinstance(line, ln.DrawLine):
            yield from _undrawable(checker.tree, line)
        elif isinstance(line, ln.ForLine) and line.over.source.type.core.name == PLAYER.name:
            message = N_(
                "'drop out' is about the player whose rule this is, and not '{name}'. To make another player "
                "leave, note that in their state, and test it in a rule that runs for each player"
            )
            exits = line.under(ln.DropOutLine)
            yield from (RulesetWarning(message, {"name": line.over.name}, one.place) for one in exits)
    yield from _idle_rules(checker, emptied)
    yield from _idle_exceptions(checker)
    yield from _changed_copies(checker)
    yield from _find_per_player_repeats(checker)
    yield from _scoring_for_all(checker.tree)


def _idle_rules(checker: RuleChecker, emptied: Collection[ln.Line]) -> Iterator[RulesetWarning]:
    """Warns of a rule that is only a sentence, unless it is there to be cited, or to keep later rules out."""
    tree, moves = checker.tree, checker.ruleset.moves.values()
    cited = {name for move in moves for name in (move.rule, *(slot.rule for slot in move.slots))}
    for name, parts in tree.rules.items():
        homes = [tree.above.get(part) for part in parts]
        has_a_job = any(isinstance(one, ln.DeckLine) or getattr(one, "first_fit", False) for one in homes)
        is_idle = not any(part.rest or part.under(ln.ExceptionLine) or part in emptied for part in parts)
        if is_idle and not has_a_job and name not in cited:
            message = N_(
                "the rule '{name}' does nothing: the referee follows the lines under a rule, and not its "
                'sentence. To forbid something, write under it: require CONDITION else "Why not."'
            )
            yield RulesetWarning(message, {"name": name}, parts[0].place)


def _idle_exceptions(checker: RuleChecker) -> Iterator[RulesetWarning]:
    """Warns of an exception to a rule whose requirements only repeat what its move's sources enforce."""
    for move in checker.tree.declarations(ln.MoveLine):
        pairs = zip(move.slots, checker.ruleset.moves[move.name].slots, strict=True)
        slots: dict[int | None, Slot] = {gap.id: slot for gap, slot in pairs}
        for part in move.under(ln.RuleLine):
            sources = [_enforcing_slot(line.condition, slots) for line in part.under(ln.RequireLine)]
            for exception in part.changed_by if sources and all(sources) else ():
                message = N_(
                    "this lifts nothing: '{name}' must still fit the 'choose' or 'random' line of the move "
                    "'{move}'. Change what that line speaks of, or replace the move"
                )
                yield RulesetWarning(message, {"name": str(sources[0]), "move": move.name}, exception.place)


def _enforcing_slot(condition: ex.Expression, slots: Mapping[int | None, Slot]) -> str | None:
    """The value whose source enforces a condition by itself: `value in list`, or `count(value) is number`."""
    match condition:
        case ex.In(subject, False) if (slot := slots.get(ex.local_id(subject))) and slot.source:
            return None if slot.guessed else slot.name
        case ex.Is(ex.Call("count", [subject]), False) if slot := slots.get(ex.local_id(subject)):
            return slot.name if slot.count else None
    return None


def _scoring_for_all(tree: Tree) -> Iterator[RulesetWarning]:
    """Warns of an added scoring rule with no `when`: it lets players win whom the first rule leaves out."""
    parts = [part for block in tree.declarations(ln.ScoringLine) for part in block.under(ln.RulePart)]
    parts = [part for part in parts if not part.under(ln.WinLine)]
    for part in parts[1:]:
        if (first := parts[0]).whens and part.place.file != first.place.file and not part.whens:
            message = N_(
                "this rule scores for everybody, so even a player whom '{other}' leaves without a score has "
                "one, and can win. Begin it with: {line}"
            )
            yield RulesetWarning(message, {"other": first.name, "line": first.whens[0].text}, part.place)


# ---- Shapes and colours


def _undrawable(tree: Tree, line: ln.DrawLine) -> Iterator[RulesetWarning]:
    for look in line.looks:
        choices = terms.DRAW_CHOICES.get(look.name, ())
        for word in _possible_texts(tree, look.value, set()) if choices else ():
            if word not in choices:
                message = N_("'{word}' isn't a {what} that can be drawn")
                yield RulesetWarning(message, {"word": word, "what": look.name}, word.place, choices)


def _possible_texts(tree: Tree, node: Node | None, seen: set[Node]) -> Iterator[Word]:
    """Yields the string literals that a node's value could come from."""
    if node is None or node in seen:
        return
    seen.add(node)
    sources: list[Node | None] = []
    match node:
        case ex.Quoted(word):
            yield word
        case ex.IfElse(_condition, one, other):
            sources = [one, other]
        case ex.Lookup(holder):
            sources = [holder]
        case ex.Reference() if node.binding.node is not None:
            sources = [tree.nodes[node.binding.node]]
        case ln.LetLine(value=value) | ln.DefineLine(value=value):
            sources = [value]
        case ln.TableLine():
            sources = [row.values[-1].value for row in node.under(ln.RowLine)]
        case ex.Parameter():
            for kind in (kind for kind in tree.declarations(ln.KindLine) if node in kind.columns):
                sources = [row.values[kind.columns.index(node) + 1].value for row in kind.under(ln.RowLine)]
    for source in sources:
        yield from _possible_texts(tree, source, seen)


# ---- Changes to a piece that isn't the one on the table


def _changed_copies(checker: RuleChecker) -> Iterator[RulesetWarning]:
    tree = checker.tree
    for top in tree.top:
        lines = [line for line in top.lines() if not isinstance(line, ln.Saying | ln.NoteLine)]
        loose = {line.id for line in lines if isinstance(line, ln.LetLine) and _is_new_piece(line.value)}
        if isinstance(top, ln.MoveLine):
            slots = zip(top.slots, checker.ruleset.moves[top.name].slots, strict=True)
            loose |= {gap.id for gap, slot in slots if slot.supply is Supply.RANDOM or slot.source is None}
        for at, line in enumerate(lines):
            for piece in _pieces_changed(tree, line):
                if piece.binding.node in loose and not _is_stored(piece.binding.node, lines[at + 1 :]):
                    message = N_(
                        "this changes only a copy of '{name}', and not the piece on the table. Change it "
                        "before it is put down, or find it there with: the {name} in … where …"
                    )
                    yield RulesetWarning(message, {"name": piece.name}, piece.place)


def _is_new_piece(node: ex.Expression) -> bool:
    return isinstance(node, ex.Call) and node.binding.meaning is Meaning.PIECE


def _pieces_changed(tree: Tree, line: ln.Line, actions_too: bool = True) -> Iterator[ex.Name]:
    """Yields the name of each piece that has a part changed by the line, or by an action that it calls."""
    match line:
        case ln.ChangeLine(target=ex.Dot(owner=ex.Name() as piece, binding=Binding(Meaning.PART))):
            yield piece
        case ln.DoLine(choice) if actions_too:
            action = tree.nodes[choice.binding.node or 0]
            assert isinstance(action, ln.ActionLine)
            body = list(action.lines())
            inside = {one.binding.node for inner in body for one in _pieces_changed(tree, inner, False)}
            for one, given in zip(action.parameters, choice.arguments, strict=True):
                if isinstance(given, ex.Name) and one.id in inside and not _is_stored(one.id, body):
                    yield given


def _is_stored(piece: int | None, lines: list[ln.Line]) -> bool:
    """Whether any line stores or passes on the whole piece, and doesn't only use its parts."""
    for line in lines:
        if isinstance(line, ln.SetLine | ln.AddLine | ln.DiscardLine | ln.DoLine | ln.AskLine | ln.LetLine):
            owners = [dot.owner for dot in line.find(ex.Dot)]
            if any(name.binding.node == piece and name not in owners for name in line.find(ex.Name)):
                return True
    return False


# ---- Rules that run more often than they seem to


def _find_per_player_repeats(checker: RuleChecker) -> Iterator[RulesetWarning]:
    """Warns of a rule that runs per player only for its conditions, and so repeats a game-wide change."""
    ruleset, tree = checker.ruleset, checker.tree
    for part in (tree.routines[function].node for function, each in ruleset.reactions() if each):
        assert isinstance(part, ln.RulePart)
        effects = [line for top in part.rest for line in top.lines()]
        lets = declarations_in(effects)
        if checker.speaks_of_player([*effects, *(line for line in part.opening if line.id in lets)]):
            continue
        if any(isinstance(line, ln.EndLine) for line in effects):
            continue
        cause = next((line for line in with_amending_rules(part) if checker.speaks_of_player([line])), part)
        if line := next((one for one in effects if isinstance(one, ln.ChangeLine) and _adds_up(one)), None):
            message = N_(
                "this speaks of the player, so the rule '{rule}' runs once for each, and changes the game's "
                "'{name}' as many times. For once, write: when some other in players where …; and if it is "
                "meant for each: for each other in players where …"
            )
            yield RulesetWarning(message, {"rule": part.name, "name": line.target.text}, cause.place)


def _adds_up(line: ln.ChangeLine) -> bool:
    """Whether the line changes the game's own state in a way that accumulates if it runs twice."""
    if not (isinstance(target := line.whole, ex.Name) and target.binding.meaning is Meaning.GAME_STATE):
        return False
    return not isinstance(line, ln.SetLine) or target.binding.node in declarations_in([line.value])


# ---- What is never used


def find_unused(declared: Declarations) -> list[RulesetWarning]:
    names = [
        (name, known.node, known.place)
        for name, known in declared.names.items()
        if known.meaning is not Meaning.MEMBER and not isinstance(known.node, ln.GridLine)
    ]
    named = [line for form in _NAMED_APART for line in declared.tree.top if isinstance(line, form)]
    names += [(line.name, line, line.name.place) for line in named]
    found = [
        RulesetWarning(N_("'{name}' is never used"), {"name": name}, place)
        for name, node, place in names
        if node not in declared.used
    ]
    for ruling in declared.tree.declarations(ln.RulingLine):
        # One reading needs no test of its own: it is what happens when none of the others holds.
        readings = ruling.under(ln.ReadingLine)
        idle = [line.name for line in readings if (ruling.name, line.name) not in declared.readings_used]
        message = N_("no rule consults the reading '{name}', so it plays like '{other}'")
        found += [RulesetWarning(message, {"name": name, "other": idle[0]}, name.place) for name in idle[1:]]
    return found


# ---- What can never be reached


def find_unreachable(tree: Tree) -> list[Mistake]:
    """Finds the rules that can never be reached, from the tree alone."""
    blocked = dict(pair for block in tree.lines() for pair in _blocked_rules(block))
    idle: dict[int | None, ln.NamedLine] = {line.id: line for line in tree.top if isinstance(line, _CALLED)}
    passes = [line.id for line in tree.declarations(ln.MoveLine) if line.name == PASS]
    waiting = [line for line in tree.top if line.id not in idle and not isinstance(line, ln.RulePart)]
    waiting += [idle.pop(move.id) for move in tree.declarations(ln.MoveLine) if "at any time" in move.traits]
    while waiting:
        waiting += [idle.pop(node) for node in set(_ids_used(waiting.pop(), blocked, passes)) if node in idle]
    mistakes = list(blocked.values())
    for line in idle.values():
        if rules := dict.fromkeys(str(part.name) for part in (*line.under(ln.RulePart), *line.changed_by)):
            message = (
                _("no phase or rule in play offers the move '{name}', so these can never be reached: {rules}")
                if isinstance(line, ln.MoveLine)
                else _("nothing in play uses '{name}', so these can never be reached: {rules}")
            )
            mistakes.append(Mistake(message.format(name=line.name, rules=", ".join(rules)), line.name.place))
    return mistakes


def _blocked_rules(block: ln.Line) -> Iterator[tuple[ln.Line, Mistake]]:
    """The rules of one list that never fit, or that an earlier rule always keeps from running."""
    first_fit = isinstance(block, ln.ActionLine | ln.DefineLine) and block.first_fit
    rules = block.under(ln.RulePart)
    for index, rule in enumerate(rules):
        if any(isinstance(condition, ex.No) for condition in _conditions(rule)):
            message = _("the rule '{name}' can never be reached: its 'when' never holds")
            yield rule, Mistake(message.format(name=rule.name), rule.name.place)
            continue
        for earlier in (earlier for earlier in rules[:index] if not earlier.changed_by):
            if first_fit and not _conditions(earlier):
                message = _(
                    "the rule '{name}' can never be reached: '{other}' comes first and has no 'when', "
                    "so it always fits"
                )
            elif first_fit and _implies(rule, earlier):
                message = _(
                    "the rule '{name}' can never be reached: '{other}' comes first and fits whenever it does"
                )
            elif isinstance(block, _IN_ORDER) and not _conditions(earlier) and earlier.under(ln.EndLine):
                message = _("the rule '{name}' can never be reached: '{other}' always ends the game first")
            else:
                continue
            words = message.format(name=rule.name, other=earlier.name)
            yield rule, Mistake(words, rule.name.place, earlier.name.place)
            break


def _conditions(rule: ln.RulePart) -> list[ex.Expression]:
    """All that must hold for the rule to fit."""
    parts = (part for when in rule.whens for part in ex.conjuncts(when.condition))
    return [part for part in parts if not (isinstance(part, ex.Name) and part.name == "yes")]


def _implies(rule: ln.RulePart, earlier: ln.RulePart) -> bool:
    """Whether `earlier` fits whenever `rule` does. Conditions that use a `let` never count as equal."""
    lets = {line.id for part in (rule, earlier) for line in part.under(ln.LetLine)}
    own = [one.signature() for one in _conditions(rule) if lets.isdisjoint(declarations_in([one]))]
    return all(
        one.signature() in own and lets.isdisjoint(declarations_in([one])) for one in _conditions(earlier)
    )


def _ids_used(line: ln.Line, blocked: dict[ln.Line, Mistake], passes: list[int]) -> Iterator[int | None]:
    """Yields the ids of the declarations that a line and those under it use, skipping `blocked` rules."""
    if line not in blocked:
        yield from (node.binding.node for node in line.walk() if isinstance(node, ex.Reference | ln.Choice))
        if isinstance(line, ln.MayLine):
            yield from passes
        for inner in (*line.body, *line.changed_by):
            yield from _ids_used(inner, blocked, passes)


def moves_open_together(tree: Tree) -> Iterator[list[str]]:
    """Yields groups of moves that can be open to one player at once, so order can't tell them apart."""
    for top in tree.top:
        skippable: list[str] = []
        for line in top.lines():
            names = [str(choice.name) for choice in line.find(ln.Choice)]
            match line:
                case ln.AskLine():
                    yield names
                case ln.MustLine():
                    yield skippable + names
                    skippable = []
                case ln.MayLine():
                    yield [*skippable, *names, PASS]
                    # A pass may be left out, so the next step's moves are open too.
                    skippable = skippable + names
                case ln.WhenLine():
                    # Under different conditions, two steps may never both be one player's.
                    skippable = []
