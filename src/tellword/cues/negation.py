"""Words of negation, taken together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tellword.cues.base import Context, Cue, Traits
from tellword.cues.word_sets import AnyWord, WordSets, membership
from tellword.text.corpus import Corpus
from tellword.text.tokens import positions

NEGATIONS = {
    "en": "no not n't never nobody nothing none nowhere neither nor cannot without noone "
    "dont doesnt didnt isnt arent wasnt cant",
    "fr": "ne n pas non jamais rien aucun aucune ni sans guère nul nulle",
    "de": "nicht nein kein keine keinen keinem keiner keines nie niemals niemand nichts ohne weder",
    "es": "no nunca jamás nada nadie ningún ninguno ninguna ni sin tampoco",
    "it": "non no mai niente nulla nessuno nessuna né senza neanche nemmeno",
    "pt": "não nunca jamais nada ninguém nenhum nenhuma nem sem",
    "nl": "niet nee geen nooit niemand niets nergens zonder noch",
    "ru": "не нет ни никогда никто ничего нигде без нельзя",
    "zh": "不 没 没有 别 无 未 不是 不会 不能 不要 沒 沒有 別 無 不會",
}


def negations_in(lang: str) -> list[str]:
    return NEGATIONS.get(lang, "").split()


class Negation(AnyWord):
    kind = "negation"
    traits = Traits(lead=1.3, is_negation=True)

    @classmethod
    def candidates(cls, context: Context) -> Iterator["Negations"]:
        corpus, words = context.corpus, tuple(negations_in(context.lang))
        ids = positions(corpus.vocabulary, words)
        ids = ids[ids >= 0]
        for field, rows_with in corpus.rows_with.items():
            if len(used := ids[rows_with[ids] > 0]):
                members = membership([used], len(corpus.vocabulary))
                yield Negations(cls, (field,), np.array(["any"]), members, words=words)

    def title(self, shown: Sequence[str]) -> str:
        return f"negation: {super().title(shown)}"


@dataclass
class Negations(WordSets):
    """The cue travels with the whole list, since new rows may negate in ways that these did not."""

    words: tuple[str, ...] = ()

    def spelled_out(self, corpus: Corpus) -> list[Cue]:
        return [replace(cue, words=self.words) for cue in super().spelled_out(corpus)]
