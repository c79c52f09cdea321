import math

PICTURE = "graph => graph.querySelector('.hm image').href.baseVal"


def test_the_digit_follows_a_drag_a_touch_and_the_keys(visit):
    visitor = visit(has_touch=True).open("embedding")
    pad, seen = visitor.page.locator(".esn-pad"), set()

    def look():
        seen.add(visitor.rest().graph("morph").evaluate(PICTURE))

    look()
    visitor.drag(pad, [(0.5, 0.5), (0.3, 0.6), (0.02, 0.02)])  # ends between the map's points
    look()
    pad.tap(position={"x": 300, "y": 300})
    look()
    pad.press("ArrowLeft")
    look()
    assert len(seen) == 4


def test_a_drawing_lands_on_the_map_and_travels_in_the_link(visit):
    visitor = visit().open("embedding?tab=draw")
    turns = [2 * math.pi * step / 16 for step in range(17)]
    zero = [(0.5 + 0.22 * math.cos(turn), 0.5 + 0.33 * math.sin(turn)) for turn in turns]
    visitor.drag(visitor.page.locator("canvas"), zero).rest()
    drawn = visitor.graph("drawn").evaluate(PICTURE)
    visitor.page.wait_for_function("location.search.split('_').length > 16")
    other = visit().open(visitor.page.url.removeprefix(f"{visitor.url}/"))
    assert other.graph("drawn").evaluate(PICTURE) == drawn
