"""Writing contigs with their genes as GenBank flat files."""

import re
from typing import TextIO

from profhmm.core.alphabets import DNA
from profhmm.genes.results import Contig, Gene

_INDENT, _TEXT_WIDTH = 21, 58


def _location(gene: Gene) -> str:
    length, spans = len(gene.contig), []
    for start, end, _ in gene.exons:
        if start <= length < end:
            spans += [(start, length), (1, end - length)]
        else:
            spans.append((start - length, end - length) if start > length else (start, end))
    texts = [[str(start), str(end)] for start, end in spans]
    left, right = gene.partial
    texts[0][0], texts[-1][1] = "<" * left + texts[0][0], ">" * right + texts[-1][1]
    text = ",".join("..".join(ends) for ends in texts)
    text = f"join({text})" if len(spans) > 1 else text
    return text if gene.strand > 0 else f"complement({text})"


def _feature(kind: str, location: str, qualifiers: list[str]) -> str:
    lines = re.findall(rf".{{1,{_TEXT_WIDTH - 1}}}(?:,|$)", location)
    for qualifier in qualifiers:
        # Readers join wrapped lines with a space, except in a translation.
        width = _TEXT_WIDTH if qualifier.startswith("/translation") else len(qualifier)
        lines += [qualifier[at : at + width] for at in range(0, len(qualifier), width)]
    return f"     {kind}".ljust(_INDENT) + ("\n" + " " * _INDENT).join(lines) + "\n"


def write_genbank(out: TextIO, contig: Contig) -> None:
    if not len(contig):
        return
    topology = "circular" if contig.circular else "linear"
    # A fixed date keeps the output the same from run to run.
    out.write(
        f"LOCUS       {contig.name:<16} {len(contig):>11} bp    DNA     {topology:<8} "
        "UNK 01-JAN-1980\n"
        f"DEFINITION  {' '.join(contig.description.split()).removesuffix('.')}.\n"
        f"ACCESSION   {contig.name}\nFEATURES             Location/Qualifiers\n"
        + _feature("source", f"1..{len(contig)}", ['/mol_type="genomic DNA"'])
    )
    for gene in contig.genes:
        name = gene.id.replace('"', '""')
        qualifiers = [
            f'/locus_tag="{name}"',
            f"/codon_start={gene.phase + 1}",
            f"/transl_table={contig.genetic_code}",
            f'/note="posterior={gene.posterior:.3f};start_posterior={gene.start_posterior:.3f}"',
            f'/translation="{gene.protein}"',
        ]
        out.write(_feature("CDS", _location(gene), qualifiers))
    out.write("ORIGIN\n")
    text = DNA.decode(contig.bases).lower()
    for at in range(0, len(text), 60):
        words = [text[start : start + 10] for start in range(at, min(at + 60, len(text)), 10)]
        out.write(f"{at + 1:>9} {' '.join(words)}\n")
    out.write("//\n")
