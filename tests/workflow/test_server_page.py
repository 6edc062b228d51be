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
    expect(page.locator("#confidence")).to_contain_text("Confidence 0.")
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
    expect(target).to_have_value(f"Le chien noir {SCRIPT} <script>")


def opened(browser, url):
    page = browser.new_page()
    page.goto(url)
    page.locator("#source").fill("The dog sees a cat.")
    expect(page.locator("#target")).to_have_value("Le chien voit un chat.")
    return page, page.locator("#source"), page.locator("#target"), page.get_by_role("status")


def test_a_typed_correction_outlasts_everything(browser, serve, baseline):
    (page, source, target, status), held = opened(browser, serve()), []
    target.fill("Le cabot")
    source.fill("The dog sees a bird.")
    expect(page.locator("#own")).to_contain_text("Le chien voit un oiseau.")
    expect(page.locator("#hint")).to_contain_text("The dog sees a cat.")
    page.reload()
    expect(source).to_have_value("The dog sees a bird.")
    expect(target).to_have_value("Le cabot")
    page.locator("#matches button").first.click()
    expect(target).not_to_have_value("Le cabot")
    page.reload()
    page.locator("#own").get_by_text("Le cabot").click()

    page.route("**/*", lambda route: route.abort())
    source.fill("The dog")
    page.get_by_role("button", name="Learn this").click()
    expect(status).to_contain_text("does not answer")
    page.unroute("**/*")
    page.route("**/suggest", lambda route: held.append(route))
    with page.expect_request("**/suggest"):
        page.get_by_role("button", name="Learn this").click()
    page.keyboard.type(" noir")
    held[0].continue_()
    expect(page.locator("#origin")).to_contain_text("memory")
    expect(target).to_have_value("Le cabot noir")
    assert '"Le cabot"' in (baseline / "corrections.jsonl").read_text()

    page.evaluate("sessionStorage.clear()")  # as in another tab
    page.reload()
    page.locator("#unsaved").get_by_role("button", name="Open").click()
    expect(source).to_have_value("The dog")
    expect(target).to_have_value("Le cabot noir")
    page.unroute("**/suggest")
    source.fill("The cat")
    page.locator("#own").get_by_text("The system’s").click()
    page.keyboard.press("Control+Enter")
    expect(page.locator("#unsaved")).to_contain_text("Le cabot noir")


def test_a_server_that_hangs_leaves_no_verdict(browser, serve):
    page, source, target, status = opened(browser, serve())
    page.evaluate("() => { const wait = AbortSignal.timeout; AbortSignal.timeout = (ms) => wait(ms / 15); }")
    page.route("**/translate", lambda route: None, times=1)
    source.fill("The boy sees a cat.")
    assert (status.inner_text(), target.input_value()) == ("Translating…", "")
    assert page.locator("#details").is_hidden()
    expect(status).to_contain_text("timed out")
    expect(target).to_have_value("Le garçon voit un chat.")


def test_taught_pairs_are_listed_searched_and_taken_back(browser, serve, baseline):
    page, source, target, status = opened(browser, serve())
    page.get_by_label("Plural form").select_option("other")
    for text, context, correction in (
        ("%d days", "", "%d jours"),
        ("S", "Sunday", "D"),
        ("S", "Saturday", "Sa"),
    ):
        source.fill(text)
        page.get_by_label("Context").fill(context)
        target.fill(correction)
        target.press("Control+Enter")
        expect(status).to_contain_text("Learnt")
    status.get_by_role("button", name="Undo").click()
    expect(status).to_contain_text("Took back “Sa”")
    status.get_by_role("button", name="Teach it again").click()
    expect(status).to_contain_text("Learnt again")
    page.get_by_role("link", name="Taught pairs").click()
    pairs = page.locator("#pairs li")
    expect(pairs).to_contain_text(["Saturday · other", "Sunday · other", "%d jours"])
    page.get_by_label("Search the taught pairs").fill("JOURS")
    expect(pairs).to_have_count(1)
    pairs.get_by_role("button", name="Take back").click()
    expect(pairs).to_have_text("No pair has those words.")
    page.get_by_role("button", name="Undo the last one").click()
    expect(status).to_contain_text("Took back “Sa”")
    kept = '{"source": "S", "target": "D", "context": "Sunday", "form": "other"}\n'
    assert (baseline / "corrections.jsonl").read_text() == kept


def test_a_form_on_another_page_teaches_nothing(browser, serve, baseline):
    url, page = serve(), browser.new_page()
    fields = {"q": "dog", "s": "chat", "source": "en", "target": "fr"}
    inputs = "".join(f"<input name={name} value={value}>" for name, value in fields.items())
    page.set_content(f"<form method=post action={url}/suggest>{inputs}<button>Send</button></form>")
    with page.expect_response(f"{url}/suggest") as answer:
        page.get_by_role("button").click()
    assert answer.value.status == 403
    assert not (baseline / "corrections.jsonl").exists()
