"""The moves that are open to a player, as forms; and why a tap on one is forbidden."""

from collections import Counter
from contextlib import suppress

from referee.app.forms import Form, Making
from referee.app.picker import Palettes
from referee.app.request import Notice, citation
from referee.engine import forms, judge, supply
from referee.engine.flow import Foul, Offer
from referee.engine.forms import TooManyForms
from referee.engine.owed import Owed, pattern
from referee.engine.state import State, Values
from referee.explain.words.owed import task_text
from referee.explain.words.speaker import Speaker, capitalised
from referee.i18n import _
from referee.language.model.ruleset import CHOSEN, GIVEN, RANDOM, Slot
from referee.language.model.types import CELL, NUMBER
from referee.language.model.values import Unseen, Value, is_known, masked
from referee.live.secrets import is_unasked
from referee.render.page.highlights import values_of

# How many ways to finish a forbidden move are judged, to find the reason that they share.
_JUDGED = 7


class MoveForms:
    """Of several moves that rules have asked for, the first is taken first."""

    def __init__(self, state: State, seat: int, offers: list[Offer]) -> None:
        self.state, self.seat = state, seat
        self.offers = {offer.kind.name: offer for offer in offers if offer.ask is offers[0].ask}
        self.forms = [self._form(offer) for offer in self.offers.values()]
        self.palettes = Palettes(self.forms)

    def _form(self, offer: Offer) -> Form:
        state, seat, kind = self.state, self.seat, offer.kind
        title = task_text(Speaker(state.setting), Owed(seat, [[pattern(state, seat, offer)]]))
        form = Form(kind.name, capitalised(title), state.setting, kind)
        for at, slot in enumerate(kind.slots):
            with suppress(Unseen, TooManyForms):
                self._add_slot(form, offer, at, slot)
        cells = [
            c
            for t, v in zip(kind.about, offer.about, strict=True)
            for c in values_of(state.setting.ruleset, t, v, CELL)
        ]
        form.origin = next(iter(cells), None)
        asked = [slot for at, slot in enumerate(kind.slots) if at not in form.settled]
        # Asking whether a reveal is legal would give it away.
        if all(slot.supply is CHOSEN and not slot.type.is_list for slot in asked):
            with suppress(TooManyForms, Unseen):
                ways = forms.candidates(state, seat, offer)
                if all(
                    is_known(way[at]) for way in ways[:1] for at in range(len(way)) if at not in form.settled
                ):
                    form.ways, form.legal = ways, judge.legal(state, seat, offer, ways)
        elif len(kind.slots) == 1 and asked[0].supply is RANDOM and not asked[0].type.is_list:
            form.accepts = lambda piece: bool(judge.legal(state, seat, offer, [(piece,)]))
        return form

    def _add_slot(self, form: Form, offer: Offer, at: int, slot: Slot) -> None:
        state, seat, name = self.state, self.seat, slot.type.core.name
        if slot.supply is CHOSEN:
            if slot.count and not slot.needs:
                form.counts[at] = state.run(slot.count, seat, offer.about)
            if slot.source and is_known(source := self._source(offer, at, slot)):
                form.sources[at] = source
            else:
                form.samples[at] = samples(state, name)
            return
        unsaid = supply.open_value(state, seat, offer, slot)
        if slot.supply is GIVEN or is_unasked(offer.kind, slot):
            form.settled[at] = unsaid
            return
        if slot.type.is_list and type(unsaid) is list:
            form.counts[at] = len(unsaid)
        form.samples[at] = samples(state, name)
        if slot.supply is RANDOM and name == NUMBER.name:
            form.sources[at] = sorted(supply.pool(state, seat, offer.about, slot))

    def _source(self, offer: Offer, at: int, slot: Slot) -> Value:
        """For a value that depends on others, all that it can be with any of them."""
        if not slot.needs:
            return self.state.run(slot.source, self.seat, offer.about)
        values = [way[at] for way in forms.candidates(self.state, self.seat, offer) if way[at] is not None]
        return [item for value in values for item in value] if slot.type.is_list else values

    def foul(self, making: Making) -> Notice | None:
        """What the judge says to a whole move, or to most ways of finishing a forbidden one."""
        offer, speaker = self.offers[making.form.name], Speaker(self.state.setting)
        if making.open and making.is_allowed:
            ways = self._spoilt(offer, making)
        else:
            ways = [*making.agreeing(making.form.ways or [])] if making.open else [making.values()]
        fouls = [foul for way in ways[:: len(ways) // _JUDGED + 1] if (foul := self._judged(offer, way))]
        reasons = Counter((foul.rule or offer.rule, speaker.message(foul.message)) for foul in fouls)
        if not reasons:
            return None if making.is_allowed else Notice(_("The rules don't allow that here."))
        (rule, message), _count = reasons.most_common(1)[0]
        text = speaker.whole(_("not allowed: {cause}").format(cause=message))
        return Notice(text, rule=citation(speaker, rule) if rule else None)

    def _spoilt(self, offer: Offer, making: Making) -> list[Values]:
        """Part of a draw, if it has one foul both with the rest unknown and with the rest filled in."""
        slots = offer.kind.slots
        if [slot.supply for slot in slots] != [RANDOM] or not making.form.counts:
            return []
        whole, drawn = making.values(), making.open[0][0].item
        begun = ([*whole[0][:drawn], *masked(whole[0][drawn:], slots[0].type)],)
        one, other = (self._judged(offer, values) for values in (begun, whole))
        return [begun] if one and other and one.message.template == other.message.template else []

    def _judged(self, offer: Offer, values: Values) -> Foul | None:
        with suppress(Unseen):
            state = self.state.copy()
            twin = judge.find_offer(state, self.seat, offer.kind, values)
            return twin and judge.judge(state, self.seat, twin, values)
        return None


def samples(state: State, type_name: str) -> list[Value]:
    """The cards of the game's decks of that type."""
    decks = state.setting.ruleset.decks.values()
    return [card for deck in decks if deck.type.core.name == type_name for card in state.run(deck.box, None)]
