"""The Processing provider.

The algorithms import the engine inside `perform`, so that QGIS starts quickly and the plugin loads whatever
package is missing.
"""
