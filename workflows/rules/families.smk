# Alignments are built and unaligned FASTA is trained.
rule make_profiles:
    input:
        listing=f"{PLAN.folder}/families/{{group}}.jsonl",
        files=lambda wildcards: [path for (path,) in PLAN.family_batches[wildcards.group]],
    output:
        profiles=f"{WORK}/families/{{group}}.hmm",
        curves=f"{WORK}/families/{{group}}.curves",
    params:
        profhmm=PROFHMM,
        sizes=lambda wildcards, input: sizes(input.files),
    log:
        f"{WORK}/logs/make_profiles/{{group}}.log",
    benchmark:
        f"{WORK}/benchmarks/make_profiles/{{group}}.tsv"
    threads: SETTINGS["threads"]
    resources:
        mem_mb=allowance(4000),
        runtime=allowance(60),
    conda:
        "../envs/profhmm.yaml"
    shell:
        "{params.profhmm:q} stage profiles --cpu {threads} -- {input.listing:q} {output:q}"
        " 2> {log:q}"


rule split_library:
    input:
        listing=PLAN.listing(PLAN.libraries + family_files("hmm")),
        libraries=PLAN.libraries + family_files("hmm"),
    output:
        index=f"{WORK}/first/families.jsonl",
        shards=shard_files("first"),
    params:
        profhmm=PROFHMM,
        sizes=sizes(PLAN.libraries),
    log:
        f"{WORK}/logs/split_library.log",
    benchmark:
        f"{WORK}/benchmarks/split_library.tsv"
    threads: 1
    resources:
        mem_mb=allowance(1000),
        runtime=allowance(60),
    conda:
        "../envs/profhmm.yaml"
    shell:
        "{params.profhmm:q} stage split -- {input.listing:q} {output:q} 2> {log:q}"


rule refine_profiles:
    input:
        shard=f"{WORK}/first/shards/{{shard}}.hmm",
        listing=PLAN.listing(annotated_batches("first")),
        batches=annotated_batches("first"),
    output:
        profiles=f"{WORK}/refined/shards/{{shard}}.hmm",
        curves=f"{WORK}/refined/shards/{{shard}}.curves",
        index=f"{WORK}/refined/shards/{{shard}}.jsonl",
    params:
        profhmm=PROFHMM,
    log:
        f"{WORK}/logs/refine_profiles/{{shard}}.log",
    benchmark:
        f"{WORK}/benchmarks/refine_profiles/{{shard}}.tsv"
    threads: SETTINGS["threads"]
    resources:
        mem_mb=allowance(4000),
        runtime=allowance(240),
    conda:
        "../envs/profhmm.yaml"
    shell:
        "{params.profhmm:q} stage refine --cpu {threads} -- {input.shard:q} {input.listing:q}"
        " {output:q} 2> {log:q}"
