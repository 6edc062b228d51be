"""What markup looks like. Each pattern's reach is bounded, so that scanning a text takes linear time."""

from functools import cache

import regex

from phraseloom.errors import UserError
from phraseloom.text.placeholders import ADDRESS, BRACES
from phraseloom.text.scripts import LETTER

STAND_IN = "\ufffc"  # takes an opaque span's place while the rest is tokenised

_START, _END = rf"(?<!{LETTER})", rf"(?!{LETTER})"
_SIZE = r"(?:\d{1,3}|(?:\[\d\])?\*(?:\d\$)?)"
_CONVERSION = (
    rf"(?:#@\w{{1,80}}@|<PRI\w{{1,12}}>|(?:[-+#0]{{1,3}}|[',](?=[\d.]*[dfi]))?{_SIZE}?(?:\.{_SIZE})?(?:\[\d+\])?"
    r"(?:(?:hh|ll|I64|[hlLjzqt])(?=[diouxXfegsc])|[tT](?=[A-Za-z](?![a-z]))|L(?=n))?[A-Za-z@])"
)
_POSITIONAL = rf"(?:(?<!\d)|(?=%[sd](?![a-z])))%{_CONVERSION}|\{{(?:[:!][^{{}}]{{0,80}})?\}}"
_NAMED = (
    rf"%(?:\d{{1,2}}\$|\[\d{{1,2}}\]|\([^()\s]{{1,80}}\)|<\w{{1,80}}>){_CONVERSION}|%#@\w{{1,80}}@"
    r"|%[A-Za-z][a-zA-Z_]{2,40}%(?![A-Za-z(])|\$t?\([\w.:]{1,80}\)|\$[A-Za-z_]\w{0,80}\$(?![\w{])"
    r"|\{\w{0,80}:[^{}]{0,20}\{\w{0,80}\}[^{}]{0,20}\}|\{ ?[A-Z]{1,20}\([^{}]{0,200}\) ?\}"
)
_OPEN_ENDED = (  # a letter after one of these would change its name
    r"%L?\d{1,2}(?![\d$]|[\d.]{0,4}[a-z](?![a-z]))|\$\d++(?:[.,]\d++)*+|\$[A-Za-z_][A-Za-z\d_]*+"
    r"""|(?<![^\s(\["'“„«‘‚>*_~|]):[A-Za-z_][A-Za-z\d]*+(?:_[A-Za-z\d]++)*+(?!`)"""
    r"|%arg\b|(?<![\w%])%(?![sd]|(?:hh|ll)[diouxX]\b)[a-z][a-z_]{3,80}+"  # %name, but not "%sclick here%s"
)
_NAME = r"[A-Za-z\d]++(?:[-_]++[A-Za-z\d]++){0,20}+"
_MODIFIER = r"(?i:Ctrl|Alt|Shift|Cmd|Meta)\+"
_TECHNICAL = (
    rf"(?<![^\s(\[\"'“„«>*|])(?:@:?[A-Za-z]\w*+(?:[./]\w++)*+|#[A-Za-z]\w++(?:-\w++)*+){_END}|"  # @user, #tag
    rf"{_START}(?:(?:{_MODIFIER}){{1,4}}[A-Za-z\d]++|[A-Z]{{1,3}}&[A-Z]{{1,2}}){_END}(?!;)|"  # Ctrl+S, R&D
    r"""(?<![^\s(\["'“„«=,;|])(?:\*(?:\.(?:[A-Za-z\d]++|\*))++|-\d++(?:\.\d++)?(?![\w%]))|"""  # *.png, -1
    r"(?<![\w'’-])(?:0-9)?(?:[a-z][-–][a-z]|[A-Z][-–][A-Z]){1,4}(?:0-9)?(?![\w'’-])|"  # a-z, a-zA-Z0-9
    rf"(?<![\w/.)\]}}>%-])(?:~|\.\.?)?(?:/(?:\*|_*+[\w.+@-]*[^\W_]))++/?{_END}"  # /etc/user, ../page.md
    rf"|(?<![\w/-])--[A-Za-z][A-Za-z\d]*+(?:-[A-Za-z\d]++)*+(?:=[\w/.:,-]*[\w/])?"  # --delete
    rf"""|(?<![^\s(\["'“„«])-[A-Za-z]{_END}(?!-)|\\\\\w[\w\\.$-]*\w"""
    rf"|{_START}(?<![-./])(?:{_NAME}/){{0,20}}+"  # example.org/a, docs/page.md
    rf"(?:{_NAME}\.(?=[a-z_][\w]|[A-Z]\w*\.[a-z])){{1,20}}+{_NAME}"
    rf"(?:\(\)|(?::\d++)?(?:/[\w./?=&#%+~-]*[^\W_]/?|/)?){_END}"
    rf"|{_START}"
    r"(?:__[A-Za-z][a-z\d]*+(?:_[a-z\d]++)*+__|[a-z][a-z\d]*+(?:_[a-z\d]++)++"  # __init__, snake_case
    rf"|[A-Z][A-Z\d]++(?:_[A-Z\d]++)++|[A-Za-z]\w*+(?=\(\)))(?:\(\))?{_END}"
)
MASK = r"\[X\d{1,6}X\]"
_ROLE = r"(?::[a-z][\w+-]{0,30}){1,3}:"
_CODE_ELEMENTS = "code|kbd|samp|tt|var|pre|script|style"
_CODE = (
    rf"``(?=[^`])[^\n]{{1,500}}?``(?!`)|```[^`]{{1,2000}}```|(?:{_ROLE})?`[^`\n]{{1,500}}`(?:__?{_END})?"
    rf"|<(?P<element>{_CODE_ELEMENTS})(?:\s[^<>]{{0,500}})?>(?s:.{{0,2000}}?)</(?P=element)>"
    r"|<(?:%[^\s<>]{1,80}|\{[^\s<>]{0,80}\})>"  # an address to be filled in, as in <%s>
    r"|<(?:https?://|mailto:)[^\s<>]{1,2000}>|(?<!\w)\|\w[\w-]{0,40}\|(?!\w)"
    r"|\[[#*]?\w{0,40}\]_(?!\w)|\[\^\w{1,40}\]|(?<![\w:]):[a-z+][a-z\d_+-]{0,40}:(?![\w`:])"
)
# Between the variants of a message: Laravel's "{0} none|[1,*] some", Java's "{0,choice,0#none|1#one}".
_RANGE = r"(?:\{\d{1,9}\}|\[[\d*]{1,9}, ?[\d*]{1,9}\])"
_LIMIT = r"-?[\d.]{1,9}[#<≤]"
_VARIANT = r"(?:[^{}|]|\{[^{}]{0,80}\}){0,300}"
_DIVIDER = (
    rf"^{_RANGE}(?=[^|]{{0,300}}+\|{_RANGE})|\{{\d{{1,2}}, ?choice, ?{_LIMIT}(?={_VARIANT}\|{_LIMIT})"
    rf"|\|(?<!\|\|)(?!\|)(?:{_RANGE}(?= )|{_LIMIT})?|\}}(?<=\|{_LIMIT}{_VARIANT}\}})"
)
_ATTRIBUTES = r"""(?:\s(?:[^<>"']|"[^"]{0,2000}+"|'[^']{0,2000}+'){0,500}+)?"""
_BULLET = (
    r"(?:[•·▪‣◦●○■□►▶→⇒*+\-–—>]|#{1,6}|\d{1,3}[.)]|\[[ xX]\]|(?:\p{So}[\ufe0f\u200d]{0,2}){1,8}"
    r"|\.\. [a-z-]{1,30}::|:(?:param|type|raises|returns?|rtype)(?: [\w.*]{1,80}){0,2}:)"  # reStructuredText
    r"[ \t\u00a0]++(?=\S)|[•▪‣◦●►▶]"
)
LEADING = rf"\s*+(?:(?!{STAND_IN})(?:{_BULLET}))*+"
# Emoji at the end of a line. The sentence ends before them.
_EMOJI = r"(?![©®™])\p{Extended_Pictographic}[\ufe0f\u200d\p{Emoji_Modifier}]{0,3}|\p{Regional_Indicator}"
TRAILING = rf"(?<=[\p{{L}}\p{{N}}.!?…。！？]) ?(?:(?:{_EMOJI}) ?){{1,12}}$"
DOUBLE_QUOTES, SINGLE_QUOTES = '"“”„‟«»「」『』', "'‘’‚‹›"
BRACKETS = dict(zip("([{（【", ")]}）】", strict=True))

# In order of precedence. A name is the kind of what is found.
KINDS = {
    # A link's text in reStructuredText: the opening, with the end in sight; and that end.
    "link_open": rf"(?:{_ROLE}|(?<![`\w]))`(?=[^`<\s][^`<\n]{{0,300}}(?<=\s)<[^`<>]{{1,500}}>`)",
    "link_close": r"(?<=`[^`<\n]{1,301})\s<[^`<>]{1,500}>`(?:__?)?",
    "code": _CODE,
    "divider": _DIVIDER,
    "tag": rf"</?[A-Za-z\d][A-Za-z\d:_.-]{{0,80}}+{_ATTRIBUTES}/?>",
    "ordered": r"<\?(?:=|php\b)(?s:.{0,500}?)\?>"
    r"|<!--(?s:.{0,2000}?)-->|<!\[CDATA\[|\]\]>|<[?!][A-Za-z][^<>]{0,500}>"
    rf"|\{{%[^{{}}]{{1,200}}%\}}|{MASK}"
    rf"|&lt;/?[A-Za-z](?:[^&<>]|&quot;){{0,200}}+&gt;|\\[nrt]|\\u[\da-fA-F]{{4}}|{STAND_IN}"
    r"|<%[=\s#-][^<>]{1,200}%>",
    "address": rf"{_START}(?={LETTER}[{LETTER}.+-]{{0,64}}+[:@]|www\.)(?:{ADDRESS})(?<![_~])",
    "named": rf"{_NAMED}|(?!\{{[:!}}])(?:{BRACES})",
    "variable": _OPEN_ENDED,
    "positional": _POSITIONAL,
    "technical": _TECHNICAL,
    "apostrophe": r"(?<=\p{L})&(?:apos|rsquo|#0?39|#x27|#8217);(?=\p{L})|(?<=\p{L})['\\]'(?=\p{L})",
    "optional_plural": r"(?<=\p{L}{2})\(e?s\)(?!\w)",  # file(s)
    "space": r"\\\r?\n|[ \t\r\n]{2,}+|[\t\r\n]|&(?:nbsp|#160|#x[aA]0);",
    "entity_quote": r"&(?:quot|#34|[lr]dquo|[lr]aquo);|\\\"",
    "sign": r"&(?:[A-Za-z][A-Za-z\d]{1,30}|#\d{1,7}|#[xX][\da-fA-F]{1,6});"
    r"|%%(?:(?:\(\w{1,80}\))?[sd](?![a-z]))?|&&|\\[*_`\[\]()<>#|\\]",
    "link_end": r"""\](?:\((?:[^()\s]|\([^()\s]{0,200}\)){0,2000}+(?: "[^"]{0,200}")?\)"""
    r"|\[(?!X\d)[\w -]{0,80}\])",
    "bracket": r"!\[(?!X\d)|[()\[\]{}（）【】]",
    "emphasis": rf"\*++|~~|{_START}_++|(?<!_)_++{_END}",
    "quote": rf"[{DOUBLE_QUOTES}]|(?<!\p{{L}})[{SINGLE_QUOTES}]|[{SINGLE_QUOTES}](?!\p{{L}})",
}
# Passes over ordinary words at once, without trying each kind at each letter.
_SKIP_WORDS = r"(?:\p{L}++(?:[,.]?(?: (?![\s<])|$))|\p{L}++(?![\w.+@:/(&-]))++(*SKIP)(?!)|"

# Finds, also inside a tag or a code span, a placeholder that is filled in by its place in the order.
find_positional = regex.compile(rf"{_POSITIONAL}|{MASK}", regex.V1).search


@cache
def scanner(own: tuple[str, ...] = ()) -> regex.Pattern[str]:
    """Finds all kinds of markup. `own` are the user's patterns, for more spans that stay as they are."""
    for pattern in own:
        try:
            empty = regex.compile(f"(?:{pattern})", regex.V1).fullmatch("")
        except regex.error as error:
            raise UserError(
                f"'tokenize.protect' has '{pattern}', which is no regular expression: {error}."
            ) from None
        if empty:
            raise UserError(
                f"'tokenize.protect' has '{pattern}', which matches no text at all. Make it longer."
            )
    kinds = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in KINDS.items())
    theirs = "".join(f"(?:{pattern})|" for pattern in own)
    return regex.compile(f"{theirs or _SKIP_WORDS}{kinds}", regex.V1)
