rule publish_tables:
    input:
        batch_folder("first/annotated"),
    output:
        [f"{RESULTS}{{sample}}/{name}" for name in TABLE_FILES],
    params:
        files=copies(*TABLE_FILES),
    log:
        f"{WORK}/logs/publish_tables/{{sample}}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=100,
    conda:
        "../envs/profhmm.yaml"
    shell:
        "cp -- {params.files:q} 2> {log:q}"


rule publish_genes:
    input:
        batch_folder("proteins"),
        batch_folder("first/annotated"),
    output:
        [f"{RESULTS}{{sample}}/{name}" for name in GENE_FILES],
    params:
        files=copies(*GENE_FILES),
    log:
        f"{WORK}/logs/publish_genes/{{sample}}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=100,
    conda:
        "../envs/profhmm.yaml"
    shell:
        "cp -- {params.files:q} 2> {log:q}"


use rule publish_tables as publish_refined_tables with:
    input:
        batch_folder("refined/annotated"),
    output:
        [f"{RESULTS}{{sample}}/refined_{name}" for name in TABLE_FILES],
    params:
        files=copies(*(f"refined_{name}" for name in TABLE_FILES)),
    log:
        f"{WORK}/logs/publish_refined_tables/{{sample}}.log",


rule publish_refined_profiles:
    input:
        shard_files("refined"),
    output:
        f"{RESULTS}refined_profiles.hmm",
    log:
        f"{WORK}/logs/publish_refined_profiles.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=100,
    conda:
        "../envs/profhmm.yaml"
    shell:
        "cat -- {input:q} > {output:q} 2> {log:q}"


rule align_members:
    input:
        listing=PLAN.listing(annotated_batches("first")),
        index=f"{WORK}/first/families.jsonl",
        batches=annotated_batches("first"),
    output:
        directory(RESULTS + ALIGNMENTS),
    params:
        profhmm=PROFHMM,
    log:
        f"{WORK}/logs/align_members.log",
    benchmark:
        f"{WORK}/benchmarks/align_members.tsv"
    threads: 1
    resources:
        mem_mb=allowance(4000),
        runtime=allowance(60),
    conda:
        "../envs/profhmm.yaml"
    shell:
        "{params.profhmm:q} stage align -- {input.listing:q} {input.index:q} {output:q} 2> {log:q}"


rule count_families:
    input:
        listing=PLAN.listing(annotated_batches("first")),
        index=f"{WORK}/first/families.jsonl",
        batches=annotated_batches("first"),
    output:
        f"{RESULTS}family_counts.tsv",
    params:
        profhmm=PROFHMM,
    log:
        f"{WORK}/logs/count_families.log",
    benchmark:
        f"{WORK}/benchmarks/count_families.tsv"
    threads: 1
    resources:
        mem_mb=allowance(4000),
        runtime=allowance(60),
    conda:
        "../envs/profhmm.yaml"
    shell:
        "{params.profhmm:q} stage count -- {input.listing:q} {output:q} {input.index:q} 2> {log:q}"


use rule count_families as count_refined_families with:
    input:
        listing=PLAN.listing(annotated_batches("refined")),
        index=shard_files("refined", "jsonl"),
        batches=annotated_batches("refined"),
    output:
        f"{RESULTS}refined_family_counts.tsv",
    log:
        f"{WORK}/logs/count_refined_families.log",
    benchmark:
        f"{WORK}/benchmarks/count_refined_families.tsv"


rule make_report:
    input:
        contents=PLAN.listing([*REPORTED.values(), REPORTED_SETTINGS, VERSIONS]),
        **REPORTED,
    output:
        f"{RESULTS}report.html",
        f"{RESULTS}samples.tsv",
    params:
        profhmm=PROFHMM,
    log:
        f"{WORK}/logs/make_report.log",
    benchmark:
        f"{WORK}/benchmarks/make_report.tsv"
    threads: 1
    resources:
        mem_mb=allowance(4000),
        runtime=allowance(60),
    conda:
        "../envs/profhmm.yaml"
    shell:
        "{params.profhmm:q} stage report -- {input.contents:q} {output:q} 2> {log:q}"
