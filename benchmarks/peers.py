"""The peers that are Python libraries, as their users would script them.

Each function imports what it needs, so that as a process it starts as quickly as it can.
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory


def _sequences(path, alphabet):
    from pyhmmer.easel import SequenceFile

    with SequenceFile(path, digital=True, alphabet=alphabet) as file:
        return file.read_block()


def _write_tables(results, program="hmmsearch"):
    for result in results:
        hits = result.hits if program == "jackhmmer" else result
        table = "targets" if program == "nhmmer" else "domains"
        hits.write(sys.stdout.buffer, format=table, header=False)


def pyhmmer_results(program, queries, targets, cpus, translate=False, **options):
    """PyHMMER's program of that name, on the text files that profhmm reads."""
    import pyhmmer
    from pyhmmer.easel import Alphabet
    from pyhmmer.plan7 import HMMFile

    if str(queries).endswith(".hmm"):
        with HMMFile(queries) as file:
            alphabet = file.read().alphabet
        models = HMMFile(queries)
    else:
        alphabet = Alphabet.dna() if program == "nhmmer" else Alphabet.amino()
        models = _sequences(queries, alphabet)
    sequences = _orfs(targets) if translate else _sequences(targets, alphabet)
    if program == "hmmscan":
        return pyhmmer.hmmscan(sequences, list(models), cpus=cpus, **options)
    return getattr(pyhmmer, program)(models, sequences, cpus=cpus, **options)


def pyhmmer_search(program, *arguments, **options):
    _write_tables(pyhmmer_results(program, *arguments, **options), program)


def pyhmmer_call(*arguments, **options):
    return list(pyhmmer_results(*arguments, **options))


def _orfs(genome):
    """The stretches of 20 codons or more between stops, in six frames."""
    from pyhmmer.easel import Alphabet, DigitalSequence, DigitalSequenceBlock, GeneticCode

    amino, code = Alphabet.amino(), GeneticCode(11)
    stop, orfs = bytes([amino.symbols.index("*")]), DigitalSequenceBlock(amino)
    for contig in _sequences(genome, Alphabet.dna()):
        for strand in (contig.sequence, contig.reverse_complement().sequence):
            for frame in range(3):
                bases = bytes(strand)[frame : frame + (len(strand) - frame) // 3 * 3]
                for orf in bytes(code.translate(bases)).split(stop):
                    if len(orf) >= 20:
                        orfs.append(DigitalSequence(amino, name=str(len(orfs)), sequence=orf))
    return orfs


def pyhmmer_build(alignments, output, cpus):
    from pyhmmer import easel, plan7

    def build(alignment):
        builder = plan7.Builder(alignment.alphabet)
        return builder.build_msa(alignment, plan7.Background(alignment.alphabet))[0]

    with (
        easel.MSAFile(alignments, digital=True) as file,
        Path(output).open("wb") as out,
        ThreadPoolExecutor(cpus) as pool,
    ):
        for profile in pool.map(build, file):
            profile.write(out)


def pyhmmer_align(profile, sequences, output, cpus):
    import pyhmmer

    with pyhmmer.plan7.HMMFile(profile) as file:
        model = file.read()
    alignment = pyhmmer.hmmalign(model, _sequences(sequences, model.alphabet), cpus=cpus)
    with Path(output).open("wb") as out:
        alignment.write(out, "pfam")


def _pyrodigal_proteins(genome):
    import pyrodigal
    from pyhmmer.easel import Alphabet, SequenceFile, TextSequence

    with SequenceFile(genome) as file:
        contigs = [(contig.name, contig.sequence) for contig in file]
    finder = pyrodigal.GeneFinder()
    finder.train(*(bases for _, bases in contigs), translation_table=genetic_code(genome))
    return [
        TextSequence(name=f"{name}_{n}", sequence=gene.translate(include_stop=False)).digitize(
            Alphabet.amino()
        )
        for name, bases in contigs
        for n, gene in enumerate(finder.find_genes(bases), 1)
    ]


def genetic_code(genome):
    """The peers are told it; profhmm finds it out."""
    return 4 if "Mgenitalium" in str(genome) or "Mmycoides" in str(genome) else 11


def pyrodigal_genomes(*genomes, cpus):
    with ThreadPoolExecutor(cpus) as pool:
        return list(pool.map(_pyrodigal_proteins, genomes))


def orphos_genomes(*genomes, cpus):
    os.environ["RAYON_NUM_THREADS"] = str(cpus)
    import orphos

    for genome in genomes:
        options = orphos.OrphosOptions(format="gff", translation_table=genetic_code(genome))
        orphos.analyze_file(str(genome), options)


def genes_then_search(library, *genomes, cpus):
    """Genes on all threads, the library read once, and each genome searched on all cores."""
    import pyhmmer

    samples = pyrodigal_genomes(*genomes, cpus=cpus)
    with pyhmmer.plan7.HMMFile(library) as file:
        profiles = list(file)
    for sample in samples:
        _write_tables(pyhmmer.hmmsearch(profiles, sample, cpus=cpus, bit_cutoffs="gathering"))


def build_then_search(alignments, proteins, cpus):
    with TemporaryDirectory() as folder:
        pyhmmer_build(alignments, f"{folder}/built.hmm", cpus)
        pyhmmer_search("hmmsearch", f"{folder}/built.hmm", proteins, cpus, E=1e-5)


def align_then_search(proteins, *families, cpus):
    def align(family):
        command = ["clustalo", "--threads=1", "--outfmt=st", "-i", family]
        text = subprocess.run(command, capture_output=True, check=True, text=True).stdout
        return text.replace("\n", f"\n#=GF ID {Path(family).name}\n", 1)

    with TemporaryDirectory() as folder, ThreadPoolExecutor(cpus) as pool:
        Path(folder, "all.sto").write_text("".join(pool.map(align, families)))
        build_then_search(f"{folder}/all.sto", proteins, cpus)


if __name__ == "__main__":
    name, given, named = json.loads(sys.argv[1])
    globals()[name](*given, **named)
