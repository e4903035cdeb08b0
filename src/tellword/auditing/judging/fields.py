"""Which fields must not give the label away alone.

A title and its article are parts of one text, and either may show what it is about. But where the
label says how two texts relate, nothing in one of them can be a reason for it.
"""

import re
from collections.abc import Collection

from tellword.auditing.study import Study

_RELATIONS = re.compile(
    r"entail|contradict|paraphras|duplicat|^(supports?|supported|refutes?|refuted|not.enough.info\w*"
    r"|(dis)?agrees?|discuss|(un)?related|(ir)?relevant|for|against|observing)$"
)
_PAIRS = [
    {"premise", "hypothesis"},
    {"claim", "evidence"},
    {"question", "passage"},
    {"question", "sentence"},
    {"query", "document"},
    {"query", "passage"},
]


def lone_fields(study: Study, about: Collection[str]) -> dict[str, str]:
    """Each such field, with the reason. `about` are the fields that the user says it is about."""
    fields = study.corpus.fields
    if about and len(fields) > 1:
        named = " and ".join(f"“{name}”" for name in about)
        return {field: f"the label is about {named}" for field in fields if field not in about}
    classes = [name.rpartition("=")[2].strip().casefold() for name in study.task.names]
    relations = sum(bool(_RELATIONS.search(name)) for name in classes)
    is_relation = relations >= max(2, len(classes) / 2)
    if len(fields) == 1:
        names = {fields[0].casefold()}
        if not about and is_relation and names & {"claim", "hypothesis", "premise"}:
            return {fields[0]: "the label says how it relates to another text, which is not here"}
        return {}
    names = {field.casefold() for field in fields}
    is_pair = any(pair <= names for pair in _PAIRS) or (_are_numbered(names) and len(classes) <= 3)
    if is_relation or is_pair or _overlap_leads(study):
        return dict.fromkeys(fields, "the label is about the texts together")
    return {}


def _are_numbered(names: set[str]) -> bool:
    """As sentence1 and sentence2 are, or text_a and text_b.

    With many classes such a pair is more often two parts of a discourse, where a word like
    *because* in one of them is a fair reason for the label.
    """
    stems = {re.sub(r"[12]$|(?<=[_ ])[ab]$", "", name) for name in names}
    return len(names) == 2 and len(stems) == 1


def _overlap_leads(study: Study) -> bool:
    """A label that depends most of all on what two texts share is about how they relate."""
    strongest = sorted(study.findings, key=lambda finding: -finding.z)[:3]
    return any(len(finding.fields) > 1 for finding in strongest)
