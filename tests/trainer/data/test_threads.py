import threading

from boss_trainer.data.threads import WeightedSemaphore


def test_what_does_not_fit_waits_until_it_does():
    semaphore, order = WeightedSemaphore(10), []

    def take_too_much():
        with semaphore.acquire(11):
            order.append("large")

    thread = threading.Thread(target=take_too_much)
    with semaphore.acquire(6):
        thread.start()
        thread.join(0.05)  # its chance to go ahead
        with semaphore.acquire(4):
            order.append("small")
    thread.join()
    assert order == ["small", "large"]
