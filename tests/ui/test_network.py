def clock(visitor):
    return visitor.page.locator(".esn-clock").inner_text()


def wait_past(visitor, step):
    script = "(step) => document.querySelector('[aria-label=Time]').valueAsNumber > step"
    visitor.page.wait_for_function(script, arg=step)


def test_the_network_plays_through_a_drag_and_can_be_paused_stepped_and_probed(visit):
    visitor = visit().open("sine?tab=network")
    page = visitor.page
    scrubber = page.get_by_label("Time", exact=True)
    scrubber.fill("100")
    assert clock(visitor) == "Step 101"
    paused = visitor.picture("network", 1)
    visitor.press("Step forward")
    assert clock(visitor) == "Step 102" and visitor.picture("network", 1) != paused
    assert visitor.press("Step back").picture("network", 1) == paused

    wires = visitor.picture("network")
    visitor.slide("spectral_radius", [0.4, 0.3, 0.2]).rest()
    assert clock(visitor) == "Step 101" and visitor.picture("network") != wires
    visitor.press("Play").slide("spectral_radius", [0.2, 0.3, 0.4]).rest()
    assert page.get_by_role("button", name="Pause").is_visible()
    wait_past(visitor, 110)

    page.locator("[data-block=units] > div").click()
    assert page.locator("[data-block=probe] button").inner_text() == "Unit 1"


def test_with_reduced_motion_the_network_waits_to_be_played(visit):
    phone = {"viewport": {"width": 390, "height": 800}, "reduced_motion": "reduce"}
    visitor = visit(**phone).open("embedding?tab=network&n_units=50")
    assert clock(visitor) == "Pass 1"
    assert visitor.page.evaluate("document.documentElement.scrollWidth") <= 390
    wait_past(visitor.press("Play"), 0)
