"""Write the constant tables of GGUF's IQ types, as the gguf package has them, to a data file.

usage: make_iq_grids.py        (needs gguf)

The file is the six grids end to end, each as rows of signed bytes.
"""

from pathlib import Path

from gguf import quants

OUTPUT = Path(__file__).resolve().parent.parent / "crates/tensor/src/kernels/blocks/grids.bin"
KINDS = [quants.IQ2_XXS, quants.IQ2_XS, quants.IQ2_S, quants.IQ3_XXS, quants.IQ3_S, quants.IQ1_S]


def main() -> None:
    with OUTPUT.open("wb") as output:
        for kind in KINDS:
            kind.init_grid()
            output.write(kind.grid.astype("i1").tobytes())


if __name__ == "__main__":
    main()
