"""Search sequences with profiles."""

import os
from contextlib import ExitStack, closing
from functools import partial
from itertools import chain, islice
from pathlib import Path

from profhmm.api.inputs.queries import Queries, open_queries
from profhmm.api.inputs.sequences import Sequences, sequence_blocks, sequences_name
from profhmm.api.search_options import check_positive, selection, threshold_rules
from profhmm.api.search_result import FORMATS, Layout, SearchResult, write_result
from profhmm.core.alphabets import guess_alphabet
from profhmm.core.errors import InputError, OptionError
from profhmm.core.messages import listed, log
from profhmm.core.threads import Progress, no_progress
from profhmm.formats.alignments import INPUT_FORMATS, check_format, output_format
from profhmm.formats.files import FilePath, InputFile, check_distinct, open_outputs
from profhmm.formats.profiles.reader import names_without_cutoff
from profhmm.formats.profiles.writer import write_profile
from profhmm.search.results.outcome import Outcome
from profhmm.search.schedule import search_samples
from profhmm.search.settings import (
    NO_FILTERS,
    Filters,
    MissingCutoffError,
    Settings,
)
from profhmm.search.targets import MIN_ORF_CODONS


def _check_cutoffs(queries: Queries, source: str, tag: str, known: list[str]) -> None:
    """Name the profiles that lack the cutoff. A file is skimmed for them, if it can be reread."""
    if isinstance(queries, str | os.PathLike) and Path(queries).is_file():
        with InputFile(queries) as file:
            known = names_without_cutoff(file, tag) or known
    if known:
        raise InputError(
            f"{source}: no {tag} cutoff in {listed(known)}; "
            f"use -E or -T instead of --cut_{tag.lower()}"
        )


def _is_long_job(targets: Sequences) -> bool:
    """Whether a skim of the library costs little beside the search."""
    is_file = isinstance(targets, str | os.PathLike) and os.path.isfile(targets)
    return is_file and Path(targets).stat().st_size > 1 << 22  # type: ignore[arg-type]


def _tell_about(outcome: Outcome, source: str) -> None:
    if outcome.translated:
        log.info(
            "%s is DNA: searched its %d reading frames of %d codons or more, in genetic code %d",
            *(source, outcome.targets, MIN_ORF_CODONS, outcome.settings.genetic_code),
        )


def search(
    queries: Queries,
    targets: Sequences,
    *,
    output: FilePath | None = None,
    format: str = "tsv",
    tblout: FilePath | None = None,
    domtblout: FilePath | None = None,
    members: FilePath | None = None,
    members_format: str | None = None,
    save_profiles: FilePath | None = None,
    alignments: bool | None = None,
    notextw: bool = False,
    acc: bool = False,
    E: float | None = None,
    T: float | None = None,
    domE: float | None = None,
    domT: float | None = None,
    incE: float | None = None,
    incT: float | None = None,
    incdomE: float | None = None,
    incdomT: float | None = None,
    cut_ga: bool = False,
    cut_tc: bool = False,
    cut_nc: bool = False,
    Z: float | None = None,
    domZ: float | None = None,
    max: bool = False,
    fast: bool = False,
    F1: float | None = None,
    F2: float | None = None,
    F3: float | None = None,
    nobias: bool = False,
    nonull2: bool = False,
    glocal: bool = False,
    scan: bool = False,
    best: bool = False,
    resolve_overlaps: bool = False,
    pfam_dat: FilePath | None = None,
    max_hits: int | None = None,
    rounds: int = 1,
    qformat: str | None = None,
    genetic_code: int = 11,
    cpu: int | None = None,
    progress: Progress = no_progress,
) -> SearchResult:
    """Search the targets with each query, and write the outputs that are named.

    `queries` are profiles, alignments or sequences, as a path or as objects; `targets` are a FASTA
    path or SeqRecords. The options are those of `profhmm search`: `members` is -A and `rounds` is
    -N. With `alignments`, each domain carries its alignment; the "hmmer" format has it by default.
    """
    check_positive(E=E, domE=domE, incE=incE, incdomE=incdomE, Z=Z, domZ=domZ)
    check_positive(F1=F1, F2=F2, F3=F3, max_hits=max_hits, rounds=rounds)
    members_format = output_format(members_format, members, "stockholm")
    if format not in FORMATS:
        raise OptionError(f"format is {format!r}; expected one of {', '.join(FORMATS)}")
    if qformat is not None:
        check_format(qformat.lower(), ("hmm", *INPUT_FORMATS))
    if max and (F1 or F2 or F3 or fast):
        raise OptionError("max turns the filters off; drop it, or fast, F1, F2 and F3")
    select = selection(best, resolve_overlaps, pfam_dat)
    if scan and members:
        raise OptionError("-A aligns the hits of a profile; drop --scan")
    if (scan or select) and (rounds > 1 or save_profiles):
        raise OptionError("-N and --save-profiles go with no --scan, --best or overlap resolution")
    outputs = output, tblout, domtblout, members, save_profiles
    check_distinct(outputs, [queries, targets, pfam_dat])

    bars = {"": (E, T), "dom": (domE, domT), "inc": (incE, incT), "incdom": (incdomE, incdomT)}
    tags = [tag for tag, wanted in (("GA", cut_ga), ("TC", cut_tc), ("NC", cut_nc)) if wanted]
    shown = format == "hmmer" if alignments is None else alignments
    settings = Settings(
        threshold_rules(bars, tags, rounds),
        NO_FILTERS if max else Filters(F1, F2, F3, not nobias, fast),
        *(not nonull2, glocal, scan, Z, domZ, shown or members is not None, genetic_code),
    )
    source = sequences_name(targets)
    with ExitStack() as stack:
        *handles, profiles_out = stack.enter_context(open_outputs(*outputs))
        # The targets are looked at first, since queries may take long to build.
        blocks = stack.enter_context(closing(sequence_blocks(targets)))
        first = list(islice(blocks, 1))
        sample, alphabet = (
            chain(iter(first), blocks),
            guess_alphabet(first[0][0].letters) if first else None,
        )
        library = stack.enter_context(open_queries(queries, qformat, alphabet))
        if (scan or fast) and library.alphabet.is_nucleic:
            raise OptionError("--scan and --fast take protein profiles; drop them for these")
        if members and members_format != "stockholm" and library.has_several:
            raise OptionError(f"-A as {members_format} holds one query's hits; use Stockholm")
        if not first:
            log.warning("%s: there are no sequences, so there are no hits", source)
        if tags and _is_long_job(targets):
            _check_cutoffs(queries, library.source, tags[0], [])
        try:
            if rounds > 1 or profiles_out:
                from profhmm.api.iterate import iterate

                pages, profiles = iterate(
                    library, sample, settings, rounds, max_hits, cpu, progress
                )
                for profile in profiles:
                    if profiles_out:
                        write_profile(profiles_out, profile)
            else:
                (outcome,) = search_samples(library, [sample], settings, cpu, progress)
                _tell_about(outcome, source)
                pages = partial(outcome.pages, select, max_hits)
        except MissingCutoffError as error:
            _check_cutoffs(queries, library.source, tags[0], [str(error)])
        result = SearchResult(pages, library.source, source, scan, library.alphabet.is_nucleic)
        write_result(result, handles, Layout(format, shown, not notextw, acc, members_format))
    return result
