from importlib.metadata import version
from pathlib import Path

from snakemake.exceptions import WorkflowError

from profhmm import ProfhmmError
from profhmm.pipeline import ALIGNMENTS
from profhmm.pipeline.plan import Plan, digest
from profhmm.pipeline.records import GENE_FILES, TABLE_FILES, statuses

try:
    PLAN = Plan(config)
except ProfhmmError as error:
    raise WorkflowError(str(error)) from None

SETTINGS, PROFHMM, WORK = PLAN.settings, PLAN.settings["command"], str(PLAN.work)
RESULTS = "" if PLAN.results == Path() else f"{PLAN.results}/"
SAMPLES = {sample.name: sample for sample in PLAN.samples}
# The rounds of searching, each with what its results' names start with.
ROUNDS = {"first": ""} | ({"refined": "refined_"} if SETTINGS["refine"] else {})


def annotated_batches(round):
    return [f"{WORK}/{round}/annotated/{batch}" for batch in PLAN.batches]


def shard_files(round, suffix="hmm"):
    return [f"{WORK}/{round}/shards/{shard}.{suffix}" for shard in PLAN.shards]


def family_files(suffix):
    return [f"{WORK}/families/{batch}.{suffix}" for batch in PLAN.family_batches]


def across_samples():
    names = ["report.html", "samples.tsv", ALIGNMENTS]
    names += [f"{prefix}family_counts.tsv" for prefix in ROUNDS.values()]
    names += ["refined_profiles.hmm"] * SETTINGS["refine"]
    return [RESULTS + name for name in names]


def results_of_batch(batch):
    """Which files a sample gets is known once it has been read."""

    def files(wildcards):
        tables = [prefix + name for prefix in ROUNDS.values() for name in TABLE_FILES]
        names = {"failed": [], "proteins": tables, "genome": [*tables, *GENE_FILES]}
        return [
            f"{RESULTS}{status.name}/{name}"
            for status, _ in statuses(checkpoints.find_proteins.get(batch=batch).output)
            for name in names[status.kind]
        ]

    return files


def batch_folder(stage):
    return lambda wildcards: f"{WORK}/{stage}/{PLAN.batch_of[wildcards.sample]}"


def training_key(sample):
    return digest([sample.training_sequences, sample.training_annotation, sample.genetic_code])


# Samples that name the same training data share one model.
TRAINING = {training_key(sample): sample for sample in PLAN.samples}


def first_gene_model(sample):
    if sample.training_sequences:
        return f"{WORK}/gene_models/trained/{training_key(sample)}"
    return sample.model


def model_to_adapt(wildcards):
    sample = PLAN.batches[wildcards.batch][0]
    model = first_gene_model(sample)
    return [model] if sample.training_sequences or Path(model).is_absolute() else []


def made_gene_model(wildcards):
    """A sample whose model the workflow makes is alone in its batch."""
    sample = PLAN.batches[wildcards.batch][0]
    if sample.reestimate:
        return [f"{WORK}/gene_models/adapted/{wildcards.batch}"]
    return [first_gene_model(sample)] if sample.training_sequences else []


def files_of_batch(wildcards):
    """The name of a shipped gene model is no file."""
    paths = (path for s in PLAN.batches[wildcards.batch] for path in (s.path, s.model))
    return sorted({path for path in paths if path and Path(path).is_absolute()})


def sizes(paths):
    """As a parameter, they tell of a file that an older one replaced, which its date does not."""
    return digest([Path(path).stat().st_size for path in paths])


def option(flag, value):
    return [f"{flag}={value}"] if value else []


def copies(*names):
    """The arguments of `cp`. The first file comes from the first input, the rest from the last."""

    def arguments(wildcards, input, output):
        folders = [input[0], *[input[-1]] * (len(names) - 1)]
        files = [Path(f, wildcards.sample, n) for f, n in zip(folders, names, strict=True)]
        return [*files, Path(output[0]).parent]

    return arguments


REPORTED = {
    "batches": annotated_batches("first"),
    "refined_batches": annotated_batches("refined") * SETTINGS["refine"],
    "families": f"{WORK}/first/families.jsonl",
    "shards": shard_files("first"),
    "curves": family_files("curves") + shard_files("refined", "curves") * SETTINGS["refine"],
}
VERSIONS = {"Snakemake": version("snakemake")}
REPORTED_SETTINGS = {
    key: SETTINGS[key]
    for key in "families evalue thresholds pfam_dat resolve_overlaps refine genes shards".split()
}


def allowance(base, per_megabyte=0):
    """A resource that grows with the batch's largest sample, and with each retry."""

    def amount(wildcards, attempt):
        size = PLAN.megabytes(wildcards.batch) if per_megabyte else 0
        return attempt * int(base + per_megabyte * size)

    return amount
