import threading
from itertools import count

import pytest
from threadpoolctl import threadpool_info

from lvida import Cancelled
from lvida.threads import MOST_THREADS, in_threads


def idle():
    pass


def test_answers_come_in_order_and_tasks_are_taken_only_a_few_ahead():
    tasks = count()
    answers = in_threads(lambda task, _: task * task, tasks, idle)
    assert [next(answers) for _ in range(20)] == [task * task for task in range(20)]
    assert next(tasks) <= 20 + MOST_THREADS
    answers.close()


def test_an_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(in_threads(lambda task, _: 1 / task, [2, 1, 0, 3], idle))


def test_cancelling_stops_the_work_under_way_even_when_nested():
    begun, ended = threading.Event(), threading.Event()

    def endless(_, progress):
        begun.set()
        try:
            while True:
                progress("", 0.0)
        finally:
            ended.set()

    def outer(task, progress):
        return list(in_threads(endless, [task], lambda: progress("", 0.0)))

    def cancel():
        assert threading.current_thread() is threading.main_thread()
        if begun.is_set():
            raise Cancelled

    before = threadpool_info()
    with pytest.raises(Cancelled):
        list(in_threads(outer, [1], cancel))
    assert ended.wait(30)
    assert threadpool_info() == before
