"""Default wording of events, state changes and whole steps, for when the ruleset has no saying."""

from collections.abc import Iterable

from referee.engine.state import State
from referee.engine.trace import Change, ChangeKind
from referee.errors import RulesetError
from referee.explain.steps import Step, changed_parts, is_bookkeeping
from referee.explain.words.problems import differences_text
from referee.explain.words.speaker import Speaker, flag_text, join_sentences, join_words
from referee.i18n import _, ngettext
from referee.language.model.ruleset import Field, Phase, Ruleset, Supply
from referee.language.model.terms import Standing
from referee.language.model.types import CELL, DIRECTION, FLAG, NUMBER, Type, list_of
from referee.language.model.values import Fact, Unknown, Value
from referee.logs.notation.write import Writer
from referee.replay import events
from referee.replay.events import Event
from referee.text import shorten

_NOTE_LENGTH = 300
_CHANGES_LISTED = 8

# The name used so far for each piece, by its number. Functions that are passed this dict add to it.
PieceNames = dict[int, str]


# ---- Events


def describe_event(writer: Writer, event: Event) -> str:
    """Describes an event in one clause, without the effects of its rules."""
    if move := event.move:
        player = writer.setting.names[move.seat]
        return _("{player}: {move}").format(player=player, move=writer.move(move.kind, move.values))
    if isinstance(event, events.Noted):
        # Quoted on one line, a note can't pass for the referee's own words.
        note = shorten(" ".join(event.text.split()), _NOTE_LENGTH)
        return _("the log has a note: “{text}”").format(text=note)
    if isinstance(event, events.Fixed) and event.differences:
        changes = differences_text(writer, event.differences)
        return _("play goes on from the real table ({changes})").format(changes=changes)
    if isinstance(event, events.Expected | events.Fixed):
        return _("the real table agrees with the replay")
    if isinstance(event, events.Started):
        return _("the game starts") if event.line is None else _("play starts from the position given")
    return {
        events.RoundBegun: _("round {round} begins"),
        events.PhaseBegun: _("phase {phase} begins"),
        events.MoversFound: _("who moves in phase {phase}"),
        events.PhaseEnded: _("phase {phase} ends"),
        events.Scored: _("the score"),
    }[type(event)].format(phase=writer.name(event.phase), round=event.round)


def repeated_phase(ruleset: Ruleset, event: Event) -> Phase | None:
    """The phase that an event begins, if that plays another again."""
    if isinstance(event, events.PhaseBegun) and not event.skipped:
        return next((phase for phase in ruleset.phases if phase.again and phase.name == event.phase), None)
    return None


def describe_repeat(speaker: Speaker, phase: Phase) -> str:
    """Says that a phase plays another again, why, and what its notes say."""
    # Imported late, to keep the language's nodes out of the start-up of `check`.
    from referee.explain.words.conditions import phase_condition
    from referee.language.model.lines import PhaseLine
    from referee.language.model.tree import notes

    text = _("the {name} phase is played again").format(name=speaker.name(phase.again or ""))
    if why := phase_condition(speaker, phase):
        text = _("{what}, as {why}").format(what=text, why=why)
    own = (line for line in speaker.ruleset.tree.declarations(PhaseLine) if line.name == phase.name)
    return join_sentences([speaker.as_sentence(text), *(speaker.text(one.text) for one in notes(next(own)))])


# ---- Changes


def describe_changes(speaker: Speaker, changes: Iterable[Change], names: PieceNames) -> list[str]:
    """Words changes for players: "this takes Ann's tower from 4 to 3"."""
    groups = _group(speaker.ruleset, (change for change in changes if change.what is not ChangeKind.ASK))
    return [_describe(speaker, group, names) for group in groups]


def describe_changes_for_authors(writer: Writer, changes: Iterable[Change]) -> list[str]:
    """Words changes for authors, with the ruleset's own names and exact values: "Ann's tower 4 → 3"."""
    return [_abbreviate(writer, group) for group in _group(writer.ruleset, changes)]


def _group(ruleset: Ruleset, changes: Iterable[Change]) -> list[list[Change]]:
    """Drops bookkeeping; groups a map's keys that changed alike, and the alternative moves of a choice."""
    groups: list[list[Change]] = []
    last = None
    for change in changes:
        if is_bookkeeping(ruleset, change):
            continue
        alike = None if change.key is None else repr((change[:3], change.before, change.after))
        if not groups or not (change.alternative or (alike and alike == last)):
            groups.append([])
        groups[-1].append(change)
        last = alike
    return groups


def _describe_exit(writer: Writer, change: Change) -> str:
    if change.what is ChangeKind.END:
        return _("the game ends")
    return _("{player} is out").format(player=writer.setting.names[change.seat or 0])


def _abbreviate(writer: Writer, group: list[Change]) -> str:
    change = group[0]
    if change.what is ChangeKind.ASK:
        moves = _(" or ").join(_("'{move}'").format(move=_owed_move(writer, one)) for one in group)
        return _("{players} owes {moves}").format(players=writer.setting.names[change.seat or 0], moves=moves)
    if change.type is None:
        return _describe_exit(writer, change)
    before, after = (writer.value(change.type, value) for value in (change.before, change.after))
    if change.what is ChangeKind.PIECE:
        return f"{before} → {after}"
    keys = ", ".join(writer.map_key(one.seat, one.name, one.key) for one in group)
    what = writer.field_name(change.seat, change.name, keys)
    if change.what is ChangeKind.LIST and not change.after:
        return _("{items} out of {what}").format(items=before, what=what)
    if change.what is ChangeKind.LIST and not change.before:
        return _("{items} into {what}").format(items=after, what=what)
    return f"{what} {before} → {after}"


def _owed_move(writer: Writer, change: Change) -> str:
    """The notation of a move that a rule asked for, with the values that the request gave filled in."""
    kind, about = writer.ruleset.moves[change.name], tuple(fact.value for fact in change.after)
    table, given = State(writer.setting), [slot for slot in kind.slots if slot.supply is Supply.GIVEN]
    try:
        values = [(slot, table.run_or(Unknown(), slot.source, change.seat, about)) for slot in given]
    except RulesetError:
        # Even a correct rule may fail on this blank table. If so, leave the notation's slots unfilled.
        values = []
    return writer.notation(kind, {slot.name: writer.value(slot.type, value) for slot, value in values})


def _describe(speaker: Speaker, group: list[Change], names: PieceNames) -> str:
    change = group[0]
    if change.type is None:
        return _describe_exit(speaker, change)
    if change.what is ChangeKind.PIECE:
        name = names.setdefault(change.pieces[0], speaker.spoken_value(change.type, change.before))
        parts = changed_parts(speaker.ruleset, change)
        deeds = join_words([_describe_part(speaker, part, change.after[part.index]) for part in parts])
        return _("{subject} {deeds}").format(subject=speaker.possessive(change.seat, name), deeds=deeds)
    what = speaker.spoken_name(change.seat, change.name)
    if change.key is not None:
        key = speaker.ruleset.fields_of(change.seat)[change.name].type.key or CELL
        form = _("{what} at {keys}") if key == CELL else _("{what} for {keys}")
        what = form.format(what=what, keys=speaker.spoken_value(list_of(key), [one.key for one in group]))
    describe = _describe_list if change.what is ChangeKind.LIST else _describe_value
    return describe(speaker, change, change.type, what)


def _describe_list(speaker: Speaker, change: Change, type_: Type, what: str) -> str:
    lost, gained = (speaker.spoken_value(type_, value) for value in (change.before, change.after))
    piece = speaker.ruleset.pieces.get(type_.core.name)
    if piece and piece.changeable and piece.spoken:
        lost, gained = (speaker.possessive(None, one) if one[:1].islower() else one for one in (lost, gained))
    if change.before and change.after:
        form = _("this puts {after} in place of {before} in {what}")
        return form.format(what=what, before=lost, after=gained)
    if change.before:
        form = ngettext("{items} is taken from {what}", "{items} are taken from {what}", len(change.before))
        return form.format(items=lost, what=what)
    form = ngettext("{items} goes to {what}", "{items} go to {what}", len(change.after))
    return form.format(items=gained, what=what)


def _describe_value(speaker: Speaker, change: Change, type_: Type, what: str) -> str:
    if change.after is None:
        return _("{what} is gone").format(what=what)
    if type_.name == NUMBER.name and type(change.before) is type(change.after) is int:
        form = _("this takes {what} from {before} to {after}")
        return form.format(what=what, before=change.before, after=change.after)
    if type_.name == FLAG.name and type(change.after) is bool and change.key is None:
        owner = _("the game") if change.seat is None else speaker.setting.names[change.seat]
        deed = _describe_flag(speaker.name_as_words(change.name), change.after)
        return _("{subject} {deeds}").format(subject=owner, deeds=deed)
    holds = change.key is not None and type_.name != FLAG.name
    form = _("{what} now has {value}") if holds else _("{what} is now {value}")
    return form.format(what=what, value=speaker.spoken_value(type_, change.after))


def _describe_part(speaker: Speaker, part: Field, value: Value) -> str:
    words = speaker.spoken_value(part.type, value)
    if part.type.name == FLAG.name and type(value) is bool:
        word = speaker.text(part.name, "word")
        return _describe_flag(speaker.name_as_words(part.name) if word == part.name else word, value)
    if part.type.name == CELL.name and type(value) is str:
        return _("moves to {cell}").format(cell=words)
    if part.type.name == DIRECTION.name and type(value) is str:
        return _("turns to face {way}").format(way=words)
    return _("now has {value} for its {part}").format(value=words, part=speaker.name_as_words(part.name))


def _describe_flag(word: str, value: bool) -> str:
    return (_("now counts as “{word}”") if value else _("no longer counts as “{word}”")).format(word=word)


# ---- Steps


def describe_step(speaker: Speaker, step: Step, names: PieceNames) -> str | None:
    """The default saying for a step: what it did, why, and the rule's sentence. None for bookkeeping."""
    done = _describe_effects(speaker, step, names)
    if not done and (step.firing.utterances or not step.rule.has_when):
        return None
    # Imported late, to keep the language's nodes out of the start-up of `check`.
    from referee.explain.words.conditions import Conditions

    why = join_words(Conditions(speaker, step.firing).reasons())
    what = join_words(done) or _describe_no_effect(speaker, step, names)
    lead = _("{what}, as {why}").format(what=what, why=why) if what and why else what or why
    house = step.rule.standing is Standing.HOUSE_RULE
    form = _("a house rule says: “{sentence}”") if house else _("the rule says: “{sentence}”")
    rule = form.format(sentence=speaker.sentence(step.rule.name))
    if not lead:
        return rule
    return join_sentences([_("{sentence}.").format(sentence=lead), speaker.as_sentence(rule)])


def describe_defined_value(speaker: Speaker, step: Step, value: Fact) -> str:
    """Words the value that a step worked out for its define."""
    define = speaker.ruleset.tree.defines[step.rule.home.name]
    seat = step.firing.seat if define.of_player else None
    name, player = speaker.name_as_words(define.name), None if seat is None else speaker.setting.names[seat]
    if value.type.name == FLAG.name and type(value.value) is bool:
        return flag_text(player, name, value.value)
    form = _("“{name}” comes to {value}") if seat is None else _("for {player}, “{name}” comes to {value}")
    return form.format(name=name, value=speaker.shortened_fact(value, speaker.spoken_value), player=player)


def _describe_effects(speaker: Speaker, step: Step, names: PieceNames) -> list[str]:
    firing = step.firing
    if firing.gave:
        return [describe_defined_value(speaker, step, firing.gave)]
    if step.rule.is_exception:
        form = _("an exception is made") if firing.seat is None else _("an exception is made for {player}")
        return [form.format(player=speaker.setting.names[firing.seat or 0])]
    done = describe_changes(speaker, firing.changes, names)
    if (more := len(done) - _CHANGES_LISTED) > 0:
        done[_CHANGES_LISTED:] = [_("{count} more things change").format(count=more)]
    return done


def _describe_no_effect(speaker: Speaker, step: Step, names: PieceNames) -> str:
    """Describes a rule that applied but made no change of its own."""
    firing, unchanged = step.firing, not any(inner.changes for inner in step.walk())
    pieces = (f for f in firing.about if speaker.ruleset.is_changeable(f.type) and type(f.value) is list)
    if (piece := next(pieces, None)) is None or piece.type.item:
        return _("nothing changes") if unchanged else ""
    name = names.setdefault(firing.pieces[0], speaker.spoken_value(piece.type, piece.value))
    form = _("{subject} stays as it is") if unchanged else _("a rule applies to {subject}")
    return form.format(subject=speaker.possessive(firing.seat, name))
