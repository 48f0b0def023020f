"""The exon/intron lattice against every parse of a short sequence, found letter by letter."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from Bio.Seq import Seq, reverse_complement

from profhmm.core.sequences import SequenceBlock
from profhmm.formats.genes.model import load_gene_model
from profhmm.genes.annotated import MIN_EXON, MIN_INTRON
from profhmm.genes.contigs import Contigs
from profhmm.genes.eukaryotes import exons as exon_module
from profhmm.genes.eukaryotes.counts import expected_counts
from profhmm.genes.eukaryotes.model import (
    HMM_WEIGHTS,
    INTRON_EDGES,
    LONG_INTRON,
    NO_INTRON,
    REACH,
    EukaryoteModel,
)
from profhmm.genes.eukaryotes.parts import build, step_scores
from profhmm.genes.eukaryotes.scores import INTRON_LANE, Scores
from profhmm.genes.eukaryotes.weights import Example
from profhmm.genes.strands import Strands
from profhmm.genes.windows import cover

FLY = load_gene_model("drosophila")
ONLY_INTRONS = dict.fromkeys(HMM_WEIGHTS, 0.0) | {"intron length": 0.3, "intron content": 0.2}


def sparse_sequence(rng):
    """Few sites, many of them inside what a splice could turn into a stop codon."""
    pieces = ["ATG", "TGT", "TAGT", "TGGC", "AGAA", "AGA", "AGG", "AGC", "TAA", "GT", "AGGA"]
    gene = ["ATG", *rng.choice(pieces, 8), "C" * LONG_INTRON, *rng.choice(pieces, 5), "TGACTGACTGA"]
    text = "CC" + "".join(piece + "C" * rng.integers(2, 12) for piece in gene)
    return text if rng.random() < 0.5 else reverse_complement(text)


def structures(text, code):
    """All whole genes on one strand, as tuples of exons."""
    donors, acceptors = (
        [m.start() for m in re.finditer(x, text)] for x in ("(?=G[TC])", "(?<=AG)")
    )

    def extend(done, begin):
        before = "".join(text[a:b] for a, b in done)
        for end in range(begin + MIN_EXON, len(text) + 1):
            coding = before + text[begin:end]
            if len(coding) % 3 == 0 and Seq(coding[-3:]).translate(code) == "*":
                yield (*done, (begin, end))
                return
            if "*" in Seq(coding[: len(coding) // 3 * 3]).translate(code):
                return
            for acceptor in acceptors if end in donors else []:
                if acceptor - end >= MIN_INTRON:
                    yield from extend((*done, (begin, end)), acceptor)

    for start in re.finditer("(?=ATG)", text):
        for gene in extend((), start.start()):
            if "*" not in Seq("".join(text[a:b] for a, b in gene)).translate(code)[:-1]:
                yield gene


def parses(genes, after=0):
    yield []
    for gene in genes:
        if gene[0] >= after:
            yield from ([gene, *rest] for rest in parses(genes, gene[1]))


def lattice_of(dna, scores):
    contigs = Contigs(SequenceBlock.from_records("", [("a", dna.encode())]), np.array([False]))
    strands = Strands(contigs, cover(contigs, np.arange(1), 10**6, 0), scores.model.code, REACH)
    graph, parts = build(strands, scores, allow_cuts=False)
    return graph, list(parts)


@pytest.mark.parametrize(("seed", "code"), [(0, 1), (1, 1), (2, 1), (3, 1), (4, 2), (5, 6)])
def test_likelihood_best_path_and_counts_match_enumeration(seed, code, monkeypatch):
    monkeypatch.setattr(exon_module, "_SITE_FLOOR", -np.inf)
    monkeypatch.setattr(exon_module, "_EXON_FLOOR", -np.inf)
    rng = np.random.default_rng(seed)
    dna, scores = sparse_sequence(rng), Scores(EukaryoteModel(code, FLY.tables, ONLY_INTRONS))
    graph, parts = lattice_of(dna, scores)
    steps = step_scores(graph, parts, ONLY_INTRONS)
    steps[graph.exon_steps] = rng.normal(1, 2, graph.exons.begin.size)
    exon_step = {key: n for n, key in enumerate(zip(*graph.exons, strict=True))}
    triplets, tables = graph.strands.triplets, FLY.tables

    def intron_score(begin, end):
        at = np.arange(begin, end)
        content = scores.content[0, triplets[at - 5], triplets[at - 2], INTRON_LANE].sum()
        slope = np.log(tables["long intron ends"][1] / tables["intergenic ends"][1])
        tail = max(end - begin - LONG_INTRON + 1, 0)
        return (
            0.3 * (scores.intron_lengths[min(end - begin, LONG_INTRON)] + slope * tail)
            + 0.2 * content
        )

    genes = []
    for text, origin in zip(
        [dna, reverse_complement(dna)], graph.strands.segments[:, 0], strict=True
    ):
        for gene in structures(text, code):
            used, counts, done = [], Counter(), 0
            for n, (begin, end) in enumerate(gene):
                is_last = n == len(gene) - 1
                key = (
                    origin + begin,
                    origin + end,
                    (origin + begin - done) % 3,
                    min(n, 1),
                    2 + is_last,
                )
                used.append(exon_step[key])
                before, done = done % 3 if n else NO_INTRON, done + end - begin
                counts["transitions", (before, NO_INTRON if is_last else done % 3)] += 1
            introns = [(a[1], b[0]) for a, b in pairwise(gene)]
            counts.update(("intron lengths", (b - a >= INTRON_EDGES).sum() - 1) for a, b in introns)
            score = steps[used].sum() + sum(
                intron_score(origin + a, origin + b) for a, b in introns
            )
            left, right = gene[0][0], gene[-1][1]
            span = (left, right) if text is dna else (len(dna) - right, len(dna) - left)
            genes.append((*span, score, used, counts))
    assert any(counts["intron lengths", INTRON_EDGES.size - 1] for *_, counts in genes)

    paths = list(parses(genes))
    totals = np.array([sum(gene[2] for gene in path) for path in paths])
    lattice = graph.weighted(steps)
    found = lattice.posteriors()
    assert found.forward[-1] == pytest.approx(np.logaddexp.reduce(totals), abs=1e-4)
    best = np.flatnonzero(graph.by_step(lattice.viterbi())[graph.exon_steps])
    assert set(best) == {step for gene in paths[totals.argmax()] for step in gene[3]}
    counted = expected_counts(graph, graph.by_step(found.edges), scores)
    expected = {name: np.zeros_like(counted[name]) for name in ("transitions", "intron lengths")}
    for path, share in zip(paths, np.exp(totals - found.forward[-1]), strict=True):
        for (name, cell), count in (item for gene in path for item in gene[4].items()):
            expected[name][cell] += share * count
    for name, table in expected.items():
        assert counted[name] == pytest.approx(table, abs=0.02)


def test_the_gradient_of_the_weights_matches_finite_differences():
    rng = np.random.default_rng(0)
    graph, parts = lattice_of("".join(rng.choice(list("ACGT"), 5000)), Scores(FLY))
    truth = graph.by_step(graph.weighted(step_scores(graph, parts, HMM_WEIGHTS) + 0.5).viterbi())
    example, weights = Example(graph, parts, truth), np.array(list(HMM_WEIGHTS.values()))
    direction = rng.normal(0, 1e-6, weights.size)
    change = example.loss(weights + direction)[0] - example.loss(weights - direction)[0]
    assert change == pytest.approx(2 * direction @ example.loss(weights)[1], rel=1e-3)
