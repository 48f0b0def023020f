# The example in data/. schemas/config.yaml describes every setting.
samples: data/samples.tsv
families:
  - data/families
results: results
refine: true
shards: 2
