"""Words of negation, taken together."""

from collections.abc import Iterator

import numpy as np

from tellword.cues.base import Context, WordSets, membership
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


def build(context: Context) -> Iterator[WordSets]:
    corpus = context.corpus
    ids = positions(corpus.vocabulary, NEGATIONS.get(context.lang, "").split())
    ids = ids[ids >= 0]
    for field, rows_with in corpus.rows_with.items():
        if len(used := ids[rows_with[ids] > 0]):
            members = membership([used], len(corpus.vocabulary))
            yield WordSets("negation", (field,), np.array(["any"]), members)
