import pytest

from daydreamd.core.answers.quotes import is_quoted

NOTE = (
    "A [[ideas/Slack (time)|little slack]] keeps [[ideas/queue]]s short, says "
    "[this old paper](https://example.org/a_(b) 'title') on **un**planned work[^1] in <em>busy</em> kitchens.\n"
    "It is not safe when $\\alpha$ is near one &amp; the [oven][ref] is full... or so I think.\n\n[…]\n\n"
    f"Later the bakery moved. {'Filler goes here. ' * 50} The rent then doubled."
)


@pytest.mark.parametrize(
    "quote",
    [
        "A little slack keeps queues short",
        "A little slack keeps ideas/queues short",
        "A [[ideas/Slack (time)|little slack]] keeps [[ideas/queue]]s short, says this old paper on",
        "says this old paper on unplanned work in busy kitchens.",
        "when α is near one & the oven is full",
        "when $\\alpha$ is near one & the oven is full… or so I think",
        "A little slack … on unplanned work",
        "...says this old paper [...] in busy kitchens…",
        "or so I think […] Later the bakery moved",
    ],
)
def test_a_passage_holds_as_typed_or_as_displayed(quote):
    assert is_quoted(quote, NOTE)


@pytest.mark.parametrize(
    "quote",
    [
        "A little slack keeps queues long",
        "It is safe when α is near one",
        "planned work in busy kitchens",
        "when β is near one",
        "on unplanned work … A little slack",
        "A little slack … makes everyone happy",
        "It is … safe … or so",
        "or so I think. Later the bakery moved",
        "Later the bakery moved … The rent then doubled",
        "busy kitchens",
        "…",
    ],
)
def test_an_altered_stitched_or_tiny_quote_does_not(quote):
    assert not is_quoted(quote, NOTE)
