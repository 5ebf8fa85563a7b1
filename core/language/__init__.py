"""From a description to the places that it mentions: lexicons, name keys, the parser and written coordinates."""
