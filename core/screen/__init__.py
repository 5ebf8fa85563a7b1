"""Is this name, at this location, already listed?"""
