"""What couldn't be checked, and what rests on something assumed."""

from collections.abc import Iterator

from referee.engine.state import RemarkKind
from referee.i18n import _
from referee.language.model.types import Type
from referee.logs.notation.write import Writer
from referee.replay.stepper import Stepper


def caveats(stepper: Stepper) -> list[str]:
    writer, found = Writer(stepper.setting), []
    if stepper.secrets_filled:
        text = _("Secret moves left out of the log, and so not checked: {count}.")
        found.append(text.format(count=stepper.secrets_filled))
    if unchecked := _unchecked(stepper):
        rules = _(", ").join(writer.text(rule, "rule") for rule in unchecked)
        found.append(_("Not fully checked, as secret values are unknown: {rules}.").format(rules=rules))
    return [*found, *map(writer.text, writer.ruleset.stand_ins.values()), *assumptions(stepper)]


def main_caveat(stepper: Stepper) -> str | None:
    """The one that is likeliest to matter. No verdict rests on a stand-in."""
    if assumed := next(assumptions(stepper), None):
        return assumed
    if stepper.secrets_filled:
        return _("The secret moves weren't written down, so they weren't checked.")
    return _("What the log leaves unknown wasn't checked.") if _unchecked(stepper) else None


def _unchecked(stepper: Stepper) -> list[str]:
    return [one.rule for one in stepper.remarks if one.what is RemarkKind.UNCHECKED and one.rule]


def assumptions(stepper: Stepper) -> Iterator[str]:
    for what, rule, _message, value in stepper.remarks:
        if what is RemarkKind.ASSUMED_RULE and rule:
            sentence = Writer(stepper.setting).sentence(rule)
            yield _("This rests on an assumed rule: {sentence}").format(sentence=sentence)
        elif value:
            writer, (name, column, member) = Writer(stepper.setting), value
            kind = writer.ruleset.kinds[name]
            yield _("This rests on an assumed value: {value} for the {column} of the {member}.").format(
                value=writer.value(kind.columns[column], kind.values[column][member]),
                column=writer.word_for(column),
                member=writer.value(Type(name), member),
            )
