"""Prints how many texts a second a spaCy pipeline finds names in. Argument: the pipeline. Input: a JSON list."""

import json
import sys
import time

import spacy

if __name__ == "__main__":
    nlp = spacy.load(sys.argv[1], exclude=["tagger", "parser", "lemmatizer", "attribute_ruler"])
    texts = json.load(sys.stdin)
    list(nlp.pipe(texts[:8]))
    start = time.perf_counter()
    list(nlp.pipe(texts))
    print(len(texts) / (time.perf_counter() - start))
