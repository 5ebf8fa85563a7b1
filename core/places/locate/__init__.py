"""The locators: Relatum's own, and the paper's."""
