"""The page in real Chromium. `view` is the chart's own record of what it shows."""

from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest

from offshop.shop import Calendar, Clock, Labels

PAPER, CLOSED, SETUP = "#ffffff", "#e9edf1", "#f0b429"
LATE = {"#d1492e", "#b93b24", "#dc5c3e"}
SAW, MILL_1, MILL_2 = range(3)


@pytest.fixture(scope="module")
def tab(browser):
    """Far from UTC, in a zone whose clocks change on 14 March 2027."""
    return browser.new_page(viewport={"width": 1200, "height": 800}, timezone_id="America/Los_Angeles")


@pytest.fixture
def show(tab, tmp_path):
    """Opens a plan's page, and fails the test if the page logs anything or asks for another file."""
    path, events = tmp_path / "plan.html", []
    listeners = {
        "pageerror": lambda error: events.append(str(error)),
        "console": lambda message: events.append(message.text),
        "request": lambda request: events.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def open_page(plan):
        plan.save(path)
        tab.mouse.move(0, 0)
        tab.goto(path.as_uri())
        settle(tab)
        return tab

    yield open_page
    settle(tab)
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert events == [path.as_uri()]


def settle(page):
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def spot(page, machine, time):
    """Where in the window the middle of that machine's row meets that time."""
    box = page.locator("#chart").bounding_box()
    x, y = page.evaluate(f"[view.x({time}), view.y({machine}) + ROW_HEIGHT / 2]")
    return box["x"] + x, box["y"] + y


def colour(page, machine, time):
    """Just above the middle of the row, clear of the thread that paused work leaves."""
    settle(page)
    # Read from a copy, since Chromium warns when a canvas is read again and again.
    pixel = page.evaluate(f"""() => {{
        const copy = new OffscreenCanvas(1, 1).getContext("2d");
        copy.drawImage(canvas, -Math.round(view.x({time})), 3 - view.y({machine}) - ROW_HEIGHT / 2);
        return [...copy.getImageData(0, 0, 1, 1).data];
    }}""")
    return "#" + bytes(pixel[:3]).hex()


def texts(page, selector):
    """For each element found, the texts of its children."""
    script = "(all) => all.map((one) => [...one.children].map((child) => child.textContent))"
    return page.eval_on_selector_all(selector, script)


def in_view(page):
    return page.evaluate("[view.from, view.to]")


def test_a_plant_shows_its_figures_load_and_late_orders_in_wall_clock_time(show, plant):
    page = show(plant)
    assert texts(page, "#figures > div") == [
        ["Finish", "Tue 30 Mar", "at 10:30, after 26.5 h"],
        ["Late orders", "2 of 2", "the latest by 10.5 h"],
        ["Weighted tardiness", "25.3 h", "1,515 minutes"],
        ["Setup time", "30 min", "in 1 changeover"],
        ["Utilisation", "22%", "of the machines' open time"],  # 810 of 570 + 2 * 1590 minutes
    ]
    assert texts(page, "#load tbody tr") == [
        ["Saw", "", "89%", "8 h", "30 min"],
        ["Mill #1", "", "15%", "4 h", "0 min"],
        ["Mill #2", "", "4%", "1 h", "0 min"],
    ]
    assert texts(page, "#late tbody tr") == [
        ["A", "Mon 29 Mar 13:00", "Mon 29 Mar 14:00", "1 h", "20"],
        ["B", "Mon 29 Mar 24:00", "Tue 30 Mar 10:30", "10.5 h", "0.5"],
    ]


def test_a_plain_shop_shows_numbers_and_nothing_about_due_dates(show, in_turn):
    page = show(in_turn(3, machines=2, duration=25, clock=Clock(10)))
    figures = [figure[:2] for figure in texts(page, "#figures > div")]
    assert figures == [["Makespan", "5"], ["Utilisation", "75%"], ["Busiest machine", "1"]]
    assert page.locator("#late:visible, #legend li:visible").count() == 0
    marks = page.evaluate("axisMarks(0, 50, 400).marks.map(({time, label}) => [time, label])")
    assert marks == [[10 * unit, str(unit)] for unit in range(6)]


def test_the_axis_ignores_the_browsers_daylight_saving(show, in_turn):
    page = show(in_turn(1, duration=180, clock=Clock(1, datetime(2027, 3, 14, 1))))
    marks = page.evaluate("axisMarks(0, 180, 200).marks.map(({time, label}) => [time, label])")
    assert marks == [[0, "01:00"], [60, "02:00"], [120, "03:00"], [180, "04:00"]]


def test_closed_time_setups_lateness_and_instants_are_drawn(show, plant):
    page = show(plant)
    assert colour(page, SAW, 135) == SETUP
    assert {colour(page, SAW, 300), colour(page, SAW, 1500)} <= LATE
    assert colour(page, SAW, 800) == CLOSED
    assert colour(page, MILL_1, 800) == PAPER
    assert colour(page, MILL_2, 240) not in {PAPER, CLOSED, *LATE}


def test_pointing_at_a_bar_describes_it(show, plant):
    page = show(plant)
    page.mouse.move(*spot(page, SAW, 300))
    assert page.inner_text("#tooltip strong") == "Order B, step 10"
    facts = [
        "Saw",
        "ash",
        "30 min",
        "Mon 29 Mar 10:30",
        "Tue 30 Mar 09:30",
        "6 h",
        "Mon 29 Mar 24:00",
        "10.5 h",
    ]
    assert page.locator("#tooltip dd").all_inner_texts() == facts
    page.mouse.move(*spot(page, MILL_2, 240))
    assert page.inner_text("#tooltip strong") == "Order C, step 10"
    page.mouse.move(*spot(page, MILL_1, 800))
    assert page.is_hidden("#tooltip")


def test_loads_and_outside_work_lie_apart_and_name_their_details(show, works):
    page = show(works)
    box = page.locator("#chart").bounding_box()

    def details(op):
        x, y = page.evaluate(f"[view.x(operations.start[{op}] + 20), view.barTop({op}) + barHeight({op}) / 2]")
        page.mouse.move(box["x"] + x, box["y"] + y)
        facts = zip(*(page.locator(f"#tooltip {part}").all_inner_texts() for part in ("dt", "dd")), strict=True)
        return {"title": page.inner_text("#tooltip strong"), **dict(facts)}

    shown = [details(op) for op in range(7)]
    assert [one["title"] for one in shown] == [
        f"Order {job}, step {step}" for job, step in zip("AAABBCC", "1231221", strict=True)
    ]
    assert shown[0]["Operators"] == "Ann, Mon 29 Mar 08:00 to 09:00\nBob, Mon 29 Mar 09:30 to 10:00"
    assert (shown[0]["Work"], shown[3]["Load"], shown[3]["Customer"]) == ("1 h 20 min", "1", "<b>")
    assert colour(page, 0, 75) == PAPER != colour(page, 0, 110)
    assert [figure[1:] for figure in texts(page, "#figures > div")[3:]] == [
        ["10 min", "in 1 setup"],
        ["29%", "of the machines' open time"],
    ]
    assert texts(page, "#load tbody tr")[2] == ["Plater", "unlimited", "", "6 h", "0 min"]
    page.fill("#find", "C")
    assert "ends Mon 29 Mar 14:00" in page.inner_text("#status")


@pytest.mark.parametrize("shifts", [(), ((0, 100),)])
def test_overtime_is_drawn_open(show, in_turn, shifts):
    plan = in_turn(1, calendars=(Calendar(shifts, ((240, 260),), ((200, 300), (400, 500))),))
    page = show(replace(plan, start=plan.start + 400, setup_start=plan.start + 400, end=plan.end + 400))
    assert [colour(page, 0, time) for time in (155, 222, 247, 277, 355)] == [CLOSED, PAPER, CLOSED, PAPER, CLOSED]


def test_a_click_keeps_an_orders_steps_and_dims_the_rest(show, plant):
    page = show(plant)
    page.mouse.click(*spot(page, SAW, 60))
    assert page.inner_text("#status").startswith("Order A: 2 steps · ends Mon 29 Mar 14:00")
    assert colour(page, MILL_1, 200) in LATE
    assert colour(page, SAW, 380) not in LATE
    page.keyboard.press("Escape")
    assert colour(page, SAW, 380) in LATE


def test_zooming_holds_the_time_under_the_pointer_and_dragging_moves_it(show, plant):
    page = show(plant)
    whole, (x, y) = in_view(page), spot(page, MILL_1, 800)
    page.mouse.dblclick(x, y)
    assert np.diff(in_view(page)) == pytest.approx(np.diff(whole) / 2)
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    page.keyboard.up("Control")
    settle(page)
    assert np.diff(in_view(page)) < np.diff(whole) / 2.5
    assert spot(page, MILL_1, 800)[0] == pytest.approx(x, abs=3)
    page.mouse.down()
    page.mouse.move(x - 200, y)
    page.mouse.up()
    assert spot(page, MILL_1, 800)[0] == pytest.approx(x - 200, abs=3)
    page.click("#zoom-all")
    page.click("#zoom-out")
    assert in_view(page) == whole


def test_an_order_is_found_by_part_of_its_name_or_from_the_late_list(show, in_turn):
    names = tuple(f"WO-{number}" for number in range(200))
    page = show(in_turn(200, machines=100, due=np.full(200, 15), labels=Labels(jobs=names)))
    page.fill("#find", "o-19")
    page.press("#find", "Enter")
    assert page.inner_text("#status").startswith("Order WO-190: ")
    assert "(2 of 11;" in page.inner_text("#status")
    assert colour(page, 90, 14) in LATE
    page.fill("#find", "none")
    assert page.inner_text("#status") == "No order matches “none”."
    page.click("#late .more")
    page.click("#late tbody tr:last-child button")
    assert page.inner_text("#status") == "Order WO-199: 1 step · ends 20 · due 15 · late by 5"


def test_names_stay_text(show, in_turn, awkward_names):
    count, title = len(awkward_names), "</title><b>$data"
    labels = Labels(awkward_names, awkward_names, awkward_names)
    page = show(in_turn(count, count, name=title, due=np.zeros(count), labels=labels))
    for machine, name in enumerate(awkward_names):
        page.mouse.click(*spot(page, machine, 5))
        assert page.inner_text("#tooltip strong") == f"Order {name}, step {name}"
    for table in ("#load", "#late"):
        assert tuple(row[0] for row in texts(page, f"{table} tbody tr")) == awkward_names
    assert (page.title(), page.inner_text("h1")) == (title, title)
    assert (page.locator("b, img").count(), page.locator("script").count()) == (0, 2)


def test_a_plan_of_no_length_opens(show, in_turn):
    page = show(in_turn(1, duration=0))
    assert [figure[1] for figure in texts(page, "#figures > div")] == ["0", "0%", "1"]


def test_shifts_are_drawn_for_the_weeks_in_view_of_a_horizon_of_centuries(show, in_turn):
    week = 7 * 1440
    late_week = 20_000 * week
    calendar = Calendar(((0, 5 * 1440),), ((late_week + 100, late_week + 900),))
    plan = in_turn(1, calendars=(calendar,), clock=Clock(1, datetime(2027, 1, 4)))
    start = plan.start + late_week + week
    page = show(replace(plan, start=start, setup_start=start, end=start + 10))
    page.evaluate(f"view.show({late_week}, 0, {week}), paint()")
    shades = [colour(page, 0, late_week + minute) for minute in (500, 2000, 8000)]
    assert shades == [CLOSED, PAPER, CLOSED]


def test_a_hundred_thousand_operations_open(show, in_turn):
    page = show(in_turn(100_000, machines=50, due=np.zeros(100_000)))
    assert page.locator("#late tbody tr").count() == 30
    page.fill("#find", "100000")
    assert colour(page, 49, 19_995) in LATE


def test_the_page_follows_a_clock_change_and_shows_warnings(show, in_turn):
    clock = Clock(1, datetime(2027, 3, 27, 22), "Europe/Berlin")
    page = show(in_turn(1, duration=480, clock=clock, warnings=("not used: <b>",)))
    assert texts(page, "#figures > div")[0] == ["Finish", "Sun 28 Mar", "at 07:00, after 8 h"]
    assert page.locator("#warnings li").all_inner_texts() == ["not used: <b>"]
