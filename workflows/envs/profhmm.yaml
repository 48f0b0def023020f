# What the jobs import. With --software-deployment-method conda, run from the checkout
# and set `command: [python, -m, profhmm]` in the config.
channels:
  - conda-forge
dependencies:
  - python >=3.11
  - biopython >=1.85
  - click >=8.5
  - filelock
  - jinja2
  - numba 0.68.*
  - rich
  - xopen >=2.1
