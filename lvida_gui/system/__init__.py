"""What a process of the application needs from the machine. Importing it loads no Qt."""
