from scrubjay.repository.locator import Locator, Place

__all__ = ["Locator", "Place"]
