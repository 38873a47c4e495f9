from backoff import delays


def test_no_attempts_need_no_delay():
    assert delays(0) == []


def test_each_delay_doubles():
    assert delays(3) == [0.5, 1.0, 2.0]


def test_no_delay_passes_the_longest():
    assert delays(4, first=10.0) == [10.0, 20.0, 30.0, 30.0]
