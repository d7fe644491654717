"""Trying a new booth before anyone sits in it: window, input, saving, a kill and a resume."""
