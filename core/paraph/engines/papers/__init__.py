"""The two papers' engines: the vanilla network and DACFRN."""
