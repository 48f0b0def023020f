"""The Snakemake workflow's plan, and the work of each of its stages."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the workflow inside the package; a checkout has it beside.
WORKFLOW_ROOT = _PACKAGE / "workflow" if (_PACKAGE / "workflow").is_dir() else _PACKAGE.parent
SNAKEFILE = str(WORKFLOW_ROOT / "Snakefile")
WORK, ALIGNMENTS = "profhmm_work", "family_alignments"
