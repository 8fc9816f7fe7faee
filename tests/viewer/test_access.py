import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import pytest
from serving import send

from scrubjay.worker.viewer import access

pytestmark = pytest.mark.xdist_group("viewer")


@pytest.fixture
def client(served):
    with httpx2.Client(base_url=served[0].url, trust_env=False) as client:
        yield client


def link_of(served):
    return send(served[0], "/plugin/v1/sign-in", {})[1]["path"]


def test_a_link_works_once_and_its_strict_cookie_opens_only_the_viewer(served, client):
    link = link_of(served)
    assert client.get("/view/").status_code == client.get(f"{link}x").status_code == 401
    cookie = client.get(link).headers["set-cookie"]
    assert "SameSite=strict" in cookie and "HttpOnly" in cookie and served[0].token not in cookie + link
    page = client.get("/view/")
    assert "stable-8" in page.text and page.headers["cache-control"] == "no-store"
    assert "default-src 'none'" in (policy := page.headers["content-security-policy"]) and "unsafe" not in policy
    for path in "/api/memory/status", "/plugin/v1/sign-in", "/viewer":
        assert client.post(path, json={}, headers={"Cookie": cookie.partition(";")[0]}).status_code == 401
    assert client.get("/view/", headers={"Host": "shop.test"}).status_code == 403
    client.cookies.clear()
    assert "scrubjay view" in client.get(link).text and client.get("/view/").status_code == 401


def test_a_link_expires(monkeypatch):
    monkeypatch.setattr(access, "LINK_SECONDS", -1)
    keys = access.Access()
    assert keys.redeem(keys.link().partition("=")[2]) is None and not keys.admits("")


def test_an_agent_gets_no_link(served):
    assert send(served[0], "/plugin/v1/sign-in", {}, {"Scrubjay-Overrides": '{"SCRUBJAY_SESSION_ID": "s"}'})[0] == 403


def test_only_the_viewers_own_form_can_write(served, client):
    client.get(link_of(served))
    id = served[0].call("save", text="Keep this.", project="safe")["id"]
    path = f"/view/erase?id={id}"
    for headers in {}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}:
        assert client.post(path, data={"act": "erase"}, headers=headers).status_code == 403
    assert client.get(f"{path}&act=erase").is_success and served[0].call("get", ids=[id])["records"][0]["text"]
    assert client.post(path, data={"act": "erase"}, headers={"Origin": served[0].url}).status_code == 303


@pytest.mark.parametrize(
    ("path", "status"),
    [("nope", 404), ("?project=nope", 404), ("stats?project=nope", 404), ("session?id=x", 404), ("record", 404),
     ("?since=soon", 400), ("stats?days=0", 400), ("?offset=-1", 400), ("?q=%00%ed%a0%80&tag=%00", 200)],
)  # fmt: skip
def test_a_bad_address_gets_a_page_that_says_so(served, client, path, status):
    client.get(link_of(served))
    reply = client.get(f"/view/{path}")
    assert reply.status_code == status and ("cannot be shown" in reply.text) == (status != 200)


def test_a_page_on_another_port_can_neither_write_nor_frame_it(viewer):
    id = viewer.call("save", text="Keep this too.", project="safe")["id"]
    html = (
        f'<iframe src="{viewer.worker.url}/view/"></iframe>'
        f'<form method="post" action="{viewer.worker.url}/view/erase?id={id}">'
        '<button name="act" value="erase">Go</button></form>'
    )

    class Other(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200), self.send_header("Content-Type", "text/html"), self.end_headers()
            self.wfile.write(html.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Other) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        page = viewer.page.context.new_page()
        with page.expect_event("requestfailed") as framed:
            page.goto(f"http://127.0.0.1:{other.server_port}/")
        assert "BLOCKED_BY_RESPONSE" in framed.value.failure
        with page.expect_response(lambda reply: reply.request.method == "POST") as posted:
            page.get_by_role("button").click()
        page.wait_for_url("**/view/erase?*")  # closing a page while it navigates can hang Playwright
        page.close(), other.shutdown()
    assert posted.value.status == 403 and viewer.status(id) == "active"


def test_the_link_works_from_a_page_of_another_site(served, browser):
    with browser.new_context() as context:
        page, link = context.new_page(), served[0].url + link_of(served)
        page.route(
            "http://localhost/", lambda route: route.fulfill(body=f'<a href="{link}">Go</a>', content_type="text/html")
        )
        page.goto("http://localhost/"), page.get_by_text("Go").click()
        page.get_by_role("heading", name="Memory").wait_for()
