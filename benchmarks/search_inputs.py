"""Search inputs of every shape, made from the corpus."""

import gzip
import random
from collections.abc import Iterable, Iterator
from itertools import cycle, islice
from pathlib import Path

from Bio.SeqIO.FastaIO import SimpleFastaParser

from benchmarks.harness import Bench

Records = Iterable[tuple[str, str]]


def records(path: Path) -> list[tuple[str, str]]:
    with path.open() as file:
        return [(header, letters.rstrip("*")) for header, letters in SimpleFastaParser(file)]


def proteins(bench: Bench, name: str) -> list[tuple[str, str]]:
    return records(bench.unpacked(f"proteins/{name}.faa.gz"))


def saved(bench: Bench, name: str, content: Records) -> Path:
    path = bench.scratch / name
    if not path.exists():
        with gzip.open(path, "wt", 4) if path.suffix == ".gz" else path.open("w") as out:
            out.writelines(f">{header}\n{letters}\n" for header, letters in content)
    return path


def repeated(content: Records, count: int) -> Iterator[tuple[str, str]]:
    return ((f"{n}_{header}", s) for n, (header, s) in enumerate(islice(cycle(content), count)))


def shuffled(content: Records, seed: int = 1) -> Iterator[tuple[str, str]]:
    generator = random.Random(seed)
    return ((header, "".join(generator.sample(s, len(s)))) for header, s in content)


def proteome(bench: Bench, name: str, suffix: str = ".faa") -> Path:
    """A corpus proteome as it is, or `bench.scale` times over."""
    if bench.scale == 1 and suffix == ".faa":
        return bench.unpacked(f"proteins/{name}.faa.gz")
    content = proteins(bench, name)
    return saved(bench, f"{name}_scaled{suffix}", repeated(content, len(content) * bench.scale))


def pieces(bench: Bench, length: int, count: int) -> Path:
    """The UniProt proteins, joined and cut to one length."""
    letters = "".join(s for _, s in proteins(bench, "uniprot"))
    letters *= length * count // len(letters) + 1
    content = ((f"piece{n}", letters[n * length : (n + 1) * length]) for n in range(count))
    return saved(bench, f"pieces_{length}.faa", content)


def library(bench: Bench, name: str) -> Path:
    return bench.unpacked(f"profiles/{name}.hmm.xz")


def many_profiles(bench: Bench, count: int) -> Path:
    path = bench.scratch / f"{count}.hmm"
    if not path.exists():
        texts = library(bench, "pfam").read_bytes().split(b"\n//\n")[:-1]
        with path.open("wb") as out:
            for n, text in enumerate(islice(cycle(texts), count)):
                out.write(text.replace(b"\nNAME  ", b"\nNAME  %d_" % n, 1) + b"\n//\n")
    return path


def built(bench: Bench, alignment: str) -> Path:
    import profhmm

    path = bench.scratch / f"{alignment}.hmm"
    profhmm.build(bench.corpus / "alignments" / f"{alignment}.gz", output=path)
    return path


def all_proteins(bench: Bench) -> Path:
    """Each distinct protein of the corpus: its three FASTA files and the genes of its genomes."""
    import pyrodigal

    path = bench.scratch / "all.faa"
    if not path.exists():
        found = [s for name in ("ecoli", "uniprot", "scop40") for _, s in proteins(bench, name)]
        for genome in sorted(bench.corpus.glob("genomes/*.fna.gz")):
            contigs = [s for _, s in records(bench.unpacked(f"genomes/{genome.name}"))]
            finder = pyrodigal.GeneFinder(meta=sum(map(len, contigs)) < 200_000)
            if not finder.meta:
                finder.train(*contigs)
            found += [g.translate().rstrip("*") for s in contigs for g in finder.find_genes(s)]
        saved(bench, path.name, ((f"p{n}", s) for n, s in enumerate(dict.fromkeys(found))))
    return path
