# What the jobs import. With --software-deployment-method conda, run from the checkout
# and set `command: [python, -m, profhmm]` in the config.
channels:
  - conda-forge
dependencies:
  - python >=3.11
  - biopython >=1.85
  - filelock
  - jinja2
  - numba 0.68.*
  - rich
  - typer >=0.16
  - xopen >=2.1
