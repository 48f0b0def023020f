"""profhmm search"""

from typing import Any

import click

from profhmm.cli import options
from profhmm.cli.options import argument, flag, value
from profhmm.cli.progress import progress_bar


@click.command()
@argument("queries", "PROFILES", "HMMER3 profiles, alignments, or FASTA sequences.")
@argument("targets", "TARGETS", "Protein or DNA, in FASTA.")
@options.output
@value("--format", "NAME", "tsv, json or hmmer.", default="tsv")
@value("--tblout", "FILE", "HMMER's table of targets.")
@value("--domtblout", "FILE", "HMMER's table of domains.")
@value("-A members", "FILE", "Save the alignment of the included domains.")
@value("--Aformat members_format", "NAME", "As align's --outformat. [default: by the file's name]")
@flag(
    "--ali/--noali alignments",
    "Show each domain's alignment. [default: in --format hmmer]",
    default=None,
)
@flag("--notextw", "Do not wrap --format hmmer.")
@flag("--acc", "Show accessions for names in --format hmmer.")
@value("-E E", "X", "Report targets of E-value <= X. [default: 10]", float)
@value("-T T", "X", "Report targets of X bits or more.", float)
@value("--domE domE", "X", "Report domains of conditional E-value <= X. [default: 10]", float)
@value("--domT domT", "X", "Report domains of >= X bits.", float)
@value("--incE incE", "X", "Include targets of E <= X. [default: 0.01; 0.001 with -N]", float)
@value("--incT incT", "X", "Include targets of >= X bits.", float)
@value("--incdomE incdomE", "X", "Include domains of E <= X. [default: as for --incE]", float)
@value("--incdomT incdomT", "X", "Include domains of >= X bits.", float)
@flag("--cut_ga", "Use the profiles' gathering cutoffs.")
@flag("--cut_tc", "Use their trusted cutoffs.")
@flag("--cut_nc", "Use their noise cutoffs.")
@value("-Z Z", "N", "E-values as for N targets; Mbp for nucleotide profiles.", float)
@value("--domZ domZ", "N", "Conditional E-values as for N reported targets.", float)
@flag("--max", "Turn all filters off: slow and most sensitive.")
@flag("--fast", "Prefilter by seeds, for large libraries: misses a few weak hits.")
@value("--F1 F1", "P", "Ungapped filter's P-value. [default: 0.02]", float)
@value("--F2 F2", "P", "Viterbi filter's P-value. [default: 0.001]", float)
@value("--F3 F3", "P", "Forward filter's P-value. [default: 1e-5]", float)
@flag("--nobias", "Turn the composition filter off.")
@flag("--nonull2", "Do not correct scores for bias.")
@flag("--glocal", "Each domain spans the whole profile.")
@flag("--scan", "Order and E-values by sequence, as hmmscan.")
@flag("--best", "Keep the best profile of each target.")
@flag("--resolve-overlaps", "Where families overlap, keep the strongest domain.")
@value("--pfam-dat", "FILE", "Resolve by the clans of Pfam-A.hmm.dat.")
@value("--max-hits", "N", "Keep the best N hits of each query.", int)
@value("-N rounds", "N", "Rebuild from the hits and search again, up to N rounds.", int, default=1)
@value("--save-profiles", "FILE", "Save the profiles of the last round.")
@value("--qformat", "NAME", "hmm, fasta or an alignment format. [default: by content]")
@value(
    "-g genetic_code", "CODE", "NCBI genetic code, for protein profiles on DNA.", int, default=11
)
@options.cpu
def search(**given: Any) -> None:
    """Search sequences for the families that profiles describe."""
    from profhmm.api.search import search

    with progress_bar("searching") as progress:
        search(**given, progress=progress)
