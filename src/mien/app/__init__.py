"""The local app: mark, teach, review and export in a browser. `study` and `server` are where to start."""
