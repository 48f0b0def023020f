"""profhmm search"""

from typing import Annotated, Any

from typer import Argument, Option

from profhmm.cli.options import Cpu, Output, progress_bar


def _flag(name: str, help: str) -> Any:
    return Option(name, help=help)


def _value(name: str, metavar: str, help: str) -> Any:
    return Option(name, metavar=metavar, help=help, show_default=False)


def search(
    queries: Annotated[
        str,
        Argument(metavar="PROFILES", help="HMMER3 profiles, alignments, or FASTA sequences."),
    ],
    targets: Annotated[str, Argument(metavar="TARGETS", help="Protein or DNA, in FASTA.")],
    output: Output = "-",
    format: Annotated[str, _value("--format", "NAME", "tsv (default), json or hmmer.")] = "tsv",
    tblout: Annotated[str | None, _value("--tblout", "FILE", "HMMER's table of targets.")] = None,
    domtblout: Annotated[
        str | None, _value("--domtblout", "FILE", "HMMER's table of domains.")
    ] = None,
    members: Annotated[
        str | None, _value("-A", "FILE", "Save the alignment of the included domains.")
    ] = None,
    members_format: Annotated[
        str | None,
        _value("--Aformat", "NAME", "As align's --outformat. [default: by the file's name]"),
    ] = None,
    alignments: Annotated[
        bool | None,
        Option("--ali/--noali", help="Show each domain's alignment. [default: in --format hmmer]"),
    ] = None,
    notextw: Annotated[bool, _flag("--notextw", "Do not wrap --format hmmer.")] = False,
    acc: Annotated[bool, _flag("--acc", "Show accessions for names in --format hmmer.")] = False,
    E: Annotated[float | None, _value("-E", "X", "Report targets of E-value <= X. [10]")] = None,
    T: Annotated[float | None, _value("-T", "X", "Report targets of X bits or more.")] = None,
    domE: Annotated[
        float | None, _value("--domE", "X", "Report domains of conditional E-value <= X. [10]")
    ] = None,
    domT: Annotated[float | None, _value("--domT", "X", "Report domains of >= X bits.")] = None,
    incE: Annotated[
        float | None, _value("--incE", "X", "Include targets of E <= X. [0.01; 0.001 with -N]")
    ] = None,
    incT: Annotated[float | None, _value("--incT", "X", "Include targets of >= X bits.")] = None,
    incdomE: Annotated[
        float | None, _value("--incdomE", "X", "Include domains of E <= X. [as --incE's default]")
    ] = None,
    incdomT: Annotated[
        float | None, _value("--incdomT", "X", "Include domains of >= X bits.")
    ] = None,
    cut_ga: Annotated[bool, _flag("--cut_ga", "Use the profiles' gathering cutoffs.")] = False,
    cut_tc: Annotated[bool, _flag("--cut_tc", "Use their trusted cutoffs.")] = False,
    cut_nc: Annotated[bool, _flag("--cut_nc", "Use their noise cutoffs.")] = False,
    Z: Annotated[
        float | None, _value("-Z", "N", "E-values as for N targets; Mbp for nucleotide profiles.")
    ] = None,
    domZ: Annotated[
        float | None, _value("--domZ", "N", "Conditional E-values as for N reported targets.")
    ] = None,
    max: Annotated[bool, _flag("--max", "Turn all filters off: slow and most sensitive.")] = False,
    fast: Annotated[
        bool, _flag("--fast", "Prefilter by seeds, for large libraries: misses a few weak hits.")
    ] = False,
    F1: Annotated[float | None, _value("--F1", "P", "Ungapped filter's P-value. [0.02]")] = None,
    F2: Annotated[float | None, _value("--F2", "P", "Viterbi filter's P-value. [0.001]")] = None,
    F3: Annotated[float | None, _value("--F3", "P", "Forward filter's P-value. [1e-5]")] = None,
    nobias: Annotated[bool, _flag("--nobias", "Turn the composition filter off.")] = False,
    nonull2: Annotated[bool, _flag("--nonull2", "Do not correct scores for bias.")] = False,
    glocal: Annotated[bool, _flag("--glocal", "Each domain spans the whole profile.")] = False,
    scan: Annotated[bool, _flag("--scan", "Order and E-values by sequence, as hmmscan.")] = False,
    best: Annotated[bool, _flag("--best", "Keep the best profile of each target.")] = False,
    resolve_overlaps: Annotated[
        bool, _flag("--resolve-overlaps", "Where families overlap, keep the strongest domain.")
    ] = False,
    pfam_dat: Annotated[
        str | None, _value("--pfam-dat", "FILE", "Resolve by the clans of Pfam-A.hmm.dat.")
    ] = None,
    max_hits: Annotated[
        int | None, _value("--max-hits", "N", "Keep the best N hits of each query.")
    ] = None,
    rounds: Annotated[
        int, _value("-N", "N", "Rebuild from the hits and search again, up to N rounds.")
    ] = 1,
    save_profiles: Annotated[
        str | None, _value("--save-profiles", "FILE", "Save the profiles of the last round.")
    ] = None,
    qformat: Annotated[
        str | None,
        _value("--qformat", "NAME", "hmm, fasta or an alignment format. [default: by content]"),
    ] = None,
    genetic_code: Annotated[
        int, _value("-g", "CODE", "NCBI genetic code, for protein profiles on DNA. [11]")
    ] = 11,
    cpu: Cpu = None,
) -> None:
    """Search sequences for the families that profiles describe."""
    options = dict(locals())
    from profhmm.api.search import search

    with progress_bar("searching") as progress:
        search(**options, progress=progress)
