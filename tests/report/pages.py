"""What the report's tests share."""

import random
from html.parser import HTMLParser

import rewardsmith as rs

HOSTILE = "</script><b>x"


def learner(trial):
    """A loss that is measured every other generation, and is least when the first reward is 3."""
    weight, *_ = trial.rewards
    noise = random.Random(hash((trial.seed, *trial.rewards.values())))
    for generation in range(trial.generations):
        loss = abs(trial.rewards[weight] - 3) + 1 / (generation + 1) + noise.gauss(0, 0.1)
        trial.report(loss if generation % 2 else None)


class Page(HTMLParser):
    """A page's text outside scripts and styles, and its elements' ids and attributes."""

    def __init__(self, html):
        super().__init__()
        self.attributes, self._pieces = [], []
        self.feed(html)
        self.text = " ".join("".join(self._pieces).split())
        self.ids = [value for name, value in self.attributes if name == "id"]

    @classmethod
    def of(cls, folder):
        return cls(rs.Report(folder).write().read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.attributes += attrs

    def handle_data(self, data):
        if self.cdata_elem not in ("script", "style"):
            self._pieces.append(data)
