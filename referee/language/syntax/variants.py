"""Merges a ruleset with everything that it extends, applying each variant's changes by name."""

from bisect import insort
from collections.abc import Iterator
from copy import copy
from functools import cache
from pathlib import Path

from referee import limits
from referee.errors import Mistake, Unreadable
from referee.i18n import _
from referee.language.loader import FileLoader
from referee.language.model import lines as ln
from referee.language.model.lines import Line
from referee.language.model.nodes import Word
from referee.language.model.terms import Topic
from referee.language.syntax import amendments
from referee.language.syntax.mistakes import AlreadyReported, MistakeFound, UnknownWord
from referee.language.syntax.sources import ParseCache, Source, SourceReader

_NAMED = (
    *(Topic.RULE, Topic.DEFINE, Topic.ACTION, Topic.MOVE, Topic.PHASE),
    *(Topic.KIND, Topic.TABLE, Topic.PIECE, Topic.OPTION, Topic.RULING, Topic.QUESTION, Topic.LANDMARK),
    Topic.ICON,
)
_BLOCKS = (ln.PictureLine, ln.ScoringLine, ln.PositionsLine, ln.AfterMoveLine, ln.AfterRoundLine)
_SETTINGS = (ln.PlayersLine, ln.TeamsLine, ln.GridLine, ln.LandmarkLine, ln.PickLine, ln.OptionLine)

# Names what is changed, such as ("move", "place") or ("after every round",).
_Key = tuple[str, ...]
_Change = tuple[Source, Line]
# The lines that a line is indented under, outermost first.
_Above = tuple[Line, ...]


class MergedRuleset(SourceReader):
    """The declarations of a game with its variants applied, in order."""

    def __init__(self, loader: FileLoader, parsed: ParseCache | None = None) -> None:
        super().__init__(loader, parsed)
        self.top: list[Line] = []
        self.sources: list[Source] = []
        # The rules that have no logic, but replaced a rule that had some.
        self.emptied: set[Line] = set()
        # The rules that replaced a rule of the same logic, and so leave play as it was.
        self.restated: set[Line] = set()
        # The top-level lines and the rules within them, in order, and where each stands.
        self._by_key: dict[_Key, list[Line]] = {}
        self._above: dict[Line, _Above] = {}
        self._target_of = cache(amendments.target_of)
        # Each file need remove the same sayings only once.
        self._remove_sayings = cache(amendments.remove_sayings)
        self._changed: dict[_Key, _Change] = {}
        # For each declaration, the files that changed only a part of it.
        self._altered: dict[_Key, dict[Source, Line]] = {}
        self._disputed: dict[_Key, list[tuple[set[Source], Mistake]]] = {}
        # For each block, the index of each of its rows and fields, by name.
        self._indexes: dict[Line, dict[str | None, int]] = {}

    def include(self, path: Path, chain: tuple[Path, ...] = ()) -> Source:
        """Applies a file once, after its bases. `chain` has the files whose `extends` led to it."""
        real = path.resolve()
        if known := next((source for source in self.sources if source.path.resolve() == real), None):
            return known
        if real in chain:
            circle = " → ".join(file.name for file in (*chain[chain.index(real) :], real))
            message = _("these rulesets extend each other in a circle: {circle}")
            raise Unreadable(message.format(circle=circle))
        if len(chain) > limits.EXTENDS_DEPTH or len(self.sources) >= limits.RULESET_FILES:
            message = _("'extends' goes past the limit of {depth} deep or {files} files")
            raise Unreadable(message.format(depth=limits.EXTENDS_DEPTH, files=limits.RULESET_FILES))
        source = self.read_source(path)
        for name in source.header.extends:
            try:
                base = self.include(self.loader.locate(name, path.parent), (*chain, real))
            except Unreadable as error:
                raise Unreadable(error.message, error.place or name.place) from None
            source.bases |= {base, *base.bases}
        if self.sources and not source.bases:
            message = _("{one} and {other} are different games, and only variants of one game stack")
            if self.sources[0].header.title == source.header.title:
                message = _(
                    "{one} and {other} are different copies of the game. If one is of an earlier release, "
                    "list all the rulesets in the log's 'game', and run 'referee upgrade' on the log"
                )
            raise Unreadable(message.format(one=self.sources[0].path.stem, other=path.stem))
        self._add_source(source)
        return source

    def _add_source(self, source: Source) -> None:
        self.sources.append(source)
        # A `tell` may stand above what it names.
        for line in sorted(source.lines, key=lambda line: isinstance(line, ln.TellLine)):
            with self.mistakes:
                if isinstance(line, ln.TellLine):
                    self._tell(line, source)
                elif source.bases:
                    self._apply(line, source)
                elif isinstance(line, ln.ReplaceLine | ln.Amendment):
                    raise MistakeFound(_("only a ruleset that extends another can change it"), line)
                else:
                    self._insert([line])
        scoring = (line for top in self._by_key.get((Topic.SCORING,), ()) for line in top.lines())
        source.win = next((line for line in scoring if isinstance(line, ln.WinLine)), None)

    def source_of(self, line: Line) -> Source:
        file = line.place.file
        return next(source for source in self.sources if file in source.files)

    # ---- Finding, adding and removing lines

    def search(self, topic: Topic, name: str) -> list[ln.NamedLine]:
        return [line for line in self._by_key.get((topic, name), ()) if isinstance(line, ln.NamedLine)]

    def find(self, topic: Topic, name: Word) -> ln.NamedLine:
        """Finds the declaration that a variant refers to, or raises if it is missing or ambiguous."""
        found = self.search(topic, name)
        if len(found) > 1 and topic is Topic.CONTINUED:
            message = _(
                "this rule is continued in several places; replace the move or phase that holds the part"
            )
            raise MistakeFound(message, name)
        if found:
            return found[0]
        if drop := self.dropped(topic, name):
            message = _("'{name}' has been dropped at {place}").format(name=name, place=drop.place)
            raise MistakeFound(message, name, drop.place)
        if name in self.broken:
            raise AlreadyReported
        names = (_key(line)[-1] for line, _above in _findable(self.top, ()) if line.topic is topic)
        raise UnknownWord(_("there is no {what} called '{name}' to change"), name, names, what=topic)

    def dropped(self, topic: Topic, name: str) -> ln.DropLine | None:
        """The line that has dropped a declaration, unless there is one of that name again."""
        _source, line = self._changed.get((topic, name), (None, None))
        return line if isinstance(line, ln.DropLine) and not self.search(topic, name) else None

    def top_of(self, line: Line) -> Line | None:
        """The top-level line that holds a rule, if the rule is indented."""
        return next(iter(self._above[line]), None)

    def _body(self, above: _Above) -> list[Line]:
        return above[-1].body if above else self.top

    def _position(self, line: Line) -> list[int]:
        path = (*self._above[line], line)
        return [self._body(path[:depth]).index(one) for depth, one in enumerate(path)]

    def _insert(self, lines: list[Line], above: _Above = (), at: int | None = None) -> None:
        """Puts lines under others, by default at the end of the top level."""
        body = self._body(above)
        at = len(body) if at is None else at
        body[at:at] = lines
        for line, its_above in _findable(lines, above):
            self._above[line] = its_above
            insort(self._by_key.setdefault(_key(line), []), line, key=self._position)

    def remove(self, line: Line, *instead: Line) -> None:
        """Takes out a top-level line or a rule, and puts any others in its place."""
        body = self._body(above := self._above[line])
        del body[at := body.index(line)]
        for gone, _above in _findable([line], above):
            self._by_key[_key(gone)].remove(gone)
        self._insert(list(instead), above, at)

    # ---- What a variant's lines do

    def _tell(self, line: ln.TellLine, source: Source) -> None:
        """Gives sayings to what the line names, in place of other files', unless a rival has changed that."""
        amendments.check_tell(line)
        named = [one for one in (line, line.within) if one]
        if any(self._rival_change((one.what, one.name), source) for one in named):
            return
        target, *holder = (self.find(_topic(one.what), one.name) for one in named)
        if holder:
            parts = [
                one for one in holder[0].lines() if isinstance(one, ln.RulePart) and one.name == line.name
            ]
            if not parts:
                message = _("'{name}' has no part of the rule '{rule}'")
                raise MistakeFound(message.format(name=holder[0].name, rule=line.name), line.within)
            target = parts[-1]
        sorts = [ln.SayLine] if isinstance(target, ln.RulePart) else map(type, line.body)
        self._remove_sayings(target, frozenset(sorts), tuple(source.files))
        amendments.tell(target, line)

    def _apply(self, line: Line, source: Source) -> None:
        if isinstance(line, ln.ReplaceLine):
            self._replace(line.new, source)
        elif isinstance(line, ln.DropLine):
            self._drop(line, source)
        elif isinstance(line, ln.Amendment):
            self._amend(line, source)
        elif isinstance(line, ln.GameHasLine | ln.PlayerHasLine):
            if not self._by_key.get(_key(line)):
                self._insert([type(line)(span=line.span)])
            self._add_to(self._by_key[_key(line)][0], line.body, source)
        elif isinstance(line, _SETTINGS):
            self._restate(line, source)
        else:
            self._claim_part(line if isinstance(line, _BLOCKS) else None, line, source)
            self._insert([line])

    def _amend(self, line: ln.Amendment, source: Source) -> None:
        old = self.find(_topic(line.what), line.name)
        self._claim_part(self.top_of(old), line, source)
        if isinstance(line, ln.BeforeLine | ln.AfterLine):
            at = self._position(old)[-1] + isinstance(line, ln.AfterLine)
            self._insert(line.body, self._above[old], at)
            if isinstance(line, ln.BeforeLine) and isinstance(old, ln.PhaseLine) and old.is_set_up:
                for phase in line.under(ln.PhaseLine):
                    phase.before_game = True
            return
        self._claim_part(old, line, source)
        if isinstance(line, ln.RewordLine):
            self._claim_whole((*_key(old), "sentence"), line, source)
            amendments.reword(old, line)
        elif isinstance(line, ln.OfferLine):
            amendments.add_offer(old, line)
        else:
            amendments.refuse_late_when(old, line)
            self._add_to(old, line.body, source)
            self._target_of.cache_clear()

    def _restate(self, line: Line, source: Source) -> None:
        """Replaces or adds a setting. An option or a landmark keeps any part that isn't restated."""
        self._claim_whole(_key(line), line, source)
        if old := next(iter(self._by_key.get(_key(line), ())), None):
            self.remove(old, new := copy(line))
            if isinstance(new, ln.OptionLine) and isinstance(old, ln.OptionLine):
                new.type, new.sentence = new.type or old.type, new.sentence or old.sentence
                new.per_player |= old.per_player
            elif isinstance(new, ln.LandmarkLine) and isinstance(old, ln.LandmarkLine):
                new.spoken = new.spoken or old.spoken
            return
        if isinstance(line, ln.OptionLine) and line.sentence is None:
            self.find(Topic.OPTION, line.name)
        self._insert([line])

    def _replace(self, new: Line, source: Source) -> None:
        if isinstance(new, _SETTINGS):
            self._restate(new, source)
        elif isinstance(new, ln.AimLine):
            self._insert([new])
        elif isinstance(new, _BLOCKS):
            self._claim_whole(_key(new), new, source)
            for old in list(self._by_key.get(_key(new), ())):
                self.remove(old)
            self._insert([new])
        elif isinstance(new, ln.NamedLine) and new.topic:
            self._replace_named(self.find(new.topic, new.name), new, source)
        else:
            raise MistakeFound(_("only something with a name can be replaced"), new)

    def _replace_named(self, old: Line, new: Line, source: Source) -> None:
        """Replaces a declaration, and drops the bases' unindented rules that change it."""
        self._claim_whole(key := _key(new), new, source)
        self._claim_part(self.top_of(old), new, source)
        self.remove(old, new)
        changes = [line for line in self.top if self._target_of(line) == key]
        if isinstance(new, ln.RulePart):
            if not new.logic and (old.logic or old in self.emptied):
                self.emptied.add(new)
            # Dropping a rule's exceptions changes play even if its logic is kept.
            if not changes and [*map(_logic_of, new.logic)] == [*map(_logic_of, old.logic)]:
                self.restated.add(new)
        for line in changes:
            if self.source_of(line) in source.bases:
                self.remove(line)

    def _drop(self, line: ln.DropLine, source: Source) -> None:
        topic, name = _topic(line.what), line.name
        if self.dropped(topic, name):
            return
        found = [self.find(topic, name), *(self.search(Topic.CONTINUED, name) if topic is Topic.RULE else ())]
        self._claim_whole((topic, name), line, source)
        for old in found:
            self._claim_part(self.top_of(old), line, source)
            self.remove(old)

    def _add_to(self, block: Line, lines: list[Line], source: Source) -> None:
        """Adds lines to a block. A row or field replaces any existing one of the same name."""
        if block not in self._indexes:
            self._indexes[block] = {_name_in(block, old): index for index, old in enumerate(block.body)}
        indexes = self._indexes[block]
        for new in lines:
            if (name := _name_in(block, new)) is not None:
                self._claim_whole((*_key(block), name), new, source)
            if name is not None and name in indexes:
                block.body[indexes[name]] = new
            else:
                indexes[name] = len(block.body)
                self._insert([new], (*self._above[block], block))

    # ---- Conflicts between variants

    def _rival_change(self, key: _Key, source: Source) -> _Change | None:
        """The change that has replaced or dropped something, unless it is this file's or a base's."""
        change = self._changed.get(key)
        return change if change and change[0] not in (source, *source.bases) else None

    def _claim_whole(self, key: _Key, line: Line, source: Source) -> None:
        """Records that a file replaces or drops something. Raises if another file's change conflicts.

        Two changes don't conflict if one file extends the other, they agree, or a third overrides both.
        """
        earlier, other = self._changed.get(key, (None, line))
        if earlier and earlier not in source.bases and _logic_of(other) != _logic_of(line):
            conflict = _conflict(key, (earlier, other), (source, line))
            self._disputed.setdefault(key, []).append(({earlier, source}, conflict.mistake))
            raise conflict
        for rivals, mistake in self._disputed.get(key, ()):
            if rivals <= source.bases and mistake in self.mistakes:
                self.mistakes.remove(mistake)
        for change in self._altered.get(key, {}).items():
            if change[0] not in (source, *source.bases):
                raise _conflict(key, change, (source, line))
        self._changed[key] = source, line

    def _claim_part(self, whole: Line | None, line: Line, source: Source) -> None:
        """Notes that a file changes a part of something, and raises if another has replaced it all."""
        if whole is not None:
            if change := self._rival_change(key := _key(whole), source):
                raise _conflict(key, change, (source, line))
            self._altered.setdefault(key, {})[source] = line


def _topic(word: Word) -> Topic:
    if str(word) not in (*_NAMED, Topic.CONTINUED):
        raise UnknownWord(_("'{word}' isn't something that a ruleset names"), word, _NAMED)
    return Topic(word)


def _conflict(key: _Key, earlier: _Change, later: _Change) -> MistakeFound:
    message = _("{one} and {other} conflict: both change {what}. The other change is at {place}")
    what = " ".join((Topic.RULING, *key[1:]) if key[0] == Topic.PICK else key)
    what = what.removesuffix(" sentence") if key[0] == Topic.RULE and key[2:] else what
    names = {"one": earlier[0].path.stem, "other": later[0].path.stem}
    place = earlier[1].place
    return MistakeFound(message.format(what=what, place=place, **names), later[1], place)


def _findable(lines: list[Line], above: _Above) -> Iterator[tuple[Line, _Above]]:
    """The lines that a variant can refer to: any at the top level, and a rule that is in no other rule."""
    for line in () if above and isinstance(above[-1], ln.RulePart) else lines:
        if not above or isinstance(line, ln.RulePart):
            yield line, above
        yield from _findable(line.body, (*above, line))


def _key(line: Line) -> _Key:
    topic = line.topic or line.text
    return (topic, line.name) if isinstance(line, ln.NamedLine) else (topic,)


def _name_in(block: Line, line: Line) -> str | None:
    if isinstance(line, ln.RowLine):
        count = len(block.keys) if isinstance(block, ln.TableLine) else 1
        return " ".join(value.text for value in line.values[:count])
    return line.name if isinstance(line, ln.FieldLine | ln.ReadingLine) else None


def _logic_of(line: Line) -> object:
    """A key for comparing the logic of a line and its body, ignoring layout and sayings."""
    return line.signature(), [_logic_of(inner) for inner in line.body if not isinstance(inner, ln.Saying)]
