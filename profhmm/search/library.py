"""Profiles that are read once and then met with each batch of targets, in bounded memory."""

import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from operator import call

from profhmm.core.alphabets import Alphabet
from profhmm.core.errors import InputError
from profhmm.core.spool import Spool
from profhmm.core.threads import lazy, ordered_map
from profhmm.profile.model import Profile
from profhmm.profile.window import max_hit_length
from profhmm.search.calibration import calibrate_all
from profhmm.search.group import ProfileGroup
from profhmm.search.results.hits import ProfileInfo

GROUP_NODES = 16384  # about what one piece of a profile file holds
_PINNED_GROUPS = 16  # keep their tables between batches; later groups wait on disk
_PROFILES_PER_TASK = 16

# Parses or builds some profiles. It runs on a worker thread.
Loader = Callable[[], list[Profile]]


class Lease:
    """A group, prepared by the first thread that needs it and freed with the last that holds it."""

    def __init__(self, index: int, load: Loader, fraction: float | None) -> None:
        self.index, self.fraction = index, fraction
        self._load = load

    @lazy
    def group(self) -> ProfileGroup:
        return ProfileGroup(self._load())


class _Shelf:
    """One group's profiles: with their loader at first, and in the spool once that has run."""

    def __init__(self, library: "Library", loader: Loader, spool: Spool | None) -> None:
        self.infos: list[ProfileInfo] = []
        self._loader: Loader | None = loader
        self._library, self._spool, self._lock = library, spool, threading.Lock()

    def load(self) -> list[Profile]:
        with self._lock:
            if self._loader is None and self._spool:
                return next(self._spool.read(id(self)))
            assert self._loader, "a library that was not told to last is read once"
            profiles = self._library.prepared(self._loader())
            self.infos, self._loader = [ProfileInfo.of(profile) for profile in profiles], None
            if self._spool:
                self._spool.add(profiles, id(self))
            return profiles


class Library:
    """`loaders` come with the share of the library that is read up to them, if that is known."""

    def __init__(self, source: str, loaders: Iterable[tuple[Loader, float | None]]) -> None:
        self.source, rest = source, iter(loaders)
        loader, fraction = next(rest, (list, None))
        if not (first := loader()):
            raise InputError(f"{source}: there is no query; give profiles, alignments or sequences")
        self.alphabet: Alphabet = first[0].alphabet
        self.first_name, self.first_nodes = first[0].name, sum(p.length for p in first)
        second = list(islice(rest, 1))
        self.has_several = len(first) > 1 or bool(second)
        self._unread = chain(iter([(lambda: first, fraction), *second]), rest)
        self._shelves: list[_Shelf] = []
        self._leases: list[Callable[[], Lease]] = []
        self._spool = Spool()

    def prepared(self, profiles: list[Profile]) -> list[Profile]:
        """The profiles, checked, and with what a search needs if they lack it."""
        for profile in profiles:
            if profile.alphabet.is_nucleic != self.alphabet.is_nucleic:
                raise InputError(
                    f"{self.source}, profile {profile.name}: it is {profile.alphabet} but "
                    f"{self.first_name} is {self.alphabet}; search with each kind apart"
                )
        if self.alphabet.is_nucleic:
            profiles = [
                p if (p.max_length or 0) > 0 else replace(p, max_length=max_hit_length(p))
                for p in profiles
            ]
        lacking = [profile for profile in profiles if not profile.calibration]
        calibrated = iter(calibrate_all(lacking) if lacking else [])
        return [profile if profile.calibration else next(calibrated) for profile in profiles]

    def profiles(self, cpu: int | None) -> list[Profile]:
        """All of them at once, in place of `leases`."""
        groups = list(ordered_map(call, (loader for loader, _ in self._unread), cpu))
        loaded = chain.from_iterable(groups)
        batches = iter(lambda: list(islice(loaded, _PROFILES_PER_TASK)), [])
        return list(chain.from_iterable(ordered_map(self.prepared, batches, cpu)))

    @property
    def infos(self) -> list[list[ProfileInfo]]:
        """By group. Complete once each has been prepared."""
        return [shelf.infos for shelf in self._shelves]

    def leases(self, again: bool) -> Iterator[Lease]:
        """Each group in order. `again` tells whether another round will follow."""
        yield from (lease() for lease in self._leases)
        for loader, fraction in self._unread:
            index = len(self._shelves)
            pinned = index < _PINNED_GROUPS
            shelf = _Shelf(self, loader, self._spool if again and not pinned else None)
            self._shelves.append(shelf)
            lease = Lease(index, shelf.load, fraction)
            if again:
                self._leases.append(
                    _always(lease) if pinned else partial(Lease, index, shelf.load, fraction)
                )
            yield lease


def _always(lease: Lease) -> Callable[[], Lease]:
    return lambda: lease
