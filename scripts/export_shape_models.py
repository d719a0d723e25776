"""Export small models with dynamic axes, with both of torch's exporters, for check_shapes.py.

usage: export_shape_models.py FOLDER [MODEL...]
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
import torchvision
import transformers
from torch import Tensor, nn
from torch.nn import functional


@dataclass
class Case:
    module: nn.Module
    inputs: dict[str, Tensor]
    axes: dict[str, dict[int, str]]


class Decoder(nn.Module):
    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: Tensor, mask: Tensor, key: Tensor, value: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        cache = transformers.DynamicCache()
        cache.update(key, value, 0)
        logits = self.model(input_ids=ids, attention_mask=mask, past_key_values=cache, use_cache=True).logits
        return logits, cache.layers[0].keys, cache.layers[0].values


def decoder() -> Case:
    config = transformers.AutoConfig.for_model(
        "llama",
        vocab_size=99,
        hidden_size=32,
        intermediate_size=48,
        num_hidden_layers=1,
        num_attention_heads=4,
        num_key_value_heads=2,
        attn_implementation="eager",
    )
    inputs = {
        "ids": torch.ones(2, 5, dtype=torch.int64),
        "mask": torch.ones(2, 12, dtype=torch.int64),
        "key": torch.rand(2, 2, 7, 8),
        "value": torch.rand(2, 2, 7, 8),
    }
    cache = {0: "batch", 2: "past"}
    axes = {"ids": {0: "batch", 1: "seq"}, "mask": {0: "batch", 1: "total"}, "key": cache, "value": cache}
    return Case(Decoder(transformers.AutoModelForCausalLM.from_config(config)), inputs, axes)


class UNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Sequential(nn.Conv2d(3, 8, 3, padding=1), nn.GroupNorm(2, 8), nn.SiLU())
        self.second = nn.Sequential(nn.MaxPool2d(2), nn.Conv2d(8, 8, 3, padding=1), nn.BatchNorm2d(8))
        self.third = nn.Conv2d(8, 8, 3, stride=2, padding=1)
        self.up = nn.ConvTranspose2d(16, 8, 2, stride=2)
        self.last = nn.Conv2d(16, 2, 1)

    def forward(self, image: Tensor) -> Tensor:
        first = self.first(image)
        second = self.second(first)
        third = functional.interpolate(self.third(second), size=second.shape[2:], mode="bilinear")
        up = self.up(torch.cat([second, third], 1))
        rows, columns = first.shape[2] - up.shape[2], first.shape[3] - up.shape[3]
        up = functional.pad(up, [columns // 2, columns - columns // 2, rows // 2, rows - rows // 2])
        return functional.interpolate(self.last(torch.cat([first, up], 1)), scale_factor=1.5)


class VisionTransformer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        config = transformers.AutoConfig.for_model(
            "vit",
            hidden_size=32,
            intermediate_size=48,
            num_hidden_layers=2,
            num_attention_heads=4,
            image_size=64,
        )
        self.model = transformers.AutoModel.from_config(config)

    def forward(self, image: Tensor) -> Tensor:
        return self.model(image, interpolate_pos_encoding=True).pooler_output


class Tagger(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Embedding(99, 8)
        self.lstm = nn.LSTM(8, 16, num_layers=2, bidirectional=True, batch_first=True)
        self.head = nn.Linear(32, 5)

    def forward(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        states, (last, _) = self.lstm(self.embedding(ids))
        return self.head(states[:, -1]), last


class Detector(nn.Module):
    """A feature pyramid with a grid of boxes on each level, then non-maximum suppression."""

    def __init__(self) -> None:
        super().__init__()
        self.stages = nn.ModuleList(nn.Conv2d(channels, 8, 3, stride=2, padding=1) for channels in (3, 8, 8))
        self.pyramid = torchvision.ops.FeaturePyramidNetwork([8, 8, 8], 8)
        self.head = nn.Conv2d(8, 10, 1)

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        levels, rows = {}, []
        for index, stage in enumerate(self.stages):
            levels[str(index)] = image = stage(image)
        for level in self.pyramid(levels).values():
            batch, _, height, width = level.shape
            grid = torch.stack(torch.meshgrid(torch.arange(height), torch.arange(width), indexing="ij"), -1)
            raw = self.head(level).view(batch, 2, 5, height, width).permute(0, 1, 3, 4, 2).sigmoid()
            corner, size, score = raw.split([2, 2, 1], -1)
            rows.append(torch.cat([corner + grid, corner + grid + size, score], -1).reshape(batch, -1, 5))
        boxes = torch.cat(rows, 1)
        likely = boxes[0][boxes[0, :, 4] > 0.3]
        return boxes, likely[torchvision.ops.nms(likely[:, :4], likely[:, 4], 0.5)]


def on_images(module: nn.Module) -> Case:
    return Case(
        module, {"image": torch.rand(2, 3, 80, 112)}, {"image": {0: "batch", 2: "height", 3: "width"}}
    )


def faster_rcnn() -> Case:
    model = torchvision.models.detection.fasterrcnn_mobilenet_v3_large_320_fpn(
        weights_backbone=None, num_classes=3
    )
    return Case(model, {"image": torch.rand(1, 3, 80, 112)}, {"image": {2: "height", 3: "width"}})


CASES: dict[str, Callable[[], Case]] = {
    "decoder": decoder,
    "unet": lambda: on_images(UNet()),
    "vit": lambda: on_images(VisionTransformer()),
    "lstm": lambda: Case(Tagger(), {"ids": torch.ones(2, 5).long()}, {"ids": {0: "batch", 1: "seq"}}),
    "detector": lambda: on_images(Detector()),
    "faster_rcnn": faster_rcnn,
}


def main() -> int:
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    failures = 0
    for name in sys.argv[2:] or CASES:
        case = CASES[name]()
        exporters = {"script": {"dynamo": False, "dynamic_axes": case.axes, "opset_version": 17}}
        if name != "faster_rcnn":  # torch.export cannot follow its control flow.
            exporters["dynamo"] = {"dynamic_shapes": case.axes, "external_data": False}
        for exporter, options in exporters.items():
            path = folder / f"{name}_{exporter}.onnx"
            try:
                arguments = tuple(case.inputs.values())
                torch.onnx.export(
                    case.module.eval(), arguments, path, input_names=list(case.inputs), **options
                )
            except Exception as error:
                failures += 1
                print(f"FAILED {path.name}: {error}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
