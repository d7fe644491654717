"""The participant's window. The only package that imports PsychoPy, and only once it is needed."""
