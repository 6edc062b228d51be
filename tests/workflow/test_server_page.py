"""The server's page, in Chromium."""

from playwright.sync_api import expect

SCRIPT = "<img src=x onerror=alert(1)>"


def test_translate_and_correct_by_keyboard_on_a_narrow_window(browser, serve, baseline):
    url, page = serve("secret"), browser.new_page(viewport={"width": 320, "height": 640})
    problems, fetched = [], []
    for event in "pageerror", "console", "dialog":
        page.on(event, lambda problem: problems.append(problem))
    page.on("request", lambda request: fetched.append(request.url))
    policy = page.goto(url).headers["content-security-policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
    source, target = page.get_by_label("English", exact=True), page.get_by_label("French", exact=True)

    expect(page.get_by_label("Key")).to_be_focused()
    page.keyboard.type("secret")
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    page.keyboard.type("The black dog sees a wombat.")
    expect(target).to_have_value("Le chien noir voit un wombat.")
    expect(page.locator("#flags")).to_contain_text("does not know")
    expect(page.locator("#confidence")).to_contain_text("%")
    expect(page.locator("#phrases")).to_contain_text("wombat")
    expect(page.locator("#matches button")).to_have_count(3)
    alternative = page.locator("#alternatives button").first
    alternative.press("Enter")
    expect(target).to_have_value(alternative.inner_text())

    source.fill(f"The black dog {SCRIPT}")
    expect(target).to_have_value(f"Le chien noir {SCRIPT}")
    correction = f"الكلب الأسود {SCRIPT} {'ه' * 80}"
    target.fill(correction)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("status")).to_contain_text("Learnt")
    expect(page.locator("#origin")).to_contain_text("memory")
    expect(page.locator("#matches")).to_contain_text(correction)
    assert correction in (baseline / "corrections.jsonl").read_text(encoding="utf-8")
    assert target.evaluate("box => getComputedStyle(box).direction") == "rtl"
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    assert not page.locator("main img").count()
    assert all(address.startswith(url) for address in fetched)
    assert not problems

    target.fill(f"Le chien noir {SCRIPT} <script>")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("status")).to_contain_text("tag <script> added")

    page.get_by_label("Key").fill("wrong")
    expect(page.get_by_role("status")).to_have_text("Invalid API key")
    expect(source).to_have_value(f"The black dog {SCRIPT}")


def test_a_form_on_another_page_teaches_nothing(browser, serve, baseline):
    url, page = serve(), browser.new_page()
    fields = {"q": "dog", "s": "chat", "source": "en", "target": "fr"}
    inputs = "".join(f"<input name={name} value={value}>" for name, value in fields.items())
    page.set_content(f"<form method=post action={url}/suggest>{inputs}<button>Send</button></form>")
    with page.expect_response(f"{url}/suggest") as answer:
        page.get_by_role("button").click()
    assert answer.value.status == 403
    assert not (baseline / "corrections.jsonl").exists()
