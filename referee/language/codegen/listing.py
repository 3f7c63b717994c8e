"""Emits the functions by which a move's legal forms are found. Only the untraced program has them."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

from referee.language.codegen.code import Body
from referee.language.codegen.shortcuts import ShortcutEmitter
from referee.language.model import lines as ln
from referee.language.model.ruleset import Finders, MoveKind
from referee.language.model.tree import Procedure
from referee.language.optimiser.listing import MoveTests, Test


class ListingEmitter(ShortcutEmitter):
    def finders(self, kind: MoveKind, check: Procedure) -> Finders:
        listing = self.shortcuts.listings.get(kind.name, MoveTests())
        nests = listing.tests and kind.slots and not (kind.drawn or kind.dependent)
        return Finders(
            self._sifter(check, listing),
            self._lister(check, listing) if nests else None,
            {at: self._sizer(check, listing, at) for at in listing.sizes},
        )

    def take_about(self, move: ln.MoveLine) -> None:
        if move.parameters:
            self.body.emit(f"{''.join(f'v{parameter.id}, ' for parameter in move.parameters)} = about")

    @contextmanager
    def _finder(self, check: Procedure, listing: MoveTests, job: str, given: str) -> Iterator[ln.MoveLine]:
        assert check.move
        body = Body(f"{check.name}_{job}", ["S", "me", "about", given], check.node.place)
        with self.function(body, listing.reuse):
            self.take_about(check.move)
            yield check.move

    def _sifter(self, check: Procedure, listing: MoveTests) -> str:
        with self._finder(check, listing, "first", "forms") as move, self.body.block("for values in forms:"):
            with self.body.block("try:"):
                self.body.emit(f"[{_variables(move)}] = values")
                for gap in move.slots:
                    self.forget(gap)
                self._test(check, listing.tests, "continue")
                self._judge(check, listing)
            self.body.emit("except Unseen: pass")
            self.body.emit("return values")
            return self.body.name

    def _lister(self, check: Procedure, listing: MoveTests) -> str:
        with self._finder(check, listing, "all", "choices") as move:
            body = self.body
            body.emit("found = []")
            self._test(check, [test for test in listing.tests if not test.picked], "return found")
            with ExitStack() as loops:
                for picked, gap in enumerate(move.slots, 1):
                    loops.enter_context(body.block(f"for v{gap.id} in choices[{picked - 1}]:"))
                    self.forget(gap)
                    self._test(check, [test for test in listing.tests if test.picked == picked], "continue")
                body.emit(f"values = {_variables(move)}")
                self._judge(check, listing)
                body.emit("found.append(values)")
            body.emit("return found")
            return body.name

    def _sizer(self, check: Procedure, listing: MoveTests, at: int) -> str:
        with self._finder(check, listing, f"size{at}", "value") as move:
            self.body.emit(f"v{move.slots[at].id} = value")
            self._test(check, listing.sizes[at], "return False")
            self.body.emit("return True")
            return self.body.name

    def _test(self, check: Procedure, tests: Iterable[Test], failing: str) -> None:
        if check.charge:
            self.body.charge(check.charge)
        for test in tests:
            self.body.rule, self.body.place = test.rule, test.line.place
            if isinstance(test.line, ln.LetLine):
                self.lines([test.line])
            else:
                self.body.emit(f"if not {self.value(test.value).text}: {failing}")

    def _judge(self, check: Procedure, listing: MoveTests) -> None:
        """What the tests leave open is for the move's own check, which pays for itself."""
        if not listing.complete:
            self.body.rule, self.body.place = None, check.node.place
            if check.charge:
                self.body.emit(f"S.fuel += {check.charge}")
            self.body.emit(f"if {check.name}(S, me, about, values): continue")


def _variables(move: ln.MoveLine) -> str:
    return "".join(f"v{gap.id}, " for gap in move.slots)
