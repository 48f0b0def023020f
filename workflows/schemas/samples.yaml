$schema: https://json-schema.org/draft/2020-12/schema
description: A row of the sample sheet. Other columns are ignored.
type: object
required: [path]
properties:
  sample:
    description: The name of its results folder. By default, the file's name without suffixes.
    type: string
    maxLength: 200
  path:
    description: A genome (FASTA or GenBank) or protein FASTA, relative to the sheet.
    type: string
  genetic_code:
    description: An NCBI translation table. By default 11 or 4, as detected.
    type: [integer, "null"]
    default: null
  meta:
    description: Whether the contigs come from many organisms.
    type: boolean
    default: false
  circular:
    description: Whether all contigs are circular.
    type: boolean
    default: false
  model:
    description: A gene model's file, or the name of one that profhmm ships.
    type: [string, "null"]
    default: null
  training_sequences:
    description: Annotated GenBank, or FASTA, to train a gene model on.
    type: [string, "null"]
    default: null
  training_annotation:
    description: The GFF3 or GTF file of training_sequences.
    type: [string, "null"]
    default: null
  reestimate:
    description: Whether to adapt the gene model to this sample by Baum-Welch.
    type: boolean
    default: false
