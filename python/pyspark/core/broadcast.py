from ..broadcast import Broadcast

__all__ = ["Broadcast"]
