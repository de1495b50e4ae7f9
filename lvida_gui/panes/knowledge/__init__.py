"""What the researcher knows besides the graph: tiers, statements and randomized variables."""

from lvida_gui.panes.knowledge.pane import KnowledgePane

__all__ = ["KnowledgePane"]
