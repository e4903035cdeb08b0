"""What a text's source leaves in it: tags, headers, markup, and the marks of earlier processing.

Everything here is a pattern over raw characters, since tokens lose most of it.
"""

from dataclasses import dataclass

from tellword.text.tokens import MARKUP

URL = r"(?:https?://|www\.)[^\s<>]+"
EMAIL = r"[\w.+-]+@[A-Za-z0-9-]+\.[A-Za-z0-9.-]*[A-Za-z]"
_AGENCY = r"\([A-Z][A-Za-z.&]+\)"
AGENCY_TAG = (
    rf"^\s*[A-Z]{{2}}[^\n()]{{0,50}}{_AGENCY} ?[-–—]+ ?|{_AGENCY} [-–—]+ ?|{_AGENCY}\s*$"
    r"|^\s*[A-Z][A-Za-z.]{1,15} -{1,2} "
)
LEADING_TAG = r"^\s*(?:\[[^\]\n]{1,30}\]|【[^】\n]{1,30}】)"
# A block must start with a known name, or the turns of a dialogue would pass for headers.
_REST_OF_HEADER = r".*\n(?:[ \t].*\n)*"
HEADERS = (
    r"(?m)^(?:From \S+@|(?:From|To|Subject|Date|Received|Return-Path|Delivered-To|Reply-To|Path"
    rf"|Message-I[Dd]|Newsgroups|Content-Type|X-[A-Za-z-]+):){_REST_OF_HEADER}"
    rf"(?:[A-Za-z][A-Za-z0-9-]*:{_REST_OF_HEADER})+"
)
SIGNATURE = r"\n(?:-- ?|_{10,}|-{10,})\r?\n(?:.*\n){0,8}.*\s*$"
ESCAPED_HTML = r"&lt;[a-zA-Z/].*?&gt;|[& ]?#[0-9]{2,5};|[& ](?:quot|amp|lt|gt|nbsp);"
_BEFORE_T = "do|does|did|is|was|are|were|ca|wo|ai|has|have|had|[cw]ould|should"
LOST_NEGATION = rf"(?-u:\b)((?i-u:{_BEFORE_T})n) (t)(?-u:\b)"
LOST_ENDING = r"([A-Za-z]{2}|I) (s|re|ve|ll)( [A-Za-z]{2}| a )"
LOST_APOSTROPHE = f"{LOST_NEGATION}|{LOST_ENDING}"
BAD_ENCODING = (
    r"Ã[\u0080-¿]|â€.?|\x{FFFD}|\\(?:[nrt$]|u[0-9a-f]{4}|x[0-9a-f]{2})|=(?:3D|20|2E|\r?\n)"
)


@dataclass(frozen=True)
class Trace:
    """One way in which a source shows. Findings that it explains become one story."""

    title: str  # With none, a story takes the title of its strongest finding.
    reason: str
    # The stretches of text that belong to it. A word that stands there is no part of the message.
    zone: str | None = None
    # A writer could also make it by choice, so it is taken for a trace only where it is one-sided.
    could_be_style: bool = False


TRACES = {
    "agency": Trace(
        "A news agency's tag", "A tag or dateline says who supplied the text", AGENCY_TAG
    ),
    "tag": Trace("A tag before the text", "A tag says where the text was filed", LEADING_TAG),
    "headers": Trace("Message headers", "Headers say how a message travelled", HEADERS),
    "signature": Trace(
        "Signatures, footers and templates",
        "Many rows repeat the same passage, which a person or a program adds to every text",
        SIGNATURE,
    ),
    "markup": Trace(
        "Markup and escaped HTML",
        "Markup says how a text was stored or collected",
        rf"{MARKUP}|<[a-zA-Z!][^<>]{{0,2000}}=[^<>]{{0,2000}}>|{ESCAPED_HTML}",
    ),
    "addresses": Trace(
        "Parts of web and e-mail addresses",
        "An address says which site or sender a text came from",
        f"{URL}|{EMAIL}",
    ),
    "apostrophes": Trace(
        "Lost or curly apostrophes",
        "How an apostrophe is written depends on the program that saved the text",
        # A zone's words are counted, so it must not start or end inside a word.
        rf"{LOST_NEGATION}|[A-Za-z]+ (?:s|re|ve|ll) ",
    ),
    "encoding": Trace(
        "Broken or escaped characters",
        "Such characters come from how the text was saved",
        BAD_ENCODING,
    ),
    "spacing": Trace(
        "", "Spacing this one-sided comes from how the texts were processed", could_be_style=True
    ),
    "casing": Trace(
        "", "Casing this one-sided comes from how the texts were processed", could_be_style=True
    ),
    "cut-off": Trace(
        "Texts that were cut off",
        "Whoever collected these texts shortened them",
        could_be_style=True,
    ),
    "characters": Trace(
        "", "A sign this one-sided comes from the texts' source", could_be_style=True
    ),
}
