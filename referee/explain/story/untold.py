"""A sentence for a rule that has none of its own: what it changed, why, and what the rule says."""

from collections.abc import Sequence

from referee.engine.trace import ChangeKind, Firing, Said, set_off
from referee.explain.story.changes import changes_in_words, is_bookkeeping
from referee.explain.words.conditions import Conditions, flag_text
from referee.explain.words.speaker import Speaker, in_a_row, listed
from referee.i18n import _
from referee.language.model.ruleset import Standing, Weight
from referee.language.model.types import FLAG, TEXT
from referee.language.model.values import Fact, Message

_CHANGES = 8


def untold(speaker: Speaker, firings: Sequence[Firing], at: int, names: dict[int, str]) -> Said | None:
    """None where the rule only kept the books. `names` is what pieces have been called so far."""
    firing, ruleset = firings[at], speaker.ruleset
    done = changes_in_words(speaker, firing.changes, names)
    if len(done) > _CHANGES:
        done[_CHANGES:] = [_("{count} more things change").format(count=len(done) - _CHANGES)]
    if firing.gave:
        done = [worked_out(speaker, firing, firing.gave)]
    elif ruleset.rules[firing.rule].is_exception:
        form = _("an exception is made") if firing.seat is None else _("an exception is made for {player}")
        done = [form.format(player=speaker.setting.names[firing.seat or 0])]
    if not done and (firing.said or not ruleset.rules[firing.rule].has_when):
        return None
    conditions = Conditions(speaker, firing)
    # The trace doesn't say which part of a continued rule this is.
    whens = ruleset.tree.whens(firing.rule) if len(ruleset.tree.rules[firing.rule]) == 1 else []
    why = listed([claim for when in whens for claim in conditions.claims(when.condition)])
    lead = listed(done) or _idle(speaker, firings, at, names)
    lead = _("{what}, as {why}").format(what=lead, why=why) if lead and why else lead or why
    house = ruleset.rules[firing.rule].standing is Standing.HOUSE_RULE
    rule = _("a house rule says: “{sentence}”") if house else _("the rule says: “{sentence}”")
    rule = rule.format(sentence=speaker.sentence(firing.rule))
    text = in_a_row([_("{sentence}.").format(sentence=lead), speaker.whole(rule)]) if lead else rule
    ends = any(change.what in (ChangeKind.END, ChangeKind.DROP_OUT) for change in firing.changes)
    after = set_off(firings, at).stop if firing.gave else at + 1
    message = Message("{text}", (Fact("text", TEXT, text),))
    return Said(after, Weight.NEWS if ends else Weight.PLAIN, message, None, None, None, {})


def worked_out(speaker: Speaker, firing: Firing, value: Fact) -> str:
    ruleset = speaker.ruleset
    define = ruleset.tree.defines[ruleset.rules[firing.rule].home.name]
    seat, name = firing.seat if define.of_player else None, speaker.word_for(define.name)
    if value.type.name == FLAG.name and type(value.value) is bool:
        return flag_text(None if seat is None else speaker.setting.names[seat], name, value.value)
    form = _("“{name}” comes to {value}") if seat is None else _("for {player}, “{name}” comes to {value}")
    return form.format(
        name=name, value=speaker.in_brief(value, speaker.spoken), player=speaker.setting.names[seat or 0]
    )


def _idle(speaker: Speaker, firings: Sequence[Firing], at: int, names: dict[int, str]) -> str:
    """For a rule that decided the matter without changing anything itself."""
    firing, ruleset = firings[at], speaker.ruleset
    later = [change for index in set_off(firings, at) for change in firings[index].changes]
    still = all(is_bookkeeping(ruleset, change) for change in (*firing.changes, *later))
    pieces = (fact for fact in firing.about if ruleset.is_changeable(fact.type) and type(fact.value) is list)
    if (piece := next(pieces, None)) is None or piece.type.item:
        return _("nothing changes") if still else ""
    subject = speaker.owned(
        firing.seat, names.setdefault(firing.pieces[0], speaker.spoken(piece.type, piece.value))
    )
    return (_("{subject} stays as it is") if still else _("a rule applies to {subject}")).format(
        subject=subject
    )
