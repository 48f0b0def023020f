$schema: https://json-schema.org/draft/2020-12/schema
description: Settings of the profhmm workflow. Paths are relative to the working directory.
type: object
additionalProperties: false
required: [families]
properties:
  inputs:
    description: Genomes (FASTA or GenBank) and protein FASTA files, or folders of them.
    type: [array, string]
    items: {type: string, minLength: 1}
    default: []
  samples:
    description: A sample sheet, as TSV or CSV.
    type: [string, "null"]
    default: null
  families:
    description: Profile libraries, alignments and unaligned FASTA files, or folders of them.
    type: [array, string]
    items: {type: string, minLength: 1}
    minItems: 1
    minLength: 1
  results:
    description: The folder for all output.
    type: string
    pattern: "^[^{}]+$"
    default: results
  evalue:
    description: The threshold of profiles that have no other. YAML reads 1e-5 as text.
    type: [number, string]
    exclusiveMinimum: 0
    maximum: 1000
    pattern: "^[1-9](\\.[0-9]*)?[eE]-[0-9]{1,2}$"
    default: 1.0e-5
  thresholds:
    description: A table of bit-score thresholds by profile, such as KOfam's ko_list.
    type: [string, "null"]
    default: null
  pfam_dat:
    description: Pfam-A.hmm.dat, for clans and nesting.
    type: [string, "null"]
    default: null
  resolve_overlaps:
    description: Whether the weaker of two overlapping domains is set aside.
    type: boolean
    default: true
  refine:
    description: Whether to re-estimate the profiles on the members found, and search again.
    type: boolean
    default: false
  genes:
    description: Defaults for the sample sheet's columns genetic_code, meta, circular and model.
    type: object
    propertyNames: {enum: [genetic_code, meta, circular, model]}
    default: {}
  shards:
    description: The number of parts into which the profiles are split, one job for each.
    type: integer
    minimum: 1
    maximum: 500
    default: 1
  batch_megabytes:
    description: Small samples share a job up to this size, uncompressed. 0 gives each its own.
    type: number
    minimum: 0
    default: 25
  threads:
    description: The most threads that one job uses.
    type: integer
    minimum: 1
    default: 8
  command:
    description: How jobs start profhmm. By default, with the Python that runs Snakemake.
    type: array
    items: {type: string}
    default: []
