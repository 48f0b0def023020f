rule train_gene_model:
    input:
        sequences=lambda wildcards: TRAINING[wildcards.training].training_sequences,
        annotation=lambda wildcards: TRAINING[wildcards.training].training_annotation or [],
    output:
        directory(f"{WORK}/gene_models/trained/{{training}}"),
    params:
        profhmm=PROFHMM,
        annotation=lambda wildcards, input: option("--gff", input.annotation),
        code=lambda wildcards: option("--code", TRAINING[wildcards.training].genetic_code),
    log:
        f"{WORK}/logs/train_gene_model/{{training}}.log",
    benchmark:
        f"{WORK}/benchmarks/train_gene_model/{{training}}.tsv"
    threads: SETTINGS["threads"]
    resources:
        mem_mb=allowance(4000),
        runtime=allowance(120),
    conda:
        "../envs/profhmm.yaml"
    shell:
        "{params.profhmm:q} stage gene-model {params.annotation:q} {params.code} --cpu {threads}"
        " -- {input.sequences:q} {output:q} 2> {log:q}"


rule adapt_gene_model:
    input:
        genome=lambda wildcards: PLAN.batches[wildcards.batch][0].path,
        model=model_to_adapt,
    output:
        directory(f"{WORK}/gene_models/adapted/{{batch}}"),
    params:
        profhmm=PROFHMM,
        model=lambda wildcards: first_gene_model(PLAN.batches[wildcards.batch][0]),
    log:
        f"{WORK}/logs/adapt_gene_model/{{batch}}.log",
    benchmark:
        f"{WORK}/benchmarks/adapt_gene_model/{{batch}}.tsv"
    threads: SETTINGS["threads"]
    resources:
        mem_mb=allowance(4000, 5),
        runtime=allowance(60, 1),
    conda:
        "../envs/profhmm.yaml"
    shell:
        "{params.profhmm:q} stage gene-model --init {params.model:q} --cpu {threads}"
        " -- {input.genome:q} {output:q} 2> {log:q}"


# Genomes get their genes, protein files are checked, and broken samples are noted.
checkpoint find_proteins:
    input:
        batch=f"{PLAN.folder}/samples/{{batch}}.jsonl",
        model=made_gene_model,
        files=files_of_batch,
    output:
        directory(f"{WORK}/proteins/{{batch}}"),
    params:
        profhmm=PROFHMM,
        sizes=lambda wildcards: sizes(files_of_batch(wildcards)),
        model=lambda wildcards, input: option("--model", input.model),
    log:
        f"{WORK}/logs/find_proteins/{{batch}}.log",
    benchmark:
        f"{WORK}/benchmarks/find_proteins/{{batch}}.tsv"
    threads: SETTINGS["threads"]
    resources:
        mem_mb=allowance(3000, 1),
        runtime=allowance(30, 0.1),
    conda:
        "../envs/profhmm.yaml"
    shell:
        "{params.profhmm:q} stage proteins {params.model:q} --cpu {threads} -- {input.batch:q}"
        " {output:q} 2> {log:q}"
