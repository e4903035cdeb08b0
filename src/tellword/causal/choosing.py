"""Which model and which weights answer a question, and which options that leaves with no use."""

from dataclasses import replace

from tellword.base.errors import Notice, TellwordError
from tellword.causal.analysis import Plan
from tellword.causal.models import CORE_MODELS, check_used, generic, make_model
from tellword.causal.models.neural.model import DEFAULTS, Neural
from tellword.causal.models.protocol import TextModel
from tellword.causal.models.stack import Stack
from tellword.causal.problem import Source
from tellword.causal.question import Question


def choose(q: Question, source: Source) -> tuple[TextModel, Plan]:
    options = q.options
    # A labelled property has no words to hide, so a model of the text would absorb its effect.
    is_named_only = q.role == "treatment" and not q.wording and bool(q.covariate or q.concept)
    name = options.model or ("none" if is_named_only and options.encoder is None else "default")
    name = "none" if name == "default" and not q.adjusts_for_text else name
    if q.text and not q.adjusts_for_text and (name != "none" or options.sentences):
        raise TellwordError(
            "With --randomised the text is not adjusted for, so no model reads it. Leave out "
            "--model and --sentences."
        )
    own = (options.embeddings, options.learners, options.predictions)
    is_own = any(part is not None for part in own)
    if options.embeddings is not None and options.predictions is None:
        model = _with_embeddings(q, name if name in CORE_MODELS else "none", source)
    elif isinstance(name, str):
        model = make_model(name, options.learners, options.encoder, options.training)
    else:
        model = name
    check_used([] if is_own else [name], options.encoder, options.training)
    if options.save_model is not None and (is_own or not isinstance(model, Neural)):
        raise TellwordError(f"--save-model needs one of these models: {', '.join(DEFAULTS)}.")
    reads_text = q.adjusts_for_text and model.name not in ("none", "embeddings")
    if q.within and options.weighting not in (None, "balance"):
        raise TellwordError("--within works only with --weighting balance.")
    is_balanced = q.within or (reads_text and not is_own and not (q.weight or q.trials))
    weighting = options.weighting or ("balance" if is_balanced else "propensity")
    estimand = "ate" if q.estimand == "ate" else "att"
    by_precision = q.block_weights == "precision"
    # A mediator predicts the treatment even in an experiment.
    is_chance_known = q.is_randomised and not q.is_mediated
    return model, Plan(estimand, weighting, reads_text, options.trim, by_precision, is_chance_known)


def _with_embeddings(q: Question, name: object, source: Source) -> TextModel:
    """The named model reads the text, if there is one, and the user's vectors beside it."""
    vectors = source.per_row("embeddings", q.options.embeddings).reshape(len(source.rows), -1)
    alone = generic.of_embeddings(vectors, q.options.learners)
    if name == "none":
        return alone
    model = make_model(str(name), q.options.learners)
    if isinstance(model, Stack):
        return replace(model, embeddings=vectors)
    assert isinstance(model, generic.Learned)
    return replace(model, embeddings=alone.embeddings)


def unused_options(q: Question, model: TextModel, plan: Plan) -> list[Notice]:
    """Warnings for the options that were given, but that this question has no use for."""
    options, found = q.options, list[Notice]()
    if options.finding is None:
        found += options.ignoring("it only says where --finding is looked up", "audit")
    if not q.text:
        found += options.ignoring("there is no --text to read", "lang", "space")
    elif not (q.adjusts_for_text or options.by_concepts or options.pairs or options.to_label):
        found += options.ignoring("an experiment needs no adjustment for it", "text")
    if options.predictions is not None:
        names = ["model", "learners", "embeddings"]
        refits = q.is_mediated or (q.role == "treatment" and q.text and not q.wording)
        names += [] if refits else ["scheduler"]
        names += [] if refits or plan.weighting == "outcome" else ["folds", "seed"]
        return found + options.ignoring("your own predictions are used, and not fitted", *names)
    if options.embeddings is not None and options.model not in (None, *CORE_MODELS):
        reason = f"embeddings= can only join these models: {', '.join(CORE_MODELS)}"
        found += options.ignoring(reason, "model")
    elif not isinstance(options.model, str | None):
        found += options.ignoring("your own model does the learning", "learners")
    if isinstance(model, generic.Learned) and not isinstance(options.folds, int | None):
        names = ["repeats", *([] if options.placebo else ["seed"])]
        found += options.ignoring("your own folds leave this model nothing to draw", *names)
    return found
