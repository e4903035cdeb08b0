"""Effects with text as confounder, mediator or treatment."""
