from scrubjay.embedding.embedder import Embedder
from scrubjay.embedding.keeper import Keeper
from scrubjay.embedding.model import Vector, quantized, unit

__all__ = ["Embedder", "Keeper", "Vector", "quantized", "unit"]
