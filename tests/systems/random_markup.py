"""Sentences with random nested markup, and a check of their translations that does not use the parser."""

import re

OPAQUE = [
    *("%s", "%5.2f", "%lld", "%(n)d", "%1$s", "%[1]s", "%L1", "%#@users@", "%@", "%2$tY", "%<id>s", "%+v"),
    *("{title}", "{0:>4}", "{{ user }}", "${page}", "{n, number}", "$7", ":name", "[X4X]", "&lt;", "&#169;"),
    *("``the file``", "`a page`", ":ref:`user-profile`", "<img src='a b.png'/>", "<code>delete all</code>"),
    *("/etc/user/config", "../user/page.md", "example.com/user/settings", "https://a.org/b?c=d", "--delete"),
]
PAIRS = [
    *(
        ("<b>", "</b>"),
        ('<a href="/the page">', "</a>"),
        ("<g1>", "</g1>"),
        ("<option selected>", "</option>"),
    ),
    *(("<div>", "</div>"), ("**", "**"), ("~~", "~~"), ("[", "](../user/link.md)"), ("(", ")"), ('"', '"')),
    *((":doc:`", " <user-guide>`"), ("%(link_start)s", "%(link_end)s")),
]
QUOTES = '["„“”«»]'


def marked_up(words, rng):
    """The text, and for each span or pair in it the pairs around it. Each is used once at most."""
    opaque, pairs, parents = rng.sample(OPAQUE, 3), rng.sample(PAIRS, 4), {}

    def grow(words, around):
        parts = []
        while words:
            size = rng.randint(1, len(words))
            own, words = words[:size], words[size:]
            in_role = bool(around) and around[-1][0] == ":doc:`"  # which can hold only words
            if pairs and rng.random() < 0.5 and not in_role:
                pair = pairs.pop()
                parents[pair] = around
                parts.append(pair[0] + grow(own, (*around, pair)) + pair[1])
            else:
                parts += own
                if opaque and rng.random() < 0.4 and not in_role:
                    parents[span := opaque.pop()] = around
                    parts.append(span)
        return " ".join(parts)

    return rng.choice(["", "", "  ", "• ", "- "]) + grow(words, ()) + rng.choice(
        ["", ".", ": ", "\n"]
    ), parents


def fault(source, translation, parents):
    """What is wrong with the structure of `translation`, if anything."""
    for edge in r"^\s*([•-] )?", r"\s*\Z":
        if re.search(edge, source)[0] != re.search(edge, translation)[0]:
            return "outer space"
    text, places = translation, {}
    marks = {mark for item in parents for mark in ([item] if isinstance(item, str) else item)}
    for mark in sorted(
        marks, key=lambda mark: (-len(mark), mark)
    ):  # the longer hide the shorter ones in them
        pattern = QUOTES if mark == '"' else re.escape(mark)
        places[mark] = [found.start() for found in re.finditer(pattern, text)]
        text = re.sub(
            pattern, lambda found, mark=mark: ("#" if mark in parents else "\0") * len(found[0]), text
        )
    spans = {}
    for item in parents:
        found = (
            places[item]
            if isinstance(item, str)
            else places[item[0]] + places[item[1]] * (item[0] != item[1])
        )
        if len(found) != (1 if isinstance(item, str) else 2) or found != sorted(found):
            return f"lost or doubled {item}"
        spans[item] = found[0], found[-1]
        if not isinstance(item, str) and not text[found[0] : found[-1]].strip("\0 \u00a0"):
            return f"empty {item}"
    for item, around in parents.items():
        for pair in (other for other in parents if not isinstance(other, str) and other != item):
            inside = [spans[pair][0] < edge < spans[pair][1] for edge in spans[item]]
            if inside != [pair in around] * 2:
                return f"{item} and {pair} are nested otherwise"
    return None
