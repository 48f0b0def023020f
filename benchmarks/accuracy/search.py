"""Whether searches give PyHMMER's answers, and whether their E-values hold on decoys."""

import statistics
from collections.abc import Iterable
from pathlib import Path

import pyhmmer
from pyhmmer.easel import Alphabet, MSAFile, SequenceFile
from pyhmmer.plan7 import HMMFile

import profhmm
from benchmarks import inputs as make
from benchmarks.harness import Bench

AMINO = Alphabet.amino()


def _block(path: Path, alphabet: Alphabet = AMINO) -> pyhmmer.easel.DigitalSequenceBlock:
    with SequenceFile(path, digital=True, alphabet=alphabet) as file:
        return file.read_block()


def _share(flags: Iterable[bool]) -> str:
    return f"{statistics.fmean(flags):.2%}"


def _both_ways(ours: Iterable[object], theirs: Iterable[object]) -> str:
    ours, theirs = set(ours), set(theirs)
    found, true = _share(key in ours for key in theirs), _share(key in theirs for key in ours)
    return f"{found} of its hits; {true} of ours"


def same_hits(bench: Bench, library: str, proteome: str, cut_ga: bool) -> None:
    work = f"same hits: {library} x {proteome}, {'--cut_ga' if cut_ga else '-E 1e-5'}"
    if not bench.wants(work):
        return
    profiles, targets = make.library(bench, library), make.proteome(bench, proteome)
    found = profhmm.search(profiles, targets, **({"cut_ga": True} if cut_ga else {"E": 1e-5}))
    ours = {(hit.profile.name, hit.target): (hit.score, hit.domains) for hit in found}
    options = {"bit_cutoffs": "gathering"} if cut_ga else {"E": 1e-5}
    with HMMFile(profiles) as file:
        theirs = {
            (hits.query.name, hit.name): (hit.score, list(hit.domains.reported))
            for hits in pyhmmer.hmmsearch(file, _block(targets), **options)
            for hit in hits.reported
        }
    shared = [(ours[key], theirs[key]) for key in ours.keys() & theirs.keys()]
    ends = [
        max(abs(x.env_from - y.env_from), abs(x.env_to - y.env_to)) <= 3
        for (_, a), (_, b) in shared
        if len(a) == len(b)
        for x, y in zip(a, b, strict=True)
    ]
    figures = (
        f"{_both_ways(ours, theirs)}; {_share(abs(a[0] - b[0]) <= 0.5 for a, b in shared)} within "
        f"0.5 bit; {_share(len(a[1]) == len(b[1]) for a, b in shared)} same domain count; "
        f"{_share(ends)} of envelopes within 3"
    )
    bench.figure(work, figures, "PyHMMER", f"{len(theirs):,} hits")


def decoys(bench: Bench) -> None:
    seeds = bench.unpacked("alignments/pfam_seeds.sto.gz")
    profiles = profhmm.build(seeds)
    content = make.repeated(make.proteins(bench, "uniprot"), 200_000)
    shuffles = make.saved(bench, "decoys.faa", make.shuffled(content))
    for glocal in (False, True):
        evalues = [hit.evalue for hit in profhmm.search(profiles, shuffles, glocal=glocal)]
        for bar in (1, 0.1):
            work = f"decoys: hits at E <= {bar}{', --glocal' * glocal}"
            bench.figure(
                work, sum(e <= bar for e in evalues), "promised", f"{bar * len(profiles):g}"
            )
    saved = bench.scratch / "seeds.hmm"
    profhmm.write_profiles(profiles, saved)
    with HMMFile(saved) as file:
        peer = [hit.evalue for hits in pyhmmer.hmmsearch(file, _block(shuffles)) for hit in hits]
    bench.figure("decoys: the peer's hits at E <= 1", "", "PyHMMER", sum(e <= 1 for e in peer))
    builder, null = pyhmmer.plan7.Builder(AMINO), pyhmmer.plan7.Background(AMINO)
    with MSAFile(seeds, digital=True, alphabet=AMINO) as file:
        theirs = [builder.build_msa(msa, null)[0].evalue_parameters for msa in file]
    exponents = [
        abs(
            p.calibration.slope * (30 - p.calibration.forward_location)
            - q.f_lambda * (30 - q.f_tau)
        )
        for p, q in zip(profiles, theirs, strict=True)
    ]
    bench.figure(
        "decoys: largest E-value ratio at 30 bits",
        f"{2.718282 ** max(exponents):.3f}x",
        "hmmbuild",
        "1",
    )


def _true_before_first_false(
    query: str, ranked: Iterable[str], classes: dict[str, list[str]]
) -> int:
    count, own = 0, classes[query]
    for name in ranked:
        if classes[name][:2] != own[:2]:
            break
        count += name != query and classes[name][:3] == own[:3]
    return count


def sequence_queries(bench: Bench) -> None:
    content, targets = make.proteins(bench, "scop40"), bench.unpacked("proteins/scop40.faa.gz")
    queries = make.saved(bench, "scop_queries.faa", content[7 :: 37 // bench.scale])
    ours = [(hit.profile.name, hit.target) for hit in profhmm.search(queries, targets, E=1e-3)]
    results = pyhmmer.phmmer(_block(queries), _block(targets), E=1e-3)
    theirs = [(hits.query.name, hit.name) for hits in results for hit in hits.reported]
    bench.figure(
        "sequence queries: E <= 1e-3", _both_ways(ours, theirs), "phmmer", f"{len(theirs):,} hits"
    )

    classes = {h.split()[0]: h.replace("/", " ").split()[1].split(".") for h, _ in content}
    reports = profhmm.search(queries, targets, rounds=3).reports()
    found = sum(
        _true_before_first_false(r.name, [h.target for h in r.hits], classes) for r in reports
    )
    rounds = pyhmmer.jackhmmer(_block(queries), _block(targets), max_iterations=3)
    peer = sum(
        _true_before_first_false(query.name, [hit.name for hit in last.hits.reported], classes)
        for query, last in zip(_block(queries), rounds, strict=True)
    )
    bench.figure(
        "sequence queries: -N 3, same superfamily before the first other fold",
        found,
        "jackhmmer",
        peer,
    )


def _matched(loci: list[tuple], others: list[tuple]) -> list[bool]:
    """A locus is (profile, contig, strand, low, high, E); a match overlaps half of the shorter."""
    return [
        any(
            a[:3] == b[:3]
            and 2 * (min(a[4], b[4]) - max(a[3], b[3])) >= min(a[4] - a[3], b[4] - b[3])
            for b in others
        )
        for a in loci
    ]


def nucleotides(bench: Bench) -> None:
    ours, theirs = [], []
    for genome in sorted(bench.corpus.glob("genomes/*.fna.gz")):
        targets = bench.unpacked(f"genomes/{genome.name}")
        for kingdom in ("bac", "arc", "euk", "mito"):
            profiles = bench.unpacked(f"profiles/nucleotide/barrnap_{kingdom}.hmm.gz")
            for hit in profhmm.search(profiles, targets, E=1e-5):
                ends = sorted((hit.best_domain.ali_from, hit.best_domain.ali_to))
                ours.append((kingdom + hit.profile.name, hit.target, hit.strand, *ends, hit.score))
            with HMMFile(profiles) as file:
                models = list(file)
            for hits in pyhmmer.nhmmer(models, _block(targets, models[0].alphabet), E=1e-5):
                for hit in hits.reported:
                    ends = (
                        hit.best_domain.alignment.target_from,
                        hit.best_domain.alignment.target_to,
                    )
                    strand = "+" if ends[0] < ends[1] else "-"
                    theirs.append(
                        (kingdom + hits.query.name, hit.name, strand, *sorted(ends), hit.score)
                    )
    exact = {locus[:5] for locus in ours}
    figures = (
        f"{_share(_matched(theirs, ours))} of its hits; {_share(_matched(ours, theirs))} of ours; "
        f"{_share(locus[:5] in exact for locus in theirs)} with the same ends"
    )
    bench.figure(
        "nucleotides: rRNA in 13 genomes, E <= 1e-5", figures, "nhmmer", f"{len(theirs)} hits"
    )


def run(bench: Bench) -> None:
    for library in ("pfam", "tigrfam"):
        for proteome in ("ecoli", "uniprot"):
            for cut_ga in (True, False):
                same_hits(bench, library, proteome, cut_ga)
    for name, part in (
        ("decoys", decoys),
        ("sequence queries", sequence_queries),
        ("nucleotides", nucleotides),
    ):
        if bench.wants(name):
            part(bench)
