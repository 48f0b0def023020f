#!/usr/bin/env bash
# Installs profhmm outside the checkout, from a wheel and from a git URL, and runs the workflow.
# Both take the last commit.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset PYTHONPATH
cd "$scratch"

"${PYTHON:-python3}" -m venv venv
git clone --quiet "$checkout" source
venv/bin/pip wheel --quiet --no-deps ./source
mv source/data .
rm -rf source

for package in ./profhmm-*.whl "git+file://$checkout"; do
    rm -rf results
    venv/bin/pip install --quiet "$package"
    venv/bin/profhmm run data/samples --families data/families -o results
    grep -q HTH_3 results/lambda/hits.tsv results/lambda/annotation.gff
    test -s results/report.html
    venv/bin/pip uninstall --quiet --yes profhmm
    echo "ok: $package"
done
