"""From family files to shards of profiles."""

import re
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from profhmm.api.build import built_profiles
from profhmm.core.errors import InputError
from profhmm.core.messages import log
from profhmm.core.threads import ordered_map
from profhmm.formats.alignments import is_gapless_fasta
from profhmm.formats.alignments.rows import RaggedError
from profhmm.formats.files import InputFile, open_output, open_outputs
from profhmm.formats.profiles.reader import raw_profiles
from profhmm.formats.profiles.writer import write_profile
from profhmm.pipeline.records import Curve, Family, record_writer
from profhmm.profile.build import BuildSettings
from profhmm.profile.model import Profile

_NAME_LINE = re.compile(rb"^NAME .*", re.MULTILINE)


def _protein_only(profile: Profile, path: object) -> Profile:
    if profile.alphabet.is_nucleic:
        raise InputError(
            f"{path}, family {profile.name}: it is {profile.alphabet}, and the workflow searches "
            "proteins; leave it out, and search genomes for it with `profhmm search`"
        )
    return profile


def _profiles_of(path: str, cpu: int | None) -> Iterator[tuple[Profile, Curve | None]]:
    try:
        for profile in built_profiles((path,), None, BuildSettings(), cpu=cpu):
            yield profile, None
    except RaggedError:
        with InputFile(path) as file:
            file.look_at_all()
            if not is_gapless_fasta(file.head):
                raise
        from profhmm.pipeline.learning import trained

        yield trained(path, cpu)


def make_profiles(files: list[str], output: Path, curves: Path, cpu: int | None) -> None:
    """Build a profile of each alignment, and train one on each file of unaligned sequences."""
    made: Iterable[Iterable[tuple[Profile, Curve | None]]]
    if len(files) == 1:  # it may be large, so its profiles stream
        made = [_profiles_of(files[0], cpu)]
    else:  # files that share a job are small, so each gets a thread of its own
        made = ordered_map(lambda path: list(_profiles_of(path, 1)), files, cpu)
    with open_output(output) as out, record_writer(curves) as write_curve:
        for path, profiles in zip(files, made, strict=True):
            for profile, curve in profiles:
                write_profile(out, _protein_only(profile, path))
                if curve:
                    write_curve(curve)


def _distinct_name(name: str, taken: dict[str, str], path: str) -> str:
    if name not in taken:
        return name
    other = next(f"{name}.{n}" for n in count(2) if f"{name}.{n}" not in taken)
    log.warning(
        "%s: family %s is also in %s, so here it is named %s", path, name, taken[name], other
    )
    return other


def split_library(libraries: Iterable[str], shards: list[Path], index: Path) -> None:
    """Deal the profiles out in turn, each under a name of its own, and list them in `index`."""
    sources: dict[str, str] = {}
    with open_outputs(*shards) as outs, record_writer(index) as write_family:
        for path in libraries:
            with InputFile(path) as file:
                for profile, text in raw_profiles(file):
                    name = _distinct_name(_protein_only(profile, path).name, sources, path)
                    if name != profile.name and (line := _NAME_LINE.search(text)):
                        text = b"%bNAME  %b%b" % (
                            *(text[: line.start()], name.encode(), text[line.end() :]),
                        )
                    shard = len(sources) % len(shards)
                    if out := outs[shard]:
                        out.buffer.write(text.rstrip() + b"\n")
                    sources[name] = path
                    names = name, profile.accession, profile.description
                    write_family(Family(*names, profile.length, shards[shard].name))
