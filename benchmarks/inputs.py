"""Inputs of every shape, made from the corpus."""

import gzip
import random
import re
import subprocess
from collections.abc import Iterable, Iterator
from itertools import cycle, islice
from pathlib import Path

from Bio.SeqIO.FastaIO import SimpleFastaParser

import profhmm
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


def built(bench: Bench, alignments: str) -> Path:
    path = bench.scratch / f"{alignments}.hmm"
    if not path.exists():
        profhmm.build(bench.corpus / "alignments" / f"{alignments}.gz", output=path)
    return path


def emitted(bench: Bench, alignment: str, count: int) -> Path:
    """Sequences that hmmemit draws from an alignment's profile."""
    path = bench.scratch / f"{alignment}_{count}.faa"
    if not path.exists():
        options = "--seed", "1", "-N", str(count), "-o", path
        subprocess.run(["hmmemit", *options, built(bench, alignment)], check=True)
    return path


def many(bench: Bench, count: int, suffix: str = ".faa") -> Path:
    return saved(bench, f"{count}{suffix}", repeated(proteins(bench, "uniprot"), count))


def queries(bench: Bench, count: int) -> Path:
    content = proteins(bench, "scop40")
    return saved(bench, f"{count}_queries.faa", content[:: len(content) // count])


def _contigs(bench: Bench, name: str) -> list[tuple[str, str]]:
    return records(bench.unpacked(f"genomes/{name}.fna.gz"))


def genome(bench: Bench, name: str) -> Path:
    """`bench.scale` times over."""
    contigs = _contigs(bench, name)
    return saved(bench, f"{name}_scaled.fna", repeated(contigs, len(contigs) * bench.scale))


def _prokaryotes(bench: Bench) -> list[str]:
    names = sorted(path.name.split(".")[0] for path in bench.corpus.glob("genomes/*.fna.gz"))
    return [name for name in names if "phage" not in name and "plasmid" not in name]


def genomes(bench: Bench, count: int) -> list[Path]:
    """The corpus's prokaryotes in turn."""
    names = islice(cycle(_prokaryotes(bench)), count)
    return [saved(bench, f"{n}_{name}.fna", _contigs(bench, name)) for n, name in enumerate(names)]


def dna_queries(bench: Bench, name: str, count: int) -> Path:
    """Stretches of 1 kb."""
    (_, bases), *_ = _contigs(bench, name)
    starts = range(0, len(bases), len(bases) // count + 1)
    return saved(bench, f"{name}_queries.fna", ((f"at{n}", bases[n : n + 1000]) for n in starts))


def metagenome(bench: Bench, bases: int) -> Path:
    """Pieces of all genomes, most of them short."""

    def pieces() -> Iterator[tuple[str, str]]:
        texts = [text for name in _prokaryotes(bench) for _, text in _contigs(bench, name)]
        generator, done = random.Random(0), 0
        while done < bases:
            (text,) = generator.choices(texts, list(map(len, texts)))
            at = generator.randrange(len(text))
            piece = text[at : at + int(500 * generator.paretovariate(1.2))]
            done += len(piece)
            yield f"piece{done}", piece

    return saved(bench, "metagenome.fna", pieces())


def _copies(bench: Bench, name: str, texts: Iterable[bytes]) -> Path:
    path = bench.scratch / name
    if not path.exists():
        with path.open("wb") as out:
            out.writelines(texts)
    return path


def pfam_seeds(bench: Bench, times: int) -> Path:
    text = bench.unpacked("alignments/pfam_seeds.sto.gz").read_bytes()
    return _copies(bench, f"seeds_{times}.sto", [text] * times)


def deep_alignment(bench: Bench, times: int) -> Path:
    """The 2,544 rows of an A3M file, many times over."""
    text = bench.unpacked("formats/a3m/hhsuite_test.a3m.gz").read_bytes()
    return _copies(bench, f"deep_{times}.a2m", [text[text.index(b">1a7j_A") :]] * times)


def fly_loci(bench: Bench, times: int) -> Path:
    text = bench.unpacked("fly/loci.gb.gz").read_bytes()
    renamed = (re.sub(rb"(?m)^(LOCUS +)", rb"\g<1>%d_" % n, text) for n in range(times))
    return _copies(bench, f"loci_{times}.gb", renamed)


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
