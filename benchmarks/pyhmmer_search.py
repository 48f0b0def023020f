"""The peer as a whole process: PyHMMER reads the same text files and writes a domain table."""

import argparse
import sys

import pyhmmer
from pyhmmer.easel import Alphabet, SequenceFile
from pyhmmer.plan7 import HMMFile


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", choices=["hmmsearch", "nhmmer", "phmmer", "jackhmmer"])
    parser.add_argument("queries")
    parser.add_argument("targets")
    parser.add_argument("--cpu", type=int, default=1)
    parser.add_argument("--cut_ga", action="store_true")
    parser.add_argument("-N", type=int)
    given = parser.parse_args()
    options = {"bit_cutoffs": "gathering"} if given.cut_ga else {}
    if given.queries.endswith(".hmm"):
        with HMMFile(given.queries) as file:
            alphabet = file.read().alphabet
        queries = HMMFile(given.queries)
    else:
        alphabet = Alphabet.dna() if given.program == "nhmmer" else Alphabet.amino()
        queries = SequenceFile(given.queries, digital=True, alphabet=alphabet)
        options = {"max_iterations": given.N} if given.N else {}
    with queries, SequenceFile(given.targets, digital=True, alphabet=alphabet) as file:
        program = getattr(pyhmmer, given.program)
        for result in program(queries, file.read_block(), cpus=given.cpu, **options):
            hits = result.hits if given.N else result
            table = "targets" if given.program == "nhmmer" else "domains"
            hits.write(sys.stdout.buffer, format=table, header=False)


if __name__ == "__main__":
    main()
