from profhmm.cli.main import run

run()
