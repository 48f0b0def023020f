"""Make the shipped Drosophila model.

usage: python scripts/make_drosophila_model.py LOCI.gb
"""

import sys
from dataclasses import replace

import numpy as np

import profhmm
from profhmm.formats.files import open_output
from profhmm.formats.genes.model import NAMED_MODELS, write_gene_model

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    model = profhmm.train_genes(sys.argv[1])
    shortened = np.vectorize(lambda value: float(f"{value:.4g}"))
    tables = {name: shortened(table) for name, table in model.tables.items()}
    with open_output(NAMED_MODELS["drosophila"]) as out:
        write_gene_model(out, replace(model, tables=tables))
