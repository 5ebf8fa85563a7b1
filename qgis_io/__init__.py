"""The engine's way into QGIS: layers in and out, styles, the network, credentials and translation."""
