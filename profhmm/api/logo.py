"""A profile's logo."""

from pathlib import Path

from profhmm.api.inputs.families import one_profile
from profhmm.core.errors import InputError, OptionError
from profhmm.formats.files import FilePath, InputFile, check_distinct, open_outputs
from profhmm.formats.names import profile_keys
from profhmm.formats.profiles.reader import read_profiles
from profhmm.profile.model import Profile
from profhmm.report.logo import as_png, as_svg, lay_out

_MAX_PNG_NODES = 10_000


def _named_profile(library: FilePath, name: str) -> Profile:
    with InputFile(library) as file:
        for profile in read_profiles(file):
            if name in profile_keys(profile.name, profile.accession):
                return profile
    raise InputError(f"{file.name}: no profile has the name or accession {name}; check it")


def logo(
    profile: FilePath | Profile,
    name: str | None = None,
    *,
    output: FilePath | None = None,
    format: str | None = None,
    first: int = 1,
    last: int | None = None,
) -> bytes:
    """The logo of the nodes first..last, also written to `output` if that is given.

    `name` picks a profile from a library by name or accession. `format` is "svg" or "png"; by
    default it follows the suffix of `output`, and is "svg" without one.
    """
    format = format or (Path(output or "").suffix[1:].lower() or "svg")
    if format not in ("svg", "png"):
        raise OptionError(f"a logo cannot be {format!r}; end its name in .svg or .png")
    check_distinct([output], [profile])
    with open_outputs(output) as (out,):
        if name and not isinstance(profile, Profile):
            profile = _named_profile(profile, name)
        profile = one_profile(profile, "name one after the file")
        last = profile.length if last is None else last
        if not 1 <= first <= last <= profile.length:
            raise OptionError(
                f"the nodes are {first} to {last}, but {profile.name} has 1 to {profile.length}"
            )
        if format == "png" and last - first >= _MAX_PNG_NODES:
            raise OptionError(f"a PNG holds {_MAX_PNG_NODES:,} nodes; use SVG, or --from and --to")
        layout = lay_out(profile, first, last)
        picture = as_png(layout) if format == "png" else as_svg(layout).encode()
        if out:
            out.buffer.write(picture)
    return picture
