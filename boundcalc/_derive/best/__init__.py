"""The best value of a free parameter, or a good simple one."""
