"""Tables from counts."""

import numpy as np

from profhmm.core.alphabets import DNA
from profhmm.genes.eukaryotes.model import SHAPES, SIGNALS, SITE_NAMES, Tables, signal_backgrounds
from profhmm.genes.markov import interpolated, normalised, with_prior

_FLANKS = [name for name in SIGNALS if name not in SITE_NAMES]
_BRANCH_SEED = normalised(1.0 + 4 * DNA.meanings[DNA.encode(b"NNCTRAYN")][:, None].repeat(16, 1))
_SELDOM_ENDS = normalised(np.array([1e-3, 1]))
_CODING_PSEUDOCOUNT, _NONCODING_PSEUDOCOUNT = 60, 100


def _smoothed(counts: np.ndarray) -> np.ndarray:
    """Share each bin's count with its neighbours, the more the fewer the counts."""
    width = np.clip(2.5 * (counts.sum() + 1) ** -0.2, 0.5, 2)
    bins = np.arange(counts.size - 1)
    spread = normalised(np.exp(-0.5 * (np.subtract.outer(bins, bins) / width) ** 2))
    return np.append(counts[:-1] @ spread, counts[-1])


def _tied(counts: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """The prior, corrected alike at all positions."""
    expected = counts.sum(axis=-1, keepdims=True) * prior
    return normalised(prior * (counts.sum(axis=0) + 40) / (expected.sum(axis=0) + 40))


def _sites_and_introns(counts: Tables, prior: Tables, prior_introns: float) -> Tables:
    tables = {}
    for name in SITE_NAMES:
        # The first step lets a few sites be enough to fix GT, AG and ATG.
        start = interpolated(counts[name], prior[name], 0.5, max_order=0)
        tables[name] = interpolated(counts[name], start, SIGNALS[name].pseudocount)
    for name in "intron lengths", "branch shifts":
        tables[name] = with_prior(_smoothed(counts[name]), prior[name], prior_introns)
    return tables | {
        "branch point": interpolated(
            counts["branch point"], prior["branch point"], 10, max_order=1
        ),
        "long intron ends": with_prior(counts["long intron ends"], prior["long intron ends"], 1000),
    }


def estimate(counts: Tables) -> Tables:
    """From annotated genes alone."""
    flat = {name: normalised(np.ones(shape)) for name, shape in SHAPES.items()}
    intergenic = interpolated(counts["intergenic"], flat["intergenic"], _NONCODING_PSEUDOCOUNT)
    exon_lengths = np.array([_smoothed(row) for row in counts["exon lengths"]])
    tables = {
        "coding": interpolated(counts["coding"], flat["coding"], _CODING_PSEUDOCOUNT),
        "intron": interpolated(counts["intron"], intergenic, _NONCODING_PSEUDOCOUNT),
        "intergenic": intergenic,
        "transitions": with_prior(counts["transitions"], flat["transitions"], 1),
        "exon lengths": with_prior(exon_lengths, flat["exon lengths"], 1),
        "intergenic ends": with_prior(counts["intergenic ends"], _SELDOM_ENDS, 1000),
    }
    prior = flat | signal_backgrounds(tables)
    for name in _FLANKS:
        start = _tied(counts[name], prior[name])
        tables[name] = interpolated(counts[name], start, SIGNALS[name].pseudocount)
    prior |= {"branch point": _BRANCH_SEED, "long intron ends": _SELDOM_ENDS}
    return tables | _sites_and_introns(counts, prior, prior_introns=1)


def reestimate(counts: Tables, prior: Tables) -> Tables:
    """From the counts that a model expects of plain DNA.

    Only what differs between related species is updated. The flanks, the density of genes and the
    make-up of their exons stay, because there false calls would feed on themselves.
    """
    tables = prior | {
        name: interpolated(counts[name], prior[name], _NONCODING_PSEUDOCOUNT)
        for name in ("intron", "intergenic")
    }
    tables["coding"] = interpolated(counts["coding"], prior["coding"], _CODING_PSEUDOCOUNT)
    before, after = signal_backgrounds(prior), signal_backgrounds(tables)
    tables |= {name: normalised(prior[name] / before[name] * after[name]) for name in _FLANKS}
    return tables | _sites_and_introns(counts, prior, prior_introns=20)
