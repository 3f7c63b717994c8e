"""The result of a finished game, in words."""

from referee.i18n import _


def who_wins(winners: list[str]) -> str:
    if len(winners) == 1:
        return _("{player} wins").format(player=winners[0])
    if winners:
        return _("{players} share the win").format(players=_(", ").join(winners))
    return _("nobody wins")
