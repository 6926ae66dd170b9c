"""The fast path: a wrapper, induced from listings that detection has read, reads those after."""
