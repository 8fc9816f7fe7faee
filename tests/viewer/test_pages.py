"""The main flows, in Chromium."""

import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect
from serving import send, serving, settled
from support import configure, files_holding, history, scrubjay, sql

from scrubjay.worker import lifecycle
from viewer.conftest import Viewer
from viewer.shop import SLOW

pytestmark = pytest.mark.xdist_group("viewer")
expect.set_options(timeout=30_000)

PAGES = "", "sessions", "try", "review", "graph", "stats", "trash"
HOSTILE = '"><img src=x onerror=alert(1)></textarea></title><script>alert(2)</script>{{7*7}}'
UNNAMED = """[...document.querySelectorAll("a, button, input:not([type=hidden]), select, textarea, summary, svg[role]")]
  .filter((each) => !(each.ariaLabel || each.labels?.[0]?.textContent.trim() || (!each.labels?.length
    && !each.matches("input, select, textarea") && each.textContent.trim()))).map((each) => each.outerHTML)"""


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).first.click()


def key(page, name):
    with page.expect_navigation():
        page.keyboard.press(name)


def test_the_first_page_is_served_with_the_newest_of_every_project_and_stays_fresh(viewer):
    html, page = viewer.go("").text(), viewer.page
    assert "We now release from stable-8." in html and "/feed.xml" in html and "Capture is healthy" in html
    page.keyboard.press("j"), page.keyboard.press("j")
    focused = page.locator(":focus").get_attribute("href")
    viewer.call("save", text="Walnuts arrive on Tuesdays.", project="market")
    expect(page.locator("#results li").first).to_contain_text("Walnuts arrive")
    assert page.locator(":focus").get_attribute("href") == focused
    viewer.home.settings.write_text('{"retentonDays": 3000}')
    expect(page.locator("#problems")).to_contain_text("retentonDays")
    configure(viewer.home, autosaveEnabled=False)
    assert "Capture is switched off" in viewer.go("").text()
    configure(viewer.home)
    [(good,)] = sql(viewer.home.database, "select value from mark where name = 'capture/1'")
    for value, said in (good.replace("stored", "failed"), "Capture is waiting"), (good, "Capture is healthy"):
        sql(viewer.home.database, "update mark set value = ? where name = 'capture/1'", value)
        expect(page.locator("#health")).to_contain_text(said)


def test_search_follows_the_typing_and_its_filters(viewer):
    page, first = viewer.page, viewer.page.locator("#results li").first
    page.keyboard.press("/"), page.keyboard.type("imgpro")
    expect(first.locator("mark")).to_have_text("imgproxy")
    page.get_by_role("searchbox").fill("invoice")
    page.get_by_label("Kind", exact=True).select_option("discovery")
    expect(page.locator("#results li")).to_have_text([re.compile("blank on the Alpine")])
    page.get_by_text("More filters").click(), page.get_by_label("File").fill("billing")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    page.get_by_label("Kind", exact=True).select_option("notes"), page.get_by_role("searchbox").fill("")
    expect(page.locator("#results li")).to_have_text([re.compile("its code has changed since.*Tax is rounded", re.S)])
    page.reload()
    expect(page.get_by_label("File")).to_have_value("billing")
    with page.expect_navigation():
        page.get_by_label("Project", exact=True).select_option("blog")
    expect(page.get_by_label("File")).to_have_value("billing")
    viewer.go("?project=shop"), page.get_by_label("Project", exact=True).focus()
    page.keyboard.type("blog"), key(page, "Enter")
    assert "Atom" in (text := page.locator("#results").inner_text()) and "invoice" not in text


def test_a_record_shows_its_turn_its_corrections_its_links_and_its_flags(viewer):
    page = viewer.page
    viewer.go("?q=releases+stable&kind=rule"), press(page, "stable-7")
    expect(page.locator("section", has_text="Corrections")).to_contain_text("We now release from stable-8.")
    expect(page.locator("section", has_text="Where it came from")).to_contain_text("Noted.")
    assert "Tax is rounded" not in viewer.go("?kind=pinned&tag=none").text()
    viewer.go("?kind=pinned&q=tax+invoice"), press(page, "Tax is rounded")
    expect(page.locator("article")).to_contain_text("its code has changed since")
    expect(page.locator("section", has_text="Links")).to_contain_text("This affects")
    press(page, "Draw the graph")
    expect(page.locator(".node")).to_have_count(4)


def test_a_note_is_edited_pinned_trashed_restored_and_erased(viewer):
    page, id = viewer.page, viewer.call("save", text="The venue is Zanzibarro.", project="party")["id"]

    def briefing():
        return viewer.worker.post("/api/context/inject", {"session": "s", "project": "party"})["text"]

    viewer.go(f"record?id={id}"), press(page, "Pin to the briefing")
    page.get_by_text("Edit", exact=True).click(), page.get_by_label("Text").fill("<private>All of it.</private>")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("nothing to save")
    expect(page.get_by_label("Text")).to_have_value("<private>All of it.</private>")
    page.get_by_label("Text").fill("The venue is Zanzibarro,\nupstairs."), press(page, "Save")
    assert viewer.status(id) == "superseded" and "Zanzibarro,\n  upstairs." in briefing()
    press(page, "Move to trash")
    assert "upstairs" not in briefing()
    press(page, "Trash"), page.locator("li", has_text="upstairs").focus(), key(page, "r")
    assert "upstairs" in briefing()
    viewer.go("?project=party&q=upstairs"), press(page, "upstairs"), press(page, "Erase…")
    assert files_holding(viewer.home, "Zanzibarro")
    press(page, "Erase 2 records")
    expect(page.get_by_text("Erased for good.")).to_be_visible()
    assert not files_holding(viewer.home, "Zanzibarro")


def test_a_session_shows_what_each_prompt_was_given_why_and_at_what_cost(viewer):
    viewer.go("sessions"), press(viewer.page, SLOW)
    spoken, silent = (viewer.page.locator("li.prompt").nth(at).locator("details").last for at in (0, 1))
    [trace] = [each for each in viewer.call("why", session="ses_shop_3")["injections"] if each["ids"]][:1]
    expect(spoken.locator("summary")).to_contain_text(
        re.compile(f"Recalled.*{trace['tokens']} tokens.*over the gate", re.S)
    )
    spoken.locator("summary").click()
    expect(spoken.get_by_text("batches of 200").first).to_be_visible()
    expect(silent).to_contain_text("Stayed silent")


def test_a_prompt_is_tried_without_a_trace(viewer):
    page, before = viewer.page, viewer.call("status", project="blog")["prompts"]
    viewer.go("try?project=blog"), page.keyboard.type("Where are thumbnails resized?")
    expect(page.locator("#trial .list")).to_contain_text("imgproxy sidecar")
    page.get_by_label("Prompt").fill("thanks")
    expect(page.locator("#trial")).to_contain_text("small talk")
    assert "thanks" not in page.url and viewer.call("status", project="blog")["prompts"] == before


def test_proposals_conflicts_and_guards_are_worked_from_the_keyboard(viewer):
    page, agent = viewer.page, {"Scrubjay-Overrides": '{"SCRUBJAY_SESSION_ID": "ses_1"}'}
    rules = [
        send(viewer.worker, "/api/memory/save", {"text": text, "kind": "rule", "project": "desk"}, agent)[1]["id"]
        for text in ("Sign every tag.", "Write in French.", "Squash merges.")
    ]
    texts = "Kites fly.", "Otters swim.", "Moles dig.", "Larks sing.", "Never run yarn."
    notes = [viewer.call("save", text=text, project="desk")["id"] for text in texts]
    for earlier, later in notes[:2], notes[2:4]:
        viewer.call("link", src=later, relation="conflicts", dst=earlier)
    settled(viewer.worker), viewer.go("review?project=desk"), page.keyboard.press("a")
    page.keyboard.press("j"), key(page, "a"), key(page, "r"), key(page, "e")
    page.keyboard.type("Always "), press(page, "Save and approve")
    assert [viewer.status(id) for id in rules[:2]] == ["active", "rejected"]
    assert (
        "Always Squash merges." in page.locator(".whole").inner_text()
        and "proposed" not in page.locator("article").inner_text()
    )
    viewer.go("review?project=desk"), page.keyboard.press("j"), key(page, "a"), key(page, "2"), key(page, "b")
    assert [viewer.status(id) for id in notes[:4]] == ["active", "active", "superseded", "active"]
    assert viewer.call("guard_list", project="desk")["guards"]
    key(page, "x")
    assert not viewer.call("guard_list", project="desk")["guards"]
    expect(page.locator("[data-item]")).to_have_count(0)


def test_the_graph_is_drawn_around_an_entity_and_the_charts_have_their_figures(viewer):
    page = viewer.page
    viewer.go("graph"), press(page, "Checkout")
    expect(page.locator(".node")).to_have_count(6)
    press(page, "Orders"), page.get_by_text("As a list").click()
    expect(page.locator(".sentences")).to_contain_text("Ledger reads Orders")
    viewer.go("stats?project=shop"), press(page, "7 days")
    days = viewer.call("stats", days=7)["days"]
    for title, name in ("Tokens injected", "tokens_injected"), ("Tokens spent", "tokens_spent"), ("Records", "records"):
        chart, values = page.locator(".chart", has=page.get_by_role("heading", name=title)), [day[name] for day in days]
        expect(chart.locator(".total")).to_have_text(f"{sum(values):,}")
        assert chart.locator("rect").count() == sum(map(bool, values)) > 0


def test_stored_text_stays_text_and_every_page_fits_a_phone_and_has_names(viewer, tmp_path):
    page, place, long = viewer.page, {"project": HOSTILE}, f"{HOSTILE} {'w' * 200}"
    one, other = (
        viewer.call("save", text=long, title=HOSTILE, tags=[HOSTILE], files=[HOSTILE], **place)["id"] for _ in "ab"
    )
    viewer.call("link", src=one, relation="conflicts", dst=other, **place)
    viewer.call("fact_add", subject=HOSTILE, predicate=HOSTILE, object=long, **place)
    viewer.call("forget", ids=[viewer.call("save", text=long, **place)["id"]])
    scrubjay(
        "import",
        history(tmp_path / "h.jsonl", {"role": "user", "text": long, "session": HOSTILE, **place}),
        environ={"SCRUBJAY_HOME": str(viewer.home.path)},
    )
    quoted = quote(HOSTILE)
    others = (
        f"record?id={one}&act=edit",
        f"erase?id={one}",
        f"graph?id={one}",
        f"graph?q={quoted}",
        f"?q={quoted}&tag={quoted}",
    )
    page.set_viewport_size({"width": 340, "height": 700})
    last = [f"record?id={quoted}"]
    for path in (*PAGES, *others, f"session?id={quoted}", f"try?prompt={quoted}", *last):
        assert viewer.go(path + "&?"["?" not in path] + f"project={quoted}").status in (
            200,
            404 * ("record?id=%" in path),
        )
        assert page.locator("main img, body script").count() == 0
        assert HOSTILE in page.locator("main").text_content() or path in ("try", "stats", "graph", *last), path
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, path
        assert page.evaluate(UNNAMED) == [] and page.get_by_role("heading", level=1).count() == 1


def test_it_is_light_or_dark_as_the_system_is(viewer):
    brightness = {}
    for scheme in ("light", "dark"):
        viewer.page.emulate_media(color_scheme=scheme)
        brightness[scheme] = int(re.search(r"\d+", viewer.page.evaluate("getComputedStyle(document.body).color"))[0])
    assert brightness["light"] < 60 < 200 < brightness["dark"]


def test_an_empty_memory_says_what_to_do_and_a_page_tells_when_the_worker_has_gone(browser, home):
    configure(home, semanticSearchEnabled=False)
    with serving(home) as worker, browser.new_context() as context:
        viewer = Viewer(worker, home, context)
        for path in reversed(PAGES):
            assert viewer.go(path).ok and viewer.page.locator(".empty, .none").first.is_visible()
        expect(viewer.page.locator("#health")).to_contain_text("Not installed")
        lifecycle.stop(home)
        expect(viewer.page.get_by_role("alert")).to_contain_text("scrubjay view")
