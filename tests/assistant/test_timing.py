from datetime import datetime

import pytest

from oda_desktop.assistant.timing import Repeat, Timing, local_zone
from oda_desktop.errors import OdaError
from tests.support.assistant import moment


@pytest.fixture(autouse=True)
def _in_berlin(monkeypatch):
    """Its clocks skip 02:00-03:00 on 31 March 2030, and repeat that hour on 27 October."""
    monkeypatch.setenv("TZ", "Europe/Berlin")


def runs(repeat, when, start, count):
    timing, at, found = Timing(Repeat(repeat), when), moment(start), []
    while len(found) < count and (at := timing.next_after(at)):
        found.append(f"{datetime.fromtimestamp(at, local_zone()):%m-%d %H:%M%z}")
    return found


@pytest.mark.parametrize(
    ("repeat", "when", "start", "expected"),
    [
        ("daily", "9:00", "03-30T00:00+01", ["03-30 09:00+0100", "03-31 09:00+0200"]),
        ("daily", "09:00", "10-26T00:00+02", ["10-26 09:00+0200", "10-27 09:00+0100"]),
        ("weekly", "mon 09:00", "03-25T08:00+01", ["03-25 09:00+0100", "04-01 09:00+0200"]),
        ("weekly", "Sunday 18:30", "10-20T00:00+02", ["10-20 18:30+0200", "10-27 18:30+0100"]),
        ("cron", "0 9 * * 1-5", "03-29T00:00+01", ["03-29 09:00+0100", "04-01 09:00+0200"]),
    ],
)
def test_a_time_stays_on_the_wall_clock_when_the_clocks_change(repeat, when, start, expected):
    assert runs(repeat, when, f"2030-{start}", 2) == expected


@pytest.mark.parametrize(("repeat", "when"), [("daily", "02:30"), ("cron", "30 2 * * *")])
def test_a_skipped_or_repeated_time_runs_once_that_day(repeat, when):
    spring, autumn = "2030-03-31T00:00+01", "2030-10-27T00:00+02"
    assert runs(repeat, when, spring, 2) == ["03-31 03:00+0200", "04-01 02:30+0200"]
    assert runs(repeat, when, autumn, 2) == ["10-27 02:30+0200", "10-28 02:30+0100"]


def test_a_late_run_in_the_repeated_hour_is_not_followed_by_another():
    assert runs("daily", "02:30", "2030-10-27T02:10+01", 1) == ["10-28 02:30+0100"]


def test_an_hourly_task_runs_in_every_real_hour():
    assert runs("cron", "0 * * * *", "2030-10-27T01:30+02", 3) == [
        "10-27 02:00+0200",
        "10-27 02:00+0100",
        "10-27 03:00+0100",
    ]
    assert runs("cron", "0 * * * *", "2030-03-31T00:30+01", 2) == [
        "03-31 01:00+0100",
        "03-31 03:00+0200",
    ]


@pytest.mark.parametrize(
    ("when", "expected"),
    [
        ("2030-07-01T09:00:00", "07-01 09:00+0200"),
        ("2030-03-31 02:30", "03-31 03:30+0200"),
        ("2030-10-27 02:30", "10-27 02:30+0200"),
    ],
)
def test_a_single_run_comes_once(when, expected):
    assert runs("once", when, "2030-01-01T00:00+01", 2) == [expected]


def test_a_midnight_that_the_clocks_skip_still_runs(monkeypatch):
    monkeypatch.setenv("TZ", "America/Havana")
    assert runs("weekly", "Sunday 00:00", "2030-03-09T12:00-05", 1) == ["03-10 01:00-0400"]


def test_a_task_follows_the_computer_to_another_time_zone(monkeypatch):
    assert runs("daily", "09:00", "2030-01-01T12:00+00", 1) == ["01-02 09:00+0100"]
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    assert runs("daily", "09:00", "2030-01-01T12:00+00", 1) == ["01-02 09:00+0900"]


def test_an_unknown_time_zone_is_named(monkeypatch):
    monkeypatch.setenv("TZ", "Nowhere/Town")
    with pytest.raises(OdaError, match=r"time zone.*Nowhere/Town"):
        local_zone()


@pytest.mark.parametrize(
    ("repeat", "when", "message"),
    [
        ("daily", "24:00", "HH:MM"),
        ("daily", "9am", "24-hour"),
        ("weekly", "09:00", "such as Monday"),
        ("weekly", "Monday Friday 09:00", "such as Monday"),
        ("once", "2030-02-30 09:00", "YYYY-MM-DD"),
        ("once", "2030-02-03T09:00+05:00", "YYYY-MM-DD"),
        ("cron", "* * * * * *", "five fields"),
        ("cron", "61 * * * *", "bad minute"),
        ("cron", "1," * 500 + "2 * * * *", "200 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_a_malformed_time_says_what_to_write(repeat, when, message):
    with pytest.raises(OdaError, match=message):
        Timing(Repeat(repeat), when).require_valid()
