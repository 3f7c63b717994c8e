"""Quotes a ruleset's rules, rulings and player counts in the reader's language."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from referee.engine.state import Setting
from referee.explain.words.speaker import join_sentences, join_words
from referee.i18n import N_, _, ngettext
from referee.language.model.ruleset import Rule, Ruleset
from referee.logs.notation.vocabulary import translate
from referee.logs.notation.write import Writer

# Verdicts and standings are translated by value, so they are listed here for the catalogue.
_WORDS = (
    *(N_("legal"), N_("illegal"), N_("mismatch"), N_("unreadable"), N_("undetermined")),
    *(N_("printed"), N_("inferred"), N_("assumed"), N_("house rule"), N_("stand-in")),
)


class Citation(NamedTuple):
    """A rule as it is quoted, in the reader's language. Its `notes` go beyond the printed rules."""

    name: str
    standing: str
    sentence: str
    notes: tuple[tuple[str, str], ...] = ()

    def __str__(self) -> str:
        return _("rule {name} ({standing}): {sentence}").format(**self._asdict())


def citation(ruleset: Ruleset, name: str) -> Citation:
    """Quotes a rule together with the rules that change it, since its sentence alone would mislead."""

    def quote(rule: Rule) -> Citation:
        sentence = translate(ruleset, rule.sentence)
        return Citation(translate(ruleset, rule.name, "rule"), _(rule.standing), sentence)

    rule = ruleset.rules[name]
    changed = _("Changed by {name} ({standing}): {sentence}")
    added = _("The house rules of {variant} add to what it does.")
    own, others = quote(rule), [quote(ruleset.rules[other]) for other in rule.changed_by if other != name]
    sentences = [own.sentence, *(changed.format(**other._asdict()) for other in others)]
    sentences += [added.format(variant=variant) for variant in rule.added_to_by]
    notes = tuple((_(standing), translate(ruleset, text)) for standing, text in rule.notes if standing)
    return own._replace(sentence=join_sentences(sentences), notes=notes)


def cite(ruleset: Ruleset, rule: str) -> str:
    """Quotes a rule on one line."""
    return str(citation(ruleset, rule))


def rule_lines(writer: Writer, rule: str, all_notes: bool = False) -> Iterator[str]:
    """Quotes a rule with its notes on gaps in the printed rules, since players argue over those."""
    yield cite(writer.ruleset, rule)
    yield from (f"  {note}" for note in rule_notes(writer, rule, all_notes))


def rule_notes(writer: Writer, rule: str, all_notes: bool = True) -> Iterator[str]:
    """A rule's notes: all of them, or only those that have a standing."""
    for standing, text in writer.ruleset.rules[rule].notes:
        form = _("note ({standing}): {text}") if standing else _("note: {text}")
        if standing or all_notes:
            yield form.format(standing=_(standing) if standing else "", text=writer.text(text))


def other_readings(setting: Setting) -> Iterator[tuple[str, str]]:
    """Yields (ruling name, reading name) for each reading that isn't in force."""
    for name, ruling in setting.ruleset.rulings.items():
        yield from ((name, reading) for reading in ruling.readings if reading != setting.rulings[name])


def reading_sentence(ruleset: Ruleset, ruling: str, reading: str) -> str:
    return translate(ruleset, ruleset.rulings[ruling].readings[reading])


def ruling_flag(ruleset: Ruleset, ruling: str, reading: str) -> str:
    """The command-line flag that puts a reading in force."""
    return f"--ruling {translate(ruleset, ruling, 'ruling')}={translate(ruleset, reading, 'reading')}"


def player_counts(counts: Sequence[int]) -> str:
    """Such as "2 to 4 players" or "2 or 4 players"."""
    low, high = counts[0], counts[-1]
    if len(counts) <= high - low:
        return _("{count} players").format(count=join_words([*map(str, counts)], choice=True))
    if low < high:
        return _("{low} to {high} players").format(low=low, high=high)
    return ngettext("1 player", "{count} players", low).format(count=low)
