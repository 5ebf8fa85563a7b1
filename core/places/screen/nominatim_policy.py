"""The public Nominatim server's terms. Dialogs show them without loading the engine."""

DAILY_LIMIT = 600
SECONDS_BETWEEN = 1.1
POLICY = (
    "The public Nominatim server has a usage policy: https://operations.osmfoundation.org/policies/nominatim/ . "
    "It allows small, one-off jobs at no more than one request a second, and no confidential data. "
    "Regular or bulk geocoding needs a server of your own. "
    f"Relatum sends it one request at a time, at most {DAILY_LIMIT} a day, and keeps the answers."
)
