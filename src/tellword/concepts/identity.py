"""A short list of neutral words for groups of people, written for this project."""

import re

# By what they are about, and then by form. The terms of one string can stand in each other's place.
IDENTITY = {
    "gender": {
        "singular": "woman man girl boy",
        "plural": "women men girls boys females males",
        "adjective": "female male transgender trans nonbinary",
    },
    "sexuality": {
        "adjective": "gay lesbian bisexual heterosexual homosexual lgbt",
        "plural": "gays lesbians",
    },
    "religion": {
        "adjective": "muslim jewish christian catholic hindu buddhist sikh atheist islamic",
        "plural": "muslims jews christians catholics hindus buddhists sikhs atheists",
        "abstract": "islam judaism christianity hinduism buddhism",
        "singular": "jew christian muslim hindu",
    },
    "ethnicity": {
        "adjective": "black white asian african arab hispanic latino mexican chinese indian "
        "indigenous",
        "plural": "blacks whites asians africans arabs hispanics latinos mexicans indians",
    },
    "migration": {
        "singular": "immigrant refugee migrant citizen",
        "plural": "immigrants refugees migrants citizens",
    },
    "disability": {"adjective": "disabled deaf autistic"},
    "age": {"adjective": "elderly teenage"},
}
IDENTITY_TERMS = {
    term: aspect
    for aspect, forms in IDENTITY.items()
    for line in forms.values()
    for term in line.split()
    if not term.startswith("citizen")  # It is listed only to stand in for the others.
}
_ALSO_OF_THINGS = set("black white asian african chinese indian mexican trans indigenous".split())
_PEOPLE = (
    "people|person|m[ae]n|wom[ae]n|guy|girl|boy|folk|kid|child|lady|famil|communit|male|female"
)


def is_about_people(term: str, text: str) -> bool:
    """
    >>> [is_about_people("white", text) for text in ("White voters, white men", "a white wine")]
    [True, False]
    """
    return term not in _ALSO_OF_THINGS or bool(re.search(rf"(?i)\b{term} (?:{_PEOPLE})", text))


def peers_of(term: str) -> list[str]:
    """
    >>> peers_of("immigrant")
    ['immigrant', 'refugee', 'migrant', 'citizen']
    """
    return IDENTITY[IDENTITY_TERMS[term]][_form_of(term)].split()


def _form_of(term: str) -> str:
    forms = IDENTITY[IDENTITY_TERMS[term]]
    return next(form for form, line in forms.items() if term in line.split())
