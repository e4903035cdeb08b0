"""Words that hold a sentence together, and have no subject of their own."""


def function_words(lang: str) -> frozenset[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    endings = {"n't", "'s", "'m", "'re", "'ve", "'ll", "'d"}
    # These are on scikit-learn's list, but they have a subject.
    subjects = {"bill", "cry", "fire", "interest", "system", "empty", "alone", "serious"}
    return frozenset(ENGLISH_STOP_WORDS - subjects | endings if lang == "en" else ())
