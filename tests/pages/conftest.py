import cv2
import numpy as np
import pytest

from paraph.pages import Box
from paraph.signatures import Scan


class Paper:
    """A sheet at 300 dpi to print on and sign."""

    def __init__(self, width=2480, height=3508):
        self.grey = np.full((height, width), 250, np.uint8)

    @classmethod
    def letter(cls):
        paper = cls().print("Harbour Savings", 280, 300, 3)
        for line in range(16):
            paper.print(
                "Please move the balance of the account named above to my new branch, and", 280, 700 + 75 * line
            )
        return paper.print("Yours faithfully,", 280, 2000).print("Account holder", 280, 2600)

    @classmethod
    def cheque(cls):
        paper = cls(2380, 1090)
        y, x = np.ogrid[:1090, :2380]
        paper.grey = (235 + 8 * np.sin(y / 3 + 4 * np.sin(x / 40))).astype(np.uint8)
        for y in (340, 490):
            cv2.line(paper.grey, (80, y), (1700, y), 60, 2)
        cv2.rectangle(paper.grey, (1780, 380), (2300, 490), 60, 2)
        paper.print("Harbour Savings", 90, 130, 2.5).print("Pay  The Water Company", 80, 325)
        paper.print("The sum of  Two hundred and forty only", 80, 475).print("240.00", 1850, 455)
        return paper.print("004417  560229  00427719  31", 400, 1050)

    @classmethod
    def card(cls, signatures):
        """A grid with two of these in each row, and their boxes."""
        paper, boxes = cls().print("Specimen signatures", 200, 160, 2), []
        for place, signature in enumerate(signatures):
            x, y = 180 + 1060 * (place % 2), 260 + 520 * (place // 2)
            cv2.rectangle(paper.grey, (x, y), (x + 1060, y + 520), 30, 5)
            boxes.append(paper.sign(signature, x + 90, y + 90))
        return paper, boxes

    def print(self, text, x, y, size=1.5):
        cv2.putText(self.grey, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, size, 30, 1, cv2.LINE_AA)
        return self

    def sign(self, signature, x, y):
        """Returns the box around the ink."""
        grey = signature.grey
        under = self.grey[y : y + grey.shape[0], x : x + grey.shape[1]]
        under[:] = under * np.minimum(grey / np.median(grey), 1)
        left, top, width, height = cv2.boundingRect((grey < 160).view(np.uint8))
        return Box(x + left, y + top, width, height)

    @property
    def scan(self):
        return Scan(self.grey, name="page")


@pytest.fixture
def paper():
    return Paper
