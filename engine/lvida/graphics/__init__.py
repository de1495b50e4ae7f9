"""Where the parts of a drawn graph lie and how they look, for Qt or Matplotlib to paint."""
