"""What the console is built from: its frame, forms, dialogs and tables."""
