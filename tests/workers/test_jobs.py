import threading

from esncore import progress
from esncore.workers import jobs
from esncore.workers.jobs import Job


def finish(job):
    published = {}
    for _ in range(600):
        news, done = job.collect(0.1)
        published |= news
        if done:
            return published
    raise AssertionError("the job never ended")


def until(event, inside=None):
    def work(job):
        while not event.wait(0.01):
            progress.report("Working")
            if inside:
                inside.set()
        job.publish({"answer": 42})

    return work


def test_heavy_jobs_wait_their_turn_and_hold_up_no_light_one(monkeypatch):
    monkeypatch.setattr(jobs, "HEAVY_AFTER_SECONDS", 0)
    release, entered = threading.Event(), [threading.Event() for _ in range(jobs.AT_ONCE + 2)]
    heavy = []
    for index, inside in enumerate(entered):
        heavy.append(Job(until(release, inside), "one page"))
        if index < jobs.AT_ONCE:
            assert inside.wait(60)
    assert finish(Job(lambda job: job.publish({"light": 1}), "one page")) == {"light": 1}
    assert sum(inside.is_set() for inside in entered) == jobs.AT_ONCE
    release.set()
    assert [finish(job) for job in heavy] == [{"answer": 42}] * len(heavy)


def test_a_job_that_is_cancelled_ends_and_frees_its_place():
    for _ in range(3 * jobs.AT_ONCE):
        inside = threading.Event()
        job = Job(until(threading.Event(), inside), "another page")
        assert inside.wait(60)
        job.cancel()
        assert (finish(job), job.error) == ({}, "")


def test_only_a_value_error_is_shown_as_it_is():
    def raising(error):
        def work(job):
            raise error

        finish(job := Job(work, None))
        return job.error

    assert raising(ValueError("Lower the radius.")) == "Lower the radius."
    assert raising(KeyError("internals")).startswith("These settings could not be computed")
