rule search:
    input:
        shard=f"{WORK}/{{round}}/shards/{{shard}}.hmm",
        batch=f"{WORK}/proteins/{{batch}}",
        thresholds=lambda wildcards: (wildcards.round == "first" and SETTINGS["thresholds"]) or [],
    output:
        f"{WORK}/{{round}}/hits/{{batch}}/{{shard}}.jsonl",
    params:
        profhmm=PROFHMM,
        evalue=SETTINGS["evalue"],
        thresholds=lambda wildcards, input: option("--thresholds", input.thresholds),
    log:
        f"{WORK}/logs/search/{{round}}/{{batch}}/{{shard}}.log",
    benchmark:
        f"{WORK}/benchmarks/search/{{round}}/{{batch}}/{{shard}}.tsv"
    threads: SETTINGS["threads"]
    resources:
        mem_mb=allowance(2000),
        runtime=allowance(120, 1),
    conda:
        "../envs/profhmm.yaml"
    shell:
        "{params.profhmm:q} stage search {params.thresholds:q} --cpu {threads} -- {input.shard:q}"
        " {input.batch:q} {output:q} {params.evalue} 2> {log:q}"


# Merges the shards, resolves overlaps, and places the domains on the genome.
rule annotate:
    input:
        batch=f"{WORK}/proteins/{{batch}}",
        hits=[f"{WORK}/{{round}}/hits/{{batch}}/{shard}.jsonl" for shard in PLAN.shards],
        clans=SETTINGS["pfam_dat"] or [],
    output:
        directory(f"{WORK}/{{round}}/annotated/{{batch}}"),
    params:
        profhmm=PROFHMM,
        prefix=lambda wildcards: ROUNDS[wildcards.round],
        resolve="--resolve" if SETTINGS["resolve_overlaps"] else "--no-resolve",
        clans=lambda wildcards, input: option("--pfam-dat", input.clans),
    log:
        f"{WORK}/logs/annotate/{{round}}/{{batch}}.log",
    benchmark:
        f"{WORK}/benchmarks/annotate/{{round}}/{{batch}}.tsv"
    threads: 1
    resources:
        mem_mb=allowance(1000),
        runtime=allowance(30, 0.05),
    conda:
        "../envs/profhmm.yaml"
    shell:
        "{params.profhmm:q} stage annotate --prefix={params.prefix} {params.resolve}"
        " {params.clans:q} -- {input.batch:q} {output:q} {input.hits:q} 2> {log:q}"
