"""E-values, thresholds and order, once the size of the search is known."""

from collections.abc import Sequence

import numpy as np

from profhmm.core.arrays import offsets
from profhmm.search.group import ProfileGroup
from profhmm.search.results.findings import Findings
from profhmm.search.results.hits import ProfileInfo
from profhmm.search.results.pages import Searched
from profhmm.search.settings import Bar, Settings


def _search_space(profile: ProfileInfo, searched: int, profiles: int, settings: Settings) -> float:
    """Z. A nucleotide search has as many trials as windows of the longest hit fit in it."""
    if profile.max_length:
        residues = 2e6 * settings.search_space if settings.search_space else searched
        return residues / profile.max_length
    return settings.search_space or (profiles if settings.scan else searched)


def least_bits(group: ProfileGroup, searched: int, settings: Settings) -> np.ndarray:
    """The scores below which nothing will be reported, however many more targets follow."""
    infos, model = group.infos, group.mode(settings.glocal)
    scores, evalues = np.array([settings.rules(info).target for info in infos]).T
    spaces = [_search_space(info, searched, len(infos), settings) for info in infos]
    return np.maximum(scores, model.bits_for(evalues / spaces) - 1e-6)


def _passes(bars: np.ndarray, scores: np.ndarray, evalues: np.ndarray) -> np.ndarray:
    least_scores, largest_evalues = bars.T
    return (scores >= least_scores) & (evalues <= largest_evalues)


class Judge:
    """The rules and Z of a whole library. It takes findings whose indices are in that library."""

    def __init__(self, infos: Sequence[ProfileInfo], searched: int, settings: Settings) -> None:
        self._infos, self._rules = infos, list(map(settings.rules, infos))
        self.spaces = [_search_space(info, searched, len(infos), settings) for info in infos]
        self._spaces = np.array(self.spaces, float)
        self._finds_loci = bool(infos[0].max_length)

    def _bars(self, name: str, profiles: np.ndarray) -> np.ndarray:
        """[n, score or E-value]: that bar of the rule of each of the profiles."""
        distinct, places = np.unique(profiles, return_inverse=True)
        bars = [getattr(self._rules[p], name) for p in distinct.tolist()]
        if self._finds_loci and name.endswith("domain"):
            bars = [Bar()] * distinct.size  # a locus is its one domain
        return np.array(bars, float).reshape(-1, 2)[places]

    def profiles_of(self, findings: Findings) -> dict[int, Searched]:
        found = set(findings.hits["profile"].tolist())
        return {p: Searched(self._infos[p], self._rules[p].name) for p in found}

    def passing(self, hits: np.ndarray) -> np.ndarray:
        """Fill in the hits' E-values, and tell which are reported."""
        hits["evalue"] = hits["p_value"] * self._spaces[hits["profile"]]
        return _passes(self._bars("target", hits["profile"]), hits["score"], hits["evalue"])

    def judge_domains(self, findings: Findings, domain_spaces: np.ndarray) -> None:
        """Fill in what is included, and the domains' E-values. `domain_spaces` is by hit."""
        hits, domains, owners = findings.hits, findings.domains, findings.owners
        bars = self._bars("included_target", hits["profile"])
        hits["included"] = _passes(bars, hits["score"], hits["evalue"])
        profiles = hits["profile"][owners]
        domains["i_evalue"] = domains["p_value"] * self._spaces[profiles]
        conditional = domains["p_value"] * domain_spaces[owners]
        domains["c_evalue"] = domains["i_evalue"] if self._finds_loci else conditional
        reported, included = (
            _passes(self._bars(name, hits["profile"])[owners], domains["score"], conditional)
            for name in ("domain", "included_domain")
        )
        domains["reported"] = reported & ~domains["repeated"]
        domains["included"] = included & hits["included"][owners]


def best_first(findings: Findings, by: str, limit: int | None = None) -> Findings:
    """In order of the field `by`, and then best first, with at most `limit` hits to each value."""
    hits, domains = findings.hits, findings.domains
    by_score = np.lexsort((-domains["score"], findings.owners))
    best_domains = by_score[offsets(hits["domains"])[:-1]]
    names = findings.titles[:, 0].tolist()
    name_ranks = {name: rank for rank, name in enumerate(sorted(set(names)))}
    keys = [
        *(hits[by], hits["evalue"], -hits["score"]),
        # The rest settles ties, so that no order depends on the threads.
        np.fromiter(map(name_ranks.__getitem__, names), np.int64, len(names)),
        *(hits["record"], hits["profile"], domains["env_from"][best_domains], hits["step"] < 0),
    ]
    order = np.lexsort(keys[::-1])
    if limit:
        values = hits[by][order]
        order = order[np.arange(order.size) - np.searchsorted(values, values) < limit]
    return findings.take(order)
