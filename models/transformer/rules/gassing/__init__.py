"""Our own rules on the gases of a main tank. They say what to do; the status of C57.104 stands beside them."""
