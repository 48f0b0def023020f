"""Genomes and proteomes in; annotated genes, family tables and a report out.

snakemake --cores 4 --configfile workflows/config.yaml
"""

from snakemake.utils import min_version

min_version("9.0")


wildcard_constraints:
    sample=r"[^/]+",
    round="first|refined",
    shard=r"\d+",
    batch="[0-9a-f]{12}",


include: "workflows/rules/common.smk"
include: "workflows/rules/families.smk"
include: "workflows/rules/genes.smk"
include: "workflows/rules/search.smk"
include: "workflows/rules/results.smk"


# It runs last, so that a broken sample fails the run only when the others are done.
rule all:
    input:
        *map(results_of_batch, PLAN.batches),
        across_samples(),
        batches=PLAN.listing(annotated_batches("first")),
    params:
        profhmm=PROFHMM,
        results=lambda wildcards, input: Path(input.batches).parents[2],
    log:
        f"{WORK}/logs/all.log",
    default_target: True
    localrule: True
    conda:
        "workflows/envs/profhmm.yaml"
    shell:
        "{params.profhmm:q} stage check -- {input.batches:q} {params.results:q}"
        " 2>&1 | tee {log:q} >&2"
