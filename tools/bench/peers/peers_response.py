"""Randomized response, and the estimation of shares from its reports."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import opendp.prelude as dp
from diffprivlib.mechanisms import Binary
from multi_freq_ldpy.pure_frequency_oracles import GRR, SS

import optnoise
from measuring import Table, mean_with_error, timed

RNG = np.random.default_rng(2)
SURVEYS = 12  # Over which an estimate's error is averaged.


def each(respond: Callable[[Any], Any], answers: Any) -> list[Any]:
    return [respond(answer) for answer in answers]


def responding() -> None:
    dp.enable_features("contrib")
    survey = optnoise.RandomizedResponse(epsilon=1, categories=2)
    named = optnoise.RandomizedResponse(epsilon=1, categories=["0", "1"])
    numbers = RNG.integers(0, 2, 1_000_000)
    listed = numbers[:50_000].tolist()
    texts = list(map(str, listed))
    opendp = dp.m.make_randomized_response([0, 1], math.e / (1 + math.e))
    ldpy = partial(each, lambda answer: GRR.GRR_Client(answer, 2, 1.0))
    contenders: list[tuple[str, Any, Callable[[Any], Any]]] = [
        ("optnoise, array", numbers, survey.respond),
        ("optnoise, list of texts", texts, named.respond),
        ("optnoise, single calls", listed, partial(each, survey.respond)),
        ("diffprivlib", texts, partial(each, Binary(epsilon=1, value0="0", value1="1").randomise)),
        ("opendp", listed[:3000], partial(each, opendp)),
        ("multi-freq-ldpy (insecure)", listed, ldpy),
    ]
    table = Table("Randomized response, 2 categories, epsilon 1", "an answer", "share flipped")
    for name, answers, respond in contenders:
        seconds, reports = timed(partial(respond, answers))
        flipped = np.asarray(reports) != np.asarray(answers)
        table.add(name, len(answers), seconds / len(answers), mean_with_error(flipped))


def estimating(categories: int, epsilon: float, people: int, client: Any, aggregator: Any) -> None:
    """Each side reads the reports of its own client, and gives shares that are never negative."""
    survey = optnoise.RandomizedResponse(epsilon=epsilon, categories=categories)
    answers = np.arange(people) % categories
    contenders: list[tuple[str, Callable[[], Any], Callable[[Any], Any]]] = [
        (
            "optnoise, with intervals",
            partial(survey.respond, answers),
            lambda reports: [row.projected for row in survey.estimate(reports)],
        ),
        (
            "multi-freq-ldpy",
            lambda: [client(answer, categories, epsilon) for answer in answers.tolist()],
            lambda reports: aggregator(reports, categories, epsilon),
        ),
    ]
    title = f"Estimation, {categories} categories, epsilon {epsilon}, {survey.protocol} protocol"
    table = Table(title, "in all", "n * squared error")
    for name, respond, estimate in contenders:
        seconds = timed(partial(estimate, respond()))[0]
        shares = np.array([estimate(respond()) for _ in range(SURVEYS)])
        errors = people * ((shares - 1 / categories) ** 2).sum(axis=1)
        table.add(name, people, seconds, mean_with_error(errors))


def run() -> None:
    responding()
    estimating(10, 3.0, 200_000, GRR.GRR_Client, GRR.GRR_Aggregator_MI)
    estimating(100, 4.0, 100_000, SS.SS_Client, SS.SS_Aggregator_MI)
    estimating(100, 4.0, 1000, SS.SS_Client, SS.SS_Aggregator_MI)
