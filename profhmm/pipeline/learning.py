"""Baum-Welch in the workflow: new families from unaligned sequences, and refinement."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from profhmm.api.train import train
from profhmm.core.sequences import SequenceBlock
from profhmm.core.threads import ordered_map
from profhmm.formats.files import InputFile, open_output
from profhmm.formats.profiles.reader import read_profiles
from profhmm.formats.profiles.writer import write_profile
from profhmm.pipeline.members import family_members
from profhmm.pipeline.records import Curve, Family, record_writer
from profhmm.profile.model import Profile
from profhmm.profile.training.schedule import Step, Trainer, TrainSettings
from profhmm.search.calibration import calibrate
from profhmm.search.results.hits import ProfileInfo
from profhmm.search.results.members import Member

_LEAST_MEMBERS = 3  # fewer say less of a family than its profile already does


def _curve(label: str, history: list[Step]) -> Curve:
    return Curve(label, [(step.round, round(step.log_likelihood, 2)) for step in history])


def trained(path: str, cpu: int | None) -> tuple[Profile, Curve]:
    training = train(path, cpu=cpu)
    return training.profile, _curve(training.profile.name, training.history)


def _refined(job: tuple[Profile, list[Member]]) -> tuple[Profile, Curve]:
    """The old cutoffs mean nothing for the new probabilities, so it has none."""
    initial, members = job
    records = ((member.header, member.letters.replace("-", "").encode()) for member in members)
    sequences = SequenceBlock.from_records(f"the members of {initial.name}", records)
    trainer = Trainer(sequences, initial.alphabet, TrainSettings(keep_length=True), cpu=1)
    profile = replace(
        trainer.train(initial),
        name=initial.name,
        accession=initial.accession,
        description=initial.description,
        cutoffs={},
    )
    return calibrate(profile), _curve(f"{initial.name} (refined)", trainer.history)


def refine_shard(
    shard: Path, batches: Iterable[str], output: Path, curves: Path, index: Path, cpu: int | None
) -> None:
    """Re-estimate each profile on the domains that it found in all samples, if they are enough."""
    profiles = {}
    if shard.stat().st_size:
        with InputFile(shard) as file:
            profiles = {profile.name: profile for profile in read_profiles(file)}
    jobs = (
        (profiles[name], members)
        for name, members in family_members(batches, profiles)
        if len(members) >= _LEAST_MEMBERS
    )
    with (
        open_output(output) as out,
        record_writer(curves) as write_curve,
        record_writer(index) as write_family,
    ):
        for profile, curve in ordered_map(_refined, jobs, cpu):
            write_profile(out, profile)
            write_curve(curve)
            write_family(Family(*ProfileInfo.of(profile)[:4], shard.name))
