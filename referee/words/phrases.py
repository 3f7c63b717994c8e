"""The referee's own fixed words, in the reader's language."""

from referee.i18n import N_, _
from referee.model.ruleset import Ruleset
from referee.notation.write import translate

# Listed so that the catalogue has them.
_WORDS = (
    *(N_("legal"), N_("illegal"), N_("mismatch"), N_("unreadable"), N_("undetermined")),
    *(N_("printed"), N_("inferred"), N_("assumed"), N_("house rule"), N_("stand-in")),
)


def cite(ruleset: Ruleset, name: str) -> str:
    """A rule with its standing and its sentence."""
    rule = ruleset.rules[name]
    words = {"name": name, "standing": _(rule.standing), "sentence": translate(ruleset, rule.sentence)}
    return _("rule {name} ({standing}): {sentence}").format(**words)


def who_wins(winners: list[str]) -> str:
    if len(winners) == 1:
        return _("{player} wins").format(player=winners[0])
    if winners:
        return _("{players} share the win").format(players=_(", ").join(winners))
    return _("nobody wins")
