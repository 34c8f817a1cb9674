"""The deep aggregated convolutional feature representation network (DACFRN), up to its last hidden layer."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from paraph.engines.matcher import Input
from paraph.engines.papers.feature_matcher import FeatureMatcher
from paraph.engines.svm import to_svm_length
from paraph.signatures import Floats, Kind, Signature, Trace
from paraph.traces.frames import to_frames
from paraph.traces.global_features import NAMES, even_out, global_features, in_logarithms

DROPOUT = 0.2
MOST_DEVIATIONS = 3  # another tablet's unit and origin lie much further out, and would drown the other features
SHRINKAGE = 0.5  # of the whitening, towards none
OWN_SQUARED_DISTANCE = 20  # between one writer's features; with much less, the SVM's score stops rising too early


class DacfrnMatcher(FeatureMatcher):
    """Layers have the paper's names.

    Its input is one column wide, so only the middle column of a square kernel ever meets it. That column is kept.
    """

    architecture = "dacfrn-1"
    kind = Kind.TRACE
    feature_size = 256
    scale = staticmethod(even_out)

    def __init__(self) -> None:
        super().__init__()
        self.mean, self.deviation = nn.Buffer(torch.zeros(len(NAMES))), nn.Buffer(torch.ones(len(NAMES)))
        self.c1, self.c2, self.p1 = _convolution(1, 32, 1), _convolution(32, 32, 1), nn.MaxPool1d(2)
        self.c3, self.c4, self.p2 = _convolution(32, 64, 3), _convolution(64, 64, 3), nn.MaxPool1d(2)
        self.c5, self.c6 = _convolution(64, 128, 5), _convolution(128, 256, 5)
        self.t1, self.t2 = nn.ConvTranspose1d(128, 256, 1), nn.ConvTranspose1d(64, 256, 1)
        self.up = nn.Upsample(scale_factor=2, mode="linear")
        self.f1, self.f2 = nn.Linear((256 + 32) * (len(NAMES) // 2), 512), nn.Linear(512, self.feature_size)
        for parameter in self.parameters():  # as Keras, in which the paper was written, starts them
            (nn.init.xavier_uniform_ if parameter.ndim > 1 else nn.init.zeros_)(parameter)

    def prepare(self, signature: Signature) -> Input:
        assert isinstance(signature, Trace)
        to_frames(signature)  # refuses what is no signature
        return {"array": self.scale(global_features(signature))}

    def standardise(self, arrays: Tensor) -> None:
        """From now on, measure inputs against these (n, 21)."""
        deviation = arrays.std(0)
        self.mean.copy_(arrays.mean(0))
        self.deviation.copy_(deviation.where(deviation > 1e-4, 1))

    def standard(self, arrays: Tensor) -> Tensor:
        return ((arrays - self.mean) / self.deviation).clamp(-MOST_DEVIATIONS, MOST_DEVIATIONS)

    def forward(self, arrays: Tensor) -> Tensor:
        low = self.p1(self.c2(self.c1(self.standard(arrays)[:, None])))
        middle = self.c4(self.c3(low))
        high = self.c5(self.p2(middle))
        aggregated = self.up(self.t1(high) + self.c6(high)) + self.t2(middle)
        hidden: Tensor = torch.cat([aggregated, low], 1).flatten(1)
        for layer in (self.f1, self.f2):
            hidden = functional.dropout(layer(hidden).relu(), DROPOUT, self.training)
        return hidden

    def for_svm(self, features: Tensor) -> Tensor:
        return to_svm_length(features)


class OrderedDacfrnMatcher(DacfrnMatcher):
    """The same layers, with an input that survives the first pooling, and a feature that suits the SVM.

    C1 and C2 treat all features alike, and P1 keeps the greater of two neighbours, so it cannot tell (a, b) from
    (b, a). Here the first of each pair is negative and the second positive, and each starts with half the channels.
    """

    architecture = "dacfrn-2"
    scale = staticmethod(in_logarithms)

    def __init__(self) -> None:
        super().__init__()
        self.sides = nn.Buffer(torch.arange(len(NAMES)) % 2 * 2.0 - 1, persistent=False)
        self.centre, self.whitening = nn.Buffer(torch.zeros(self.feature_size)), nn.Buffer(torch.eye(self.feature_size))
        start = {
            "c1.0.weight": torch.tensor([-1.0, 1.0]).repeat(16)[:, None, None],
            "c2.0.weight": torch.eye(32)[..., None] / 2,
            "c2.0.bias": torch.linspace(-MOST_DEVIATIONS, 0, 16).repeat_interleave(2) / 2,
        }
        self.load_state_dict(start, strict=False)

    def standard(self, arrays: Tensor) -> Tensor:
        return super().standard(arrays) + MOST_DEVIATIONS * self.sides

    @torch.no_grad()
    def whiten(self, arrays: Tensor, writers: Tensor) -> None:
        """From now on, what varies within one writer counts for less. `writers` has an index for each of (n, 21)."""
        hidden = torch.cat([self.eval()(some.to(self.device)) for some in arrays.split(1024)]).cpu().double()
        own = torch.cat([(rows := hidden[writers == writer]) - rows.mean(0) for writer in writers.unique()])
        variances, axes = torch.linalg.eigh(own.T.cov())
        whitening = axes / variances.lerp(variances.mean(), SHRINKAGE).sqrt()
        squared_distance = 2 * (own @ whitening).square().sum(1).mean()
        self.centre.copy_(hidden.mean(0))
        self.whitening.copy_(whitening * (OWN_SQUARED_DISTANCE / squared_distance).sqrt())

    def for_svm(self, features: Tensor) -> Tensor:
        return (features - self.centre) @ self.whitening


def to_input(trace: Trace) -> Floats:
    return OrderedDacfrnMatcher.scale(global_features(trace))


def _convolution(inputs: int, outputs: int, kernel: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv1d(inputs, outputs, kernel, padding=kernel // 2), nn.ReLU())
