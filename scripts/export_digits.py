"""Train the small digit classifier in models/digits.onnx, and export it.

usage: export_digits.py        (needs torch, onnx and scikit-learn)

The data is the 8x8 "Optical Recognition of Handwritten Digits" set by E. Alpaydin and C. Kaynak
(UCI Machine Learning Repository, CC BY 4.0), as scikit-learn ships it.
"""

from pathlib import Path

import torch
from sklearn.datasets import load_digits
from torch import nn

OUTPUT = Path(__file__).resolve().parent.parent / "models" / "digits.onnx"
TRAINING_IMAGES = 1500


class Digits(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv = nn.Conv2d(1, 16, 3, padding=1)
        self.mix = nn.Linear(16, 24)
        self.norm = nn.LayerNorm(24)
        self.head = nn.Linear(16 * 24, 10)

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        patches = nn.functional.max_pool2d(self.conv(image).relu(), 2).flatten(2).transpose(1, 2)
        return self.head(self.norm(self.mix(patches).relu()).flatten(1))


def main() -> None:
    torch.manual_seed(0)
    data = load_digits()
    images = torch.tensor(data.images, dtype=torch.float32).unsqueeze(1) / 16
    labels = torch.tensor(data.target)
    model = Digits()
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(150):
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(images[:TRAINING_IMAGES]), labels[:TRAINING_IMAGES]).backward()
        optimizer.step()
    right = model(images[TRAINING_IMAGES:]).argmax(1) == labels[TRAINING_IMAGES:]
    print(f"accuracy on held-out images: {right.float().mean():.1%}")
    batch = {0: "batch"}
    torch.onnx.export(
        model.eval(),
        (images[:2],),
        OUTPUT,
        input_names=["image"],
        output_names=["logits"],
        dynamic_axes={"image": batch, "logits": batch},
        opset_version=17,
        dynamo=False,
    )


if __name__ == "__main__":
    main()
