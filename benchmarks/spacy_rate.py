"""Prints a spaCy pipeline's texts a second, and its peak GB. Argument: the pipeline. Input: a JSON list of texts."""

import json
import resource
import sys
import time

import spacy

if __name__ == "__main__":
    nlp = spacy.load(sys.argv[1], exclude=["tagger", "parser", "lemmatizer", "attribute_ruler"])
    texts = json.load(sys.stdin)
    list(nlp.pipe(texts[:8]))
    start = time.perf_counter()
    list(nlp.pipe(texts))
    print(len(texts) / (time.perf_counter() - start), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20)
