import argparse
from pathlib import Path

from paraph_capture.app import main

parser = argparse.ArgumentParser("python -m paraph_capture", description="Record signatures from a pen.")
parser.add_argument("--storage", type=Path, metavar="FOLDER", help="keep everything in this folder")
main(parser.parse_args().storage)
