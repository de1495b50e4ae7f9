"""The widget that shows the library's charts, and the symbols of the statuses."""
