"""The options of the stages that read the background, or the held-out pairs, beside the user's text."""

import shlex

from phraseloom.corpus.folder import CorpusFolder, PooledFolder
from phraseloom.planning.plan.inputs import Inputs
from phraseloom.planning.plan.paths import Unhashed, flags


def pool_options(inputs: Inputs, held_out: bool = False) -> Unhashed:
    most, seed = inputs.config["select"]["background_pairs"], inputs.config["seed"]
    key = f"--most {most} --seed {seed}" + " --held-out" * held_out
    folders = flags("--background", [inputs.paths.background("text")] if inputs.background else [])
    return Unhashed(f"{key} {shlex.join(folders)}", key)


def language_model_options(inputs: Inputs, held_out: bool = False) -> Unhashed:
    corpus = CorpusFolder(inputs.paths.folder.corpus)
    files: dict[str, object] = {}
    if inputs.background:
        files |= {"--background": PooledFolder(inputs.paths.pooled).background.target, "--like": corpus.path}
    if held_out:
        files["--held-out"] = CorpusFolder(corpus.held_out).target
    return Unhashed(shlex.join(str(word) for option in files.items() for word in option), " ".join(files))
