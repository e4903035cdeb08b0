"""Words that hold a sentence together, and have no subject of their own."""

_ENGLISH = {
    "determiners": "a an the this that these those each every either neither all any both some no "
    "none few less least many much more most several enough other others another such own same",
    "pronouns": "i me my mine myself we us our ours ourselves you your yours yourself yourselves "
    "he him his himself she her hers herself it its itself they them their theirs themselves "
    "anybody anyone anything everybody everyone everything nobody nothing somebody someone "
    "something",
    "question words": "what whatever which whichever who whoever whom whose when whenever where "
    "wherever why how",
    "prepositions": "about above across after against along among amongst around as at before "
    "behind below beside besides between beyond by despite down during except for from in into of "
    "off on onto out over per since through throughout to toward towards under until up upon via "
    "with within without",
    "conjunctions": "and or nor but yet so although though because if unless whether while whereas "
    "than however therefore thus hence moreover nevertheless otherwise meanwhile",
    "auxiliaries": "am is are was were be been being have has had having do does did done will "
    "would shall should can cannot could may might must",
    "light verbs": "get go put take give keep made become becomes became seem seems seemed",
    "endings": "n't 's 'm 're 've 'll 'd",
    "adverbs": "not never ever always often sometimes again once already still now then here there "
    "anywhere everywhere nowhere somewhere also too very even only just almost rather mostly "
    "perhaps indeed else anyway somehow well together further back etc",
    "numbers": "one two three four five six seven eight nine ten first second third last next",
}


def function_words(lang: str) -> frozenset[str]:
    return frozenset(" ".join(_ENGLISH.values()).split() if lang == "en" else ())
