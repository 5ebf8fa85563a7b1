"""A named collection in the desktop: starting one, and keeping it in the QGIS project."""
