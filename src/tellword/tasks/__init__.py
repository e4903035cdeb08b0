"""What a label is. Each module holds one kind of task; `base` says what a task must give."""
