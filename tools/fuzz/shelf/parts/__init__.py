from .scale import scaled

__all__ = ["scaled"]
print("parts")
