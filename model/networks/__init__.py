"""One description of a network, and the Flax module that it builds."""
