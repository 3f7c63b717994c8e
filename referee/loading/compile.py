"""From a ruleset's files to a Ruleset. Every mistake is collected before any is raised."""

from collections.abc import Sequence
from math import inf
from pathlib import Path

from referee.checker import phases, things
from referee.checker.declare import Declared, repeated
from referee.checker.moves import MoveCompiler
from referee.checker.rules import Rules, home, notes
from referee.checker.statements import check_line
from referee.checker.unused import unused
from referee.errors import Mistake, RulesetError, Unreadable
from referee.i18n import _
from referee.loading.translations import add_translations
from referee.model.ruleset import OVER, PASS, SETUP, Declaration, MoveKind, Program, Ruleset
from referee.syntax.mistakes import MistakeFound, Mistakes, Node, PastLimit, Reported, Word
from referee.syntax.variants import Merged, Source

_BLOCKS = ("after_move", "after_round", "positions", "scoring", "picture")
_WITH_LINES = (
    "ruling",
    "kind",
    "table",
    "piece",
    "game_has",
    "player_has",
    "define",
    "action",
    "move",
    "phase",
    *_BLOCKS,
)
_ONE_LINE = ("players", "option", "pick", "grid")


def compile_ruleset(paths: Sequence[Path]) -> tuple[Ruleset, dict[Path, bytes]]:
    """The game that the files make together, and the bytes of every file that went into it."""
    mistakes = Mistakes()
    merged = Merged(mistakes)
    try:
        ruleset = _build(merged, [merged.include(path) for path in paths])
    except PastLimit as refusal:
        mistakes.append(refusal.mistake)
    except Unreadable as error:
        raise RulesetError(mistakes or [Mistake(error.message, error.place)]) from None
    if mistakes:
        order = {str(source.path): index for index, source in enumerate(merged.sources)}
        mistakes.sort(
            key=lambda f: (order.get(f.place.file, len(order)), *f.place[1:3]) if f.place else (inf,)
        )
        raise RulesetError(mistakes)
    inputs = {source.path: source.data for source in merged.sources}
    return ruleset, inputs | add_translations(ruleset, merged)


def _build(merged: Merged, tops: list[Source]) -> Ruleset:
    mistakes = merged.mistakes
    tops = [top for top in tops if not any(top in other.bases for other in tops)]
    declared = Declared(merged)
    ruleset = declared.ruleset
    ruleset.name = "+".join(source.path.stem for source in tops)
    ruleset.title = " + ".join(str(source.header.name) for source in tops)
    ruleset.files = [str(source.path) for source in merged.sources]
    with mistakes:
        ruleset.notes = [note for source in tops for note in notes(source.header)]
    _check_outline(declared, merged.sources[0].header)
    # Both passes name their functions alike, so one Ruleset serves both programs.
    ruleset.traced = _compile(declared, traced=True)
    if not mistakes:
        ruleset.fast = _compile(declared, traced=False)
        ruleset.warnings = unused(declared)
    return ruleset


def _check_outline(declared: Declared, header: Node) -> None:
    ruleset, seen = declared.ruleset, dict[tuple[str, str], Node]()
    for source in declared.merged.sources:
        for line in source.header.body:
            with declared.mistakes:
                check_line(line, ("note",), _("under the title"))
    for node in declared.merged.nodes:
        with declared.mistakes:
            if node.kind == "rule":
                raise _homeless(node, declared)
            if node.kind not in _WITH_LINES:
                check_line(node, _ONE_LINE, _("by itself; indent it under a move, phase or other block"))
            named = node.kind in ("option", "action", "move", "phase")
            if named and (other := seen.setdefault((node.kind, node.name), node)) is not node:
                raise repeated(node.name, other.place)
            ruleset.declarations += _declarations(node)
    ruleset.stand_ins = {
        entry.name: note.text
        for entry in ruleset.declarations
        for note in entry.notes
        if note.standing == "stand-in"
    }
    with declared.mistakes:
        if declared.broken & {"players", "phase"}:
            raise Reported
        if not declared.nodes("players"):
            raise MistakeFound(_("say how many can play, like: players 2 to 4"), header)
        if all(node.name == SETUP for node in declared.nodes("phase")):
            raise MistakeFound(_("a game needs a phase, like: phase play: in turn"), header)
    for index, node in enumerate(declared.nodes("phase")):
        with declared.mistakes:
            if node.name == OVER or (node.name == SETUP and index):
                raise MistakeFound(
                    _("a phase called 'setup' comes first, and none is called 'over'"), node.name
                )


def _homeless(rule: Node, declared: Declared) -> MistakeFound:
    others = (line for top in declared.merged.nodes for line in top.lines() if line is not rule)
    if other := next((line for line in others if line.kind == "rule" and line.name == rule.name), None):
        return repeated(rule.name, other.place)
    message = _("a rule can't stand by itself; indent it under a move, phase or other block")
    if any(source.bases and str(source.path) == rule.place.file for source in declared.merged.sources):
        message += _(", or under a line like: after rule NAME")
    return MistakeFound(message, rule)


def _declarations(node: Node) -> list[Declaration]:
    """The node as written, with only the names of its rules, which are compared and printed by themselves."""
    if node.kind in ("game_has", "player_has"):
        return [
            Declaration(node.text, str(line.name), line.place, [line.text], [])
            for line in node.body
            if line.parts
        ]

    def outline(line: Node) -> list[str]:
        if line.kind in ("rule", "continued"):
            return [f"rule {line.name}"]
        inner = [f"  {text}" for part in line.body if part.kind != "note" for text in outline(part)]
        return [row.text for row in line.parts] if line.kind == "rows" else [line.text, *inner]

    named = node.parts and isinstance(node.parts[0], Word) and node.kind not in ("players", "grid")
    what, name = (
        (node.kind, str(node.name)) if named else (home(node) if node.kind in _BLOCKS else node.kind, "")
    )
    return [Declaration(what, name, node.place, outline(node), notes(node))]


def _compile(declared: Declared, traced: bool) -> Program:
    compiler, ruleset, mistakes = Rules(declared, traced), declared.ruleset, declared.mistakes
    compiler.name_rules()
    _signatures(compiler)
    _things(compiler)
    for known in declared.names.values():
        if known.what == "define":
            with mistakes:
                compiler.define(known.node.name)
    for node in declared.nodes("action"):
        with mistakes:
            if node.name in compiler.action_types:
                compiler.action(node)
    ruleset.moves = {}
    for node in declared.nodes("move"):
        with mistakes:
            ruleset.moves[str(node.name)] = MoveCompiler(compiler, node).compile()
    ruleset.phases, ruleset.scoring, ruleset.picture, ruleset.winning = [], [], [], None
    for node in declared.nodes("phase"):
        with mistakes:
            ruleset.phases.append(phases.phase(compiler, node))
    ruleset.after_move, ruleset.after_round, ruleset.positions = (
        [reaction for node in declared.nodes(kind) for reaction in phases.reactions(compiler, node, role)]
        for kind, role in (("after_move", "effect"), ("after_round", "effect"), ("positions", "check"))
    )
    for node in declared.nodes("scoring"):
        phases.scoring(compiler, node)
    for node in declared.nodes("picture"):
        phases.picture(compiler, node)
    if ("move", PASS) in declared.used:
        ruleset.moves.setdefault(PASS, MoveKind(PASS, "passes", [], [], False, False, None, None))
    with compiler.function(None, name="constants") as body:
        for define in compiler.constant_defines:
            body.place = define.body.place
            body.charge(str(define.body.cost))
            body.emit(f"global {define.constant}; {define.constant} = {define.body.name}(S, me)")
    with mistakes:
        if not mistakes:
            phases.note_offers(compiler)
            return compiler.module.program()
    return ruleset.fast


def _signatures(compiler: Rules) -> None:
    declared = compiler.declared
    for kind, known in (("action", compiler.action_types), ("move", compiler.move_types)):
        for node in declared.nodes(kind):
            with compiler.mistakes, declared.declaring(node.name):
                known[str(node.name)] = compiler.parameters(node.parts[1])
    for node in declared.nodes("option"):
        with compiler.mistakes, declared.declaring(node.name):
            compiler.option_types[str(node.name)] = declared.type_of(*node.parts[:3]), bool(node.parts[3])


def _things(compiler: Rules) -> None:
    declared, ruleset = compiler.declared, compiler.ruleset
    lines = {id(field): node for field, node in declared.fields}
    for piece in ruleset.pieces.values():
        things.name_defaults(piece, lines)
    for piece in ruleset.pieces.values():
        with compiler.mistakes:
            things.piece(compiler, piece, declared.names[piece.name].node, lines)
    for node in declared.nodes("option"):
        with compiler.mistakes:
            if node.name in compiler.option_types:
                things.option(compiler, node)
    fields = [*ruleset.game_fields.values(), *ruleset.player_fields.values()]
    for index, field in enumerate(fields):
        with compiler.mistakes:
            things.state_field(compiler, field, lines[id(field)], {later.name for later in fields[index:]})
