"""Trainings without a search, for tests and benchmarks."""

from rewardsmith.execution import ExecutionOptions, Job, Round, Runner


def run_jobs(runner, jobs, ahead=()):
    """Return the results of a round, in its order."""
    done = {job.number: x for each in runner.run(Round(jobs, ahead)) for job, x in each}
    return [done[job.number] for job in jobs]


def train_on_seeds(task, schedule, seeds, folder=None, **options):
    """Return a schedule's result on each seed. `options` say where to train."""
    task, schedule = task.for_schedule(schedule)
    candidate = int(schedule != task.baseline)
    jobs = [Job("test", candidate, schedule, seed, number) for number, seed in enumerate(seeds)]
    with Runner(task, ExecutionOptions(**options), folder) as runner:
        return run_jobs(runner, jobs)
