"""Words what is known of a log with gaps: how far it was checked, and which line would settle most."""

from collections.abc import Iterable, Sequence

from referee.engine.flow import Awaited
from referee.explain.words.owed import pattern_text, round_text
from referee.explain.words.speaker import join_words
from referee.i18n import _, ngettext
from referee.language.model.ruleset import Field
from referee.language.model.terms import PASS, Topic
from referee.language.model.types import FLAG
from referee.language.model.values import is_known
from referee.logs.notation.read import piece_examples
from referee.logs.notation.write import Writer
from referee.logs.spelling import ENTRY_KEYS, POSITION_KEYS, translate_word
from referee.replay.outcome import Outcome
from referee.replay.problems import Findings, Unjudged, Unwritten, ValuesMissing
from referee.yamlfile import entry_text

_MOST_NAMED = 2
# The game's own fields are under None.
_FieldsBySeat = dict[int | None, list[Field]]


def findings_text(writer: Writer, findings: Findings, values: str) -> str:
    """Says that no foul was found, and then what couldn't be checked, and why. `values` are those missing."""
    rounds, unwritten, unjudged, lacks_scores, stopped_at = findings
    first = ngettext("no foul found in 1 round", "no foul found in {count} rounds", rounds)
    first = first.format(count=rounds) if rounds else _("no foul found")
    if stopped_at and writer.cites_lines:
        first = _("no foul found before line {line}, and I couldn't go further").format(line=stopped_at)
    elif stopped_at:
        first = _("no foul found as far as I could go")
    unchecked = [_("all the {moves} moves").format(moves=_move_names(writer, unjudged))] if unjudged else []
    unchecked += [_("the scores")] if lacks_scores else []
    form = _("The log doesn't give {values}") if values else _("The position has gaps")
    cause = _unwritten_text(writer, unwritten) or form.format(values=values)
    if unchecked:
        form = _("{first}. {cause}, so I couldn't check {what}.")
    else:
        form = _("{first}. {cause}, so I can't tell all that happened.")
    return form.format(first=first, cause=cause, what=_(", or ").join(unchecked))


def _unwritten_text(writer: Writer, unwritten: Sequence[Unwritten]) -> str:
    names, draws = writer.setting.names, [one for one in unwritten if one.kind]
    absent = [names[seat] for seat in sorted({one.seat for one in unwritten if not one.kind})]
    missing = [_("the moves of {players}").format(players=join_words(absent))] if absent else []
    if len(draws) > _MOST_NAMED:
        text = _("{count} {moves} moves")
        missing.append(text.format(count=len(draws), moves=_move_names(writer, draws)))
    for one in draws if len(draws) <= _MOST_NAMED else ():
        text, move = _("{player}'s {move} in {round}"), _move_names(writer, [one])
        missing.append(text.format(player=names[one.seat], move=move, round=round_text(one.round)))
    return _("The log leaves out {moves}").format(moves=join_words(missing)) if missing else ""


def _move_names(writer: Writer, moves: Iterable[Unjudged | Unwritten]) -> str:
    """The kinds of these moves, each by the word that a log begins it with."""
    kinds = (one.kind for one in moves if one.kind)
    verbs = (writer.notation(k).partition("<")[0].strip(" [") or writer.name_as_words(k.name) for k in kinds)
    return join_words([_("“{move}”").format(move=verb) for verb in dict.fromkeys(verbs)])


def not_noted_hint(writer: Writer, awaited: Awaited) -> str:
    """Says how to write the move that is owed as made but not noted, if it can be written so."""
    owed = awaited.owed[0]
    (pattern, *others), name = owed.choices[0], writer.setting.names[owed.seat]
    kind = pattern.offer.kind
    if others or kind.name == PASS or all(slot.name in pattern.given for slot in kind.slots):
        return ""
    settled = (slot for slot in kind.slots if slot.name in pattern.given)
    given = {slot.name: writer.value(slot.type, pattern.given[slot.name]) for slot in settled}
    blanks = {slot.name: "" if slot.optional else "?" for slot in kind.slots}
    line = entry_text(name, writer.notation(kind, blanks | given))
    return _(". If that move was made but not noted, write '{line}'").format(line=line)


def settling_text(outcome: Outcome, problem: ValuesMissing) -> str:
    """Says which one line would settle the most."""
    writer, stepper = Writer(outcome.resolved.setting), outcome.replay.stepper
    names, unwritten, blanks = writer.setting.names, stepper.unwritten, stepper.blanks
    # Each is the line that it goes before, its player and its move.
    lines = [(line, names[seat], writer.notation(kind)) for line, _round, seat, kind in unwritten if kind]
    for owed in problem.awaited.owed if problem.awaited and not unwritten else ():
        lines.append((problem.line, names[owed.seat], pattern_text(writer, owed.choices[0][0])))
    if outcome.finished and outcome.is_scored and not outcome.unscored:
        return ""
    is_only_gap = len(lines) + len(blanks) == 1 and all(one.kind for one in unwritten)
    if (outcome.unscored or outcome.may_be_over) and not is_only_gap and (fields := _result_fields(outcome)):
        text = _("To settle the result, end the log with what was on the table: '{line}'")
        return text.format(line=_blank_expect(writer, fields)) + _piece_hint(writer, fields)
    for line, name, move in lines[:1]:
        text = _("To settle the most, add '{move}' before line {line}.")
        return text.format(line=line, move=f"{name}: {move}")
    if earlier := [line for line in blanks if (line or 0) <= (problem.line or 0)]:
        # The value that was needed first is of its own line, or else of the last that could have shown it.
        own = [one.origin.line for one in problem.unknowns if one.origin and one.origin.line in earlier]
        text = _("To settle the most, write out what is unknown on line {line}.")
        return text.format(line=own[0] if own else earlier[-1])
    return ""


def _result_fields(outcome: Outcome) -> _FieldsBySeat:
    """The unknown fields that the scores or the game's end depend on."""
    state, ruleset = outcome.state, outcome.state.ruleset
    seats = [seat for seat in state.seats if seat in outcome.unscored or not outcome.finished]
    rules = (r for r in ruleset.rules.values() if r.home.topic is Topic.SCORING or r.name in ruleset.endings)
    read, found = {name for rule in rules for name in rule.reads}, _FieldsBySeat()
    for seat in (None, *seats):
        for name, field in ruleset.fields_of(seat).items():
            is_public = not (field.noted or field.visible_if)
            if name in read and is_public and not is_known(state.field_values(seat)[field.index]):
                found.setdefault(seat, []).append(field)
    return found


def _blank_expect(writer: Writer, fields: _FieldsBySeat) -> str:
    """An `expect` with a blank for each of the fields."""

    def blank(field: Field) -> str:
        dots = "[…]" if field.type.is_list else "…"
        return f"{writer.name(field.name)}: {'{…}' if field.type.is_map else dots}"

    def mapping(key: str, items: Iterable[str]) -> str:
        return f"{key}: {{{', '.join(items)}}}"

    names, parts = writer.setting.names, [*map(blank, fields.get(None, ()))]
    if players := [mapping(names[seat], map(blank, own)) for seat, own in fields.items() if seat is not None]:
        parts.append(mapping(translate_word(POSITION_KEYS, "players"), players))
    return mapping(translate_word(ENTRY_KEYS, "expect"), parts)


def _piece_hint(writer: Writer, fields: _FieldsBySeat) -> str:
    """Examples of the listed pieces that a word such as a flag's name may follow, as no move shows that."""
    types = dict.fromkeys(one.type.core.name for own in fields.values() for one in own if one.type.is_list)
    examples = list[str]()
    for piece in filter(None, map(writer.ruleset.pieces.get, types)):
        flags = [one.name for one in piece.fields if one.type.name == FLAG.name and not one.noted]
        forms = piece_examples(writer, piece) if flags else []
        examples += [*forms, *(f"{form} {writer.name(flag)}" for flag in flags for form in forms[:1])]
    return _(". Write each piece like: {examples}").format(examples=" · ".join(examples)) if examples else ""
